//! The embedded IR module: what machine functions may name in it, and how it is printed.

use std::sync::Arc;

use passlens_base::source::Diagnostic;
use passlens_ir as ir;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::spelling::push_name;
use crate::{Attributes, Constant, File, StackGuard};

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub ir: ir::Module,
    /// The text, if it has errors. Then nothing is checked against it, and it is printed as it is.
    unread: Option<String>,
    /// The position of each function that has a body.
    bodies: FxHashMap<String, usize>,
    /// The numbers of the functions that have a body and no name, in order.
    unnamed: Vec<String>,
    /// Each set that a machine function has asked for.
    attributes: FxHashMap<ir::AttrsId, Attributes>,
    /// The line of each `DILocation`, by its number.
    pub(crate) debug_lines: Arc<FxHashMap<u32, u32>>,
    pub(crate) stack_guard: StackGuard,
}

/// The named blocks and values of one IR function.
#[derive(Default)]
pub(crate) struct Locals {
    pub blocks: FxHashSet<String>,
    pub values: FxHashSet<String>,
}

/// The text of a YAML literal, without the indentation that all its lines have.
pub(crate) struct Dedented {
    pub text: String,
    pub margin: usize,
}

impl Dedented {
    pub fn new(literal: &str) -> Self {
        let indentation = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let margin = literal.lines().find(|line| !line.trim().is_empty()).map_or(0, indentation);
        let lines =
            literal.split_inclusive('\n').map(|line| &line[margin.min(indentation(line))..]);
        Self { text: lines.collect(), margin }
    }

    /// Moves a diagnostic to its place in the file, where the literal starts on `first_line`.
    pub fn relocate(&self, mut diagnostic: Diagnostic, first_line: u32) -> Diagnostic {
        if let Some(location) = &mut diagnostic.location {
            location.line += first_line - 1;
            location.column += self.margin as u32;
        }
        diagnostic
    }
}

impl From<ir::Module> for Module {
    fn from(ir: ir::Module) -> Self {
        Self { ir, ..Self::default() }
    }
}

impl Module {
    pub(crate) fn read(text: &str) -> (Self, Vec<Diagnostic>) {
        let (ir, diagnostics) = ir::read(text);
        let unread = diagnostics.iter().any(Diagnostic::is_error).then(|| text.to_owned());
        let bodies = ir.functions.iter().enumerate().map(|(i, f)| (f.name.clone(), i)).collect();
        let has_number = |name: &&String| {
            ir.global(name).is_some_and(|global| ir.globals[global].name.text().is_none())
        };
        let unnamed = ir.functions.iter().map(|it| &it.name).filter(has_number).cloned().collect();
        let line_of = |node: &ir::Node| match node.field("line") {
            Some(ir::Metadata::Literal(line)) => line.parse().unwrap_or(0),
            _ => 0,
        };
        let locations = ir.metadata.iter().filter(|(_, node)| node.is("DILocation"));
        let debug_lines = Arc::new(locations.map(|(&n, node)| (n, line_of(node))).collect());
        let (stack_guard, attributes) = (stack_guard(&ir), FxHashMap::default());
        (Self { ir, unread, bodies, unnamed, attributes, debug_lines, stack_guard }, diagnostics)
    }

    pub(crate) fn lacks_global(&self, name: &str) -> bool {
        self.unread.is_none() && self.ir.global(name).is_none()
    }

    /// `llc` writes an empty name for each of them, so only their order tells them apart.
    pub(crate) fn next_unnamed(&self, taken: &FxHashSet<String>) -> Option<&str> {
        let next = self.unnamed.partition_point(|number| taken.contains(number));
        self.unnamed.get(next).map(String::as_str)
    }

    pub(crate) fn lacks_node(&self, number: u32) -> bool {
        self.unread.is_none() && !self.ir.metadata.contains_key(&number)
    }

    pub(crate) fn locals(&self, function: &str) -> Option<Locals> {
        let function = &self.ir.functions[*self.bodies.get(function)?];
        let plain = |name: &String| ir::Name::Text(name.clone()).plain();
        let blocks = function.blocks.values().filter_map(|block| block.name.as_ref());
        let params = function.params.iter().filter_map(|param| param.name.as_ref());
        let values = params.chain(function.insts().filter_map(|id| function[id].name.as_ref()));
        Some(Locals { blocks: blocks.map(plain).collect(), values: values.map(plain).collect() })
    }

    pub(crate) fn attributes(&mut self, function: &str) -> Attributes {
        let Some(global) = self.ir.global(function) else { return Attributes::default() };
        let set = self.ir.globals[global].attributes;
        let all = self.ir.attributes[set].0.iter();
        let pairs = all.map(|attribute| match attribute {
            ir::Attribute::Text { key, value } => (key.clone(), value.clone()),
            ir::Attribute::Unknown(text) => (text.clone(), String::new()),
            ir::Attribute::Int(word, number) => ((*word).to_owned(), number.to_string()),
            ir::Attribute::Detailed(word, detail) => ((*word).to_owned(), detail.clone()),
            ir::Attribute::Flag(word) | ir::Attribute::Type(word, _) => {
                ((*word).to_owned(), String::new())
            }
        });
        self.attributes.entry(set).or_insert_with(|| pairs.collect()).clone()
    }

    /// A constant with its type, as LLVM prints it, with its natural alignment.
    pub(crate) fn constant(&mut self, text: &str) -> Result<Constant, String> {
        let id = ir::read_constant(&mut self.ir, text)?;
        let alignment = self.ir.preferred_align_of(self.ir.constants.type_of(id)).unwrap_or(1);
        Ok(Constant { value: ir::constant_text(&self.ir, id), alignment, target_specific: false })
    }
}

fn stack_guard(module: &ir::Module) -> StackGuard {
    let flag = ["stack-protector-guard", "tls"].map(|text| ir::Metadata::Text(text.into()));
    let is_flag = |node: &ir::Node| node.fields.iter().skip(1).map(|it| &it.value).eq(&flag);
    let global = module.global(StackGuard::NAME).map(|id| &module.globals[id]);
    let is_local = |word: &String| {
        ["dso_local", "hidden", "protected", "internal", "private"].contains(&word.as_str())
    };
    StackGuard {
        is_in_thread_block: module.metadata.values().any(is_flag),
        is_local: global.is_some_and(|global| global.qualifiers.iter().any(is_local)),
        is_defined: global.is_some_and(|global| {
            matches!(
                global.kind,
                ir::GlobalKind::Variable(ir::Variable { initializer: Some(_), .. })
            )
        }),
    }
}

/// The module's text, and the spelling of each of its metadata nodes in the machine functions.
pub(crate) fn print(file: &File) -> (String, FxHashMap<u32, String>) {
    match &file.module {
        Some(Module { unread: Some(text), .. }) => (text.clone(), FxHashMap::default()),
        Some(module) => ir::print_embedded(&module.ir),
        None => (stand_in(file), FxHashMap::default()),
    }
}

/// What `llc` makes up for a file that has no module.
fn stand_in(file: &File) -> String {
    let mut empty = ir::Module::default();
    file.triple.iter().for_each(|triple| empty.set_triple(triple));
    empty.write_layout_of_triple();
    let mut text = ir::print_embedded(&empty).0;
    for function in &file.functions {
        text.push_str(if text.is_empty() { "define void @" } else { "\ndefine void @" });
        push_name(&mut text, &function.name);
        text.push_str("() {\nentry:\n  unreachable\n}\n");
    }
    text
}
