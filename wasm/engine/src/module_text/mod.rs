//! Cuts one function out of a printed module, with all that it refers to.
//!
//! It works on LLVM's own text and not on the model, so that it serves every release, and so that
//! the function stays line for line what its dump shows.

mod references;

use std::collections::{BTreeSet, HashMap};

use passlens_base::trace::{Language, Snapshot, SnapshotId, Snapshots};
use references::{is_debug_line, is_numbered, references};

/// What a back end reads of a module besides its functions.
const MODULE_FLAGS: &str = "!llvm.module.flags";

/// A module as LLVM prints it: each entity starts a line, and a body ends with a `}` that does.
#[derive(Default)]
pub struct ModuleText<'a> {
    /// The triple and the layout.
    target: Vec<&'a str>,
    /// In the module's order.
    entities: Vec<Entity<'a>>,
    by_name: HashMap<&'a str, usize>,
}

struct Entity<'a> {
    /// With its sigil, as references spell it.
    name: &'a str,
    text: &'a str,
    /// The line above a function that lists its attributes.
    comment: &'a str,
}

impl Entity<'_> {
    fn has_body(&self) -> bool {
        self.text.starts_with("define ")
    }

    fn is_debug_node(&self) -> bool {
        let node = self.text[self.name.len()..].trim_start_matches(" = ");
        self.name.starts_with('!') && node.trim_start_matches("distinct ").starts_with("!DI")
    }
}

impl<'a> ModuleText<'a> {
    pub fn new(mut text: &'a str) -> Self {
        let (mut module, mut above) = (Self::default(), "");
        while !text.is_empty() {
            let is_body = text.starts_with("define ");
            let closing = if is_body { "\n}\n" } else { "\n" };
            let entity;
            (entity, text) =
                text.split_at(text.find(closing).map_or(text.len(), |at| at + closing.len()));
            let mut names = references(entity).map(|it| &entity[it]);
            let name = match entity.split(' ').next().unwrap_or_default() {
                "define" | "declare" => names.find(|name| name.starts_with('@')),
                "attributes" => names.next(),
                MODULE_FLAGS => Some(MODULE_FLAGS),
                "target" => {
                    module.target.push(entity);
                    None
                }
                _ => names.next().filter(|name| entity.starts_with(name)),
            };
            if let Some(name) = name {
                let comment = if above.starts_with("; Function Attrs:") { above } else { "" };
                module.by_name.insert(name, module.entities.len());
                module.entities.push(Entity { name, text: entity, comment });
            }
            above = entity;
        }
        module
    }

    /// The name, with its `@`, of the function that a snapshot shows.
    pub fn name_in(snapshot: &str) -> Option<&str> {
        let header = snapshot.lines().find(|line| line.starts_with("define "))?;
        references(header).map(|it| &header[it]).find(|name| name.starts_with('@'))
    }

    /// The names, with their `@`, of the globals and functions that a text refers to.
    pub fn globals_in(text: &str) -> impl Iterator<Item = &str> {
        references(text).map(|it| &text[it]).filter(|name| name.starts_with('@'))
    }

    /// The functions that have a body, each with its `@`.
    pub fn functions(&self) -> impl Iterator<Item = &'a str> {
        self.entities.iter().filter(|it| it.has_body()).map(|it| it.name)
    }

    /// A function as a dump shows it: the comment on its attributes, and its text.
    pub fn function(&self, name: &str) -> Option<[&'a str; 2]> {
        let entity = &self.entities[*self.by_name.get(name)?];
        entity.has_body().then_some([entity.comment, entity.text])
    }

    /// The definitions of the named types that `other` lacks.
    pub fn types_missing_from(&self, other: &ModuleText) -> String {
        let types = self.entities.iter().filter(|it| it.name.starts_with('%'));
        types.filter(|it| !other.by_name.contains_key(it.name)).map(|it| it.text).collect()
    }

    /// One side of a [`passlens_base::trace::Context`], for the function that `snapshot` shows.
    pub fn context_of(&self, snapshot: &str, store: &mut Snapshots) -> Option<Vec<SnapshotId>> {
        let subject = *self.by_name.get(Self::name_in(snapshot)?)?;
        let others = self.reached_from(subject).into_iter().filter(|&index| index != subject);
        let (mut head, mut bodies, mut tail) = (vec![], vec![], vec![]);
        for entity in others.map(|index| &self.entities[index]) {
            match entity.text.starts_with(['%', '@', '$']) {
                true => head.push(entity),
                false if entity.has_body() => bodies.push(entity),
                false => tail.push(entity),
            }
        }
        // The function is numbered last, so that its changes leave the other pieces as they are.
        let mut numbers = Numbers::default();
        let mut copy = |entity: &Entity<'a>| self.copy(entity.text, &mut numbers);
        let head = self.target.concat() + &head.into_iter().map(&mut copy).collect::<String>();
        let bodies: Vec<String> = bodies.into_iter().map(&mut copy).collect();
        let above = snapshot.lines().take_while(|line| !line.starts_with("define "));
        let function = above.map(|_| "\n").collect::<String>() + &copy(&self.entities[subject]);
        let tail = tail.into_iter().map(&mut copy).collect();

        let pieces = [function, head].into_iter().chain(bodies).chain([tail]);
        let piece = |text| Snapshot { language: Language::Ir, text, instructions: vec![] };
        Some(pieces.map(|text| store.intern(piece(text))).collect())
    }

    fn reached_from(&self, subject: usize) -> BTreeSet<usize> {
        let mut pending = vec![subject];
        pending.extend(self.by_name.get(MODULE_FLAGS));
        let mut reached = BTreeSet::new();
        while let Some(index) = pending.pop() {
            let entity = &self.entities[index];
            if entity.is_debug_node() || !reached.insert(index) {
                continue;
            }
            for line in entity.text.lines().filter(|line| !is_debug_line(line)) {
                pending.extend(references(line).filter_map(|it| self.by_name.get(&line[it])));
            }
            // A bare `comdat` has the name of its global.
            let comdat = entity.name.strip_prefix('@').map(|name| format!("${name}"));
            pending.extend(comdat.and_then(|name| self.by_name.get(name.as_str())));
        }
        reached
    }

    /// Line for line, renumbered and without debug information.
    fn copy(&self, text: &'a str, numbers: &mut Numbers<'a>) -> String {
        let mut out = String::with_capacity(text.len());
        for line in text.split_inclusive('\n') {
            if is_debug_line(line) {
                out.push('\n');
                continue;
            }
            let mut done = 0;
            for range in references(line).filter(|it| is_numbered(&line[it.clone()])) {
                out += &line[done..range.start];
                done = range.end;
                let name = &line[range];
                if !self.by_name.get(name).is_some_and(|&it| self.entities[it].is_debug_node()) {
                    out += &numbers.of(name);
                } else if out.ends_with('{') {
                    done += if line[done..].starts_with(", ") { 2 } else { 0 };
                } else {
                    out.truncate(without_attachment(&out).len());
                }
            }
            out += &line[done..];
        }
        out
    }
}

