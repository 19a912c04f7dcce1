//! The debug locations of a module's text.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

/// A place in the source. The file is as clang spells it, and the column counts bytes.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    pub file: Rc<str>,
    pub line: u32,
    pub column: u32,
}

/// A function of the source, however often it is instantiated or inlined.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Owner {
    /// Without its namespace and its template arguments.
    pub name: Rc<str>,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Frame {
    pub place: Place,
    pub owner: Owner,
}

/// An instruction's own frame, then each call that was inlined to bring it here.
pub type Trail = Vec<Frame>;

/// Takes a place in a patched text back to where it is in the user's.
pub type Restore<'a> = &'a dyn Fn(Place) -> Place;

/// A file, and the function in it.
type Scope = (Rc<str>, Owner);

pub struct Locations<'t> {
    /// The text of each node, by its number.
    nodes: Vec<&'t str>,
    scopes: RefCell<FxHashMap<u32, Option<Scope>>>,
    restore: Restore<'t>,
}

/// What `!llvm.loop` says of a loop.
#[derive(Default)]
pub struct LoopNode<'t> {
    /// Its start and its end in the source. Vectorising and unrolling drop them.
    pub ends: Vec<Trail>,
    /// Such as `!{!"llvm.loop.isvectorized", i32 1}`.
    hints: Vec<&'t str>,
}

impl LoopNode<'_> {
    pub fn has(&self, hint: &str) -> bool {
        self.hints.iter().any(|it| it.contains(hint))
    }
}

impl<'t> Locations<'t> {
    pub fn new(module: &'t str, restore: Restore<'t>) -> Self {
        let start = module.find("\n!0 = ").unwrap_or(module.len());
        let definitions = module[start..].lines().filter_map(|line| line.split_once(" = "));
        Self { nodes: definitions.map(|(_, node)| node).collect(), scopes: <_>::default(), restore }
    }

    fn node(&self, id: u32) -> &'t str {
        self.nodes.get(id as usize).copied().unwrap_or_default()
    }

    /// `None` for a location that merges several lines.
    pub fn trail(&self, id: u32) -> Option<Trail> {
        let (mut trail, mut next) = (vec![], Some(id));
        while let Some(node) = next.map(|id| self.node(id)) {
            let line = number_after(node, "DILocation(line: ").filter(|&line| line > 0)?;
            let column = number_after(node, "column: ").unwrap_or(0);
            let (file, owner) = self.scope(number_after(node, "scope: !")?)?;
            trail.push(Frame { place: (self.restore)(Place { file, line, column }), owner });
            next = number_after(node, "inlinedAt: !");
        }
        Some(trail)
    }

    /// Where a `DISubprogram` starts.
    pub fn definition(&self, id: u32) -> Option<Frame> {
        let (file, owner) = self.scope(id)?;
        Some(Frame { place: Place { file, line: owner.line, column: 1 }, owner })
    }

    pub fn loop_node(&self, id: u32) -> LoopNode<'t> {
        let mut found = LoopNode::default();
        let members = self.node(id).split('!').filter_map(|it| number_after(it, ""));
        for member in members.filter(|&member| member != id) {
            match self.node(member) {
                node if node.contains("DILocation(") => found.ends.extend(self.trail(member)),
                node => found.hints.push(node),
            }
        }
        found
    }

    fn scope(&self, id: u32) -> Option<Scope> {
        let mut scopes = self.scopes.borrow_mut();
        scopes.entry(id).or_insert_with(|| self.read_scope(id)).clone()
    }

    fn read_scope(&self, id: u32) -> Option<Scope> {
        let mut node = self.node(id);
        let file: Rc<str> =
            text_after(self.node(number_after(node, "file: !")?), "filename: \"")?.into();
        while !node.contains("DISubprogram(") {
            node = self.node(number_after(node, "scope: !")?);
        }
        let name = text_after(node, "(name: \"").unwrap_or_default();
        let name = name.split('<').next().unwrap_or_default().into();
        let line = number_after(node, " line: ").unwrap_or(0);
        let line = (self.restore)(Place { file: file.clone(), line, column: 1 }).line;
        Some((file, Owner { name, line }))
    }
}

pub fn number_after(text: &str, label: &str) -> Option<u32> {
    let rest = &text[text.find(label)? + label.len()..];
    rest[..rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len())].parse().ok()
}

fn text_after(text: &str, label: &str) -> Option<String> {
    let quoted = text.split_once(label)?.1.split('"').next()?;
    Some(String::from_utf8_lossy(&passlens_ir::unescape(quoted)).into_owned())
}