/// Takes off the `, !dbg `, ` !dbg ` or `, ` that leads up to a node.
fn without_attachment(text: &str) -> &str {
    let text = text.trim_end_matches(' ');
    let rest = match text.rsplit_once(" !") {
        Some((rest, _)) if !text.ends_with(',') => rest,
        _ => text,
    };
    rest.strip_suffix(',').unwrap_or(rest)
}

/// New numbers for attribute groups and for metadata, in the order of first mention.
#[derive(Default)]
struct Numbers<'a>([HashMap<&'a str, usize>; 2]);

impl<'a> Numbers<'a> {
    fn of(&mut self, old: &'a str) -> String {
        let known = &mut self.0[usize::from(old.starts_with('!'))];
        let next = known.len();
        format!("{}{}", &old[..1], known.entry(old).or_insert(next))
    }
}

#[cfg(test)]
mod tests {
    use expect_test::expect;
    use passlens_base::trace::Context;

    use super::*;

    const MODULE: &str = r#"target triple = "armv7"
%pair = type { i32, %inner }
%inner = type { i8 }
%other = type { i64 }
@text = constant [4 x i8] c"@far"
@far = global i32 0
define void @unrelated() #0 {
  store i32 1, ptr @far, !tbaa !1
  ret void
}
; Function Attrs: nounwind
define i32 @"a b"(ptr %p) #1 !dbg !5 {
    #dbg_value(ptr %p, !5, !DIExpression(), !6)
  %q = getelementptr %pair, ptr %p, i32 1, !dbg !6
  %r = call i32 @callee(), !dbg !6, !range !3
  ret i32 %r, !llvm.loop !4
}
define internal i32 @callee() {
  %r = call i32 @puts(ptr @text)
  ret i32 %r
}
declare i32 @puts(ptr)
attributes #0 = { cold }
attributes #1 = { nounwind }
!1 = !{!"unused"}
!3 = !{i32 0, i32 9}
!4 = distinct !{!4, !6, !6}
!5 = distinct !DISubprogram(name: "f")
!6 = !DILocation(line: 1, scope: !5)
"#;

    #[test]
    fn a_function_comes_with_what_it_refers_to_and_no_more() {
        let (module, mut store) = (ModuleText::new(MODULE), Snapshots::default());
        let snapshot = module.function("@\"a b\"").unwrap().concat();
        let side = module.context_of(&snapshot, &mut store).unwrap();
        let context = Context { sides: [side, vec![]], is_of_module: false };
        expect![[r#"

            define i32 @"a b"(ptr %p) #0 {

              %q = getelementptr %pair, ptr %p, i32 1
              %r = call i32 @callee(), !range !0
              ret i32 %r, !llvm.loop !1
            }
            target triple = "armv7"
            %pair = type { i32, %inner }
            %inner = type { i8 }
            @text = constant [4 x i8] c"@far"
            define internal i32 @callee() {
              %r = call i32 @puts(ptr @text)
              ret i32 %r
            }
            declare i32 @puts(ptr)
            attributes #0 = { nounwind }
            !0 = !{i32 0, i32 9}
            !1 = distinct !{!1}
        "#]]
        .assert_eq(&context.module(0, &store));
    }
}
