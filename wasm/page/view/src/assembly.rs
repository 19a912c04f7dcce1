//! A function's final assembly, with the lines of the source that each instruction is from.

use passlens_base::trace::{FunctionTrace, Language, Snapshots};
use passlens_syntax::listing::{LineKind, Listing, SourceLocation, TokenKind};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::lineage::printed_lines;
use crate::sides::Sides;

/// These directives make bytes, as in a constant pool or a jump table.
const DATA: [&str; 9] =
    [".byte", ".short", ".half", ".hword", ".long", ".word", ".quad", ".xword", ".zero"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Assembly {
    /// The step that printed it.
    pub step: u32,
    /// Whether lines were matched with machine code, for want of `.loc` directives.
    pub inferred: bool,
    /// One for each line that is not blank.
    pub rows: Vec<AssemblyRow>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AssemblyRow {
    /// In the snapshot, from 0.
    pub line: u32,
    pub kind: AssemblyRowKind,
    /// Lines of the main file, from 1: where it was written, then each call that it was inlined at.
    pub sources: Vec<u32>,
    /// Where it was written, if that is in another file: `vector:120`.
    pub elsewhere: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum AssemblyRowKind {
    Instruction,
    /// A label that matters, data, or the brace of a packet.
    Structure,
    /// What only the assembler, the unwinder or a debugger needs, and comments.
    Directive,
}

/// `None` unless the function ends as assembly. `main_file` is spelled as its locations spell it.
pub fn assembly(
    snapshots: &Snapshots,
    function: &FunctionTrace,
    main_file: Option<&str>,
) -> Option<Assembly> {
    let last = function.steps.last()?;
    let text = snapshots.get(last.after).filter(|it| it.language == Language::Assembly)?;
    let (machine, listing) = (Listing::new(snapshots.get(last.before)?), Listing::new(text));

    let inferred = !listing.line_numbers().any(|line| {
        listing.is_location_directive(line) && listing.commented_locations(line).next().is_some()
    });
    let (located, origins) = match inferred {
        true => (&machine, printed_lines(Sides::new(&machine, &listing))),
        false => (&listing, governing_directives(&listing)),
    };
    let row = |(line, kind): (u32, Option<AssemblyRowKind>)| {
        let origin = origins[line as usize].filter(|_| kind == Some(AssemblyRowKind::Instruction));
        let places: Vec<_> =
            origin.iter().flat_map(|&it| located.commented_locations(it)).collect();
        let is_main = |place: &&SourceLocation| place.file == main_file;
        let sources = places.iter().filter(is_main).map(|place| place.line).collect();
        let elsewhere = places.first().filter(|place| !is_main(place)).map(|place| {
            let file = place.file.and_then(|path| path.rsplit(['/', '\\']).next());
            format!("{}:{}", file.unwrap_or(""), place.line)
        });
        Some(AssemblyRow { line, kind: kind?, sources, elsewhere })
    };
    let rows = listing.line_numbers().zip(kinds(&listing)).filter_map(row).collect();
    Some(Assembly { step: function.steps.len() as u32 - 1, inferred, rows })
}

/// For each line, the `.loc` that is in force there.
fn governing_directives(listing: &Listing) -> Vec<Option<u32>> {
    let governing = listing.line_numbers().scan(None, |last, line| {
        *last = listing.is_location_directive(line).then_some(line).or(*last);
        Some(*last)
    });
    governing.collect()
}

/// Of each line; `None` for a blank one. A label among the code matters if an instruction names it.
fn kinds(listing: &Listing) -> impl Iterator<Item = Option<AssemblyRowKind>> {
    let is_instruction = |&line: &u32| listing.line(line).kind == LineKind::Instruction;
    let operands = listing.line_numbers().filter(is_instruction).flat_map(|it| listing.tokens(it));
    let operands = operands.filter(|token| token.kind != TokenKind::Comment);
    let named: FxHashSet<_> =
        operands.flat_map(|token| listing.text_of(token).split(['#', '-'])).collect();

    let (mut has_label, mut in_data) = (false, false);
    listing.line_numbers().map(move |line| {
        let word = |index: usize| listing.tokens(line).get(index).map(|it| listing.text_of(it));
        let (first, facts) = (word(0)?, listing.line(line));
        let matters = match facts.kind {
            LineKind::Instruction => {
                in_data = false;
                return Some(AssemblyRowKind::Instruction);
            }
            LineKind::Label => true,
            LineKind::Other if word(1) == Some(":") => {
                in_data = named.contains(first) || first.contains("JTI");
                !std::mem::replace(&mut has_label, true) || in_data
            }
            LineKind::Other if DATA.contains(&first) => in_data,
            LineKind::Other => facts.block.is_some() && matches!(first, "{" | "}"),
            _ => false,
        };
        Some(if matters { AssemblyRowKind::Structure } else { AssemblyRowKind::Directive })
    })
}

#[cfg(test)]
mod tests {
    use expect_test::expect;

    use super::*;
    use crate::testing::{snapshot, trace};

    const MACHINE: &str = "bb.0:
  frame-setup tPUSH 14, $noreg, $r7, $lr
  $r0 = tLDRpci %const.0, 14, $noreg, debug-location !5; a.c:2:9 @[ a.c:7:3 ]
  $r0 = tADDrr $r0, $r1, 14, $noreg, debug-location !6; /usr/include/b.h:40:1 @[ a.c:8:3 ]
  tPOP_RET 14, $noreg, def $r7, def $pc, debug-location !7; a.c:9:1
bb.1:
  CONSTPOOL_ENTRY 0, %const.0, 4
";

    fn shown(text: &str) -> String {
        let steps = [("asm-printer", snapshot(Language::Assembly, text))];
        let trace = trace(snapshot(Language::MachineDump, MACHINE), steps);
        let assembly = assembly(&trace.snapshots, &trace.functions[0], Some("a.c")).unwrap();
        let rows = assembly.rows.iter().filter(|row| row.kind != AssemblyRowKind::Directive);
        let show = |AssemblyRow { line, sources, elsewhere, .. }: &AssemblyRow| {
            let text = text.lines().nth(*line as usize).unwrap().trim();
            format!("{text} {sources:?} {elsewhere:?}\n")
        };
        rows.map(show).collect()
    }

    #[test]
    fn lines_come_from_directives_or_else_from_machine_code() {
        let with_directives = "f:\n.Lfunc_begin0:\n\t.fnstart\n@ %bb.0:\n\t.save {r7, lr}\n\
            \tpush {r7, lr}\n\t.loc 1 2 9 @ a.c:2:9 @[ a.c:7:3 ]\n\tldr r0, .LCPI0_0\n\
            \t.loc 2 40 1 @ /usr/include/b.h:40:1 @[ a.c:8:3 ]\n\tadds r0, r0, r1\n\
            \t.loc 1 9 1 @ a.c:9:1\n\tpop {r7, pc}\n\t.p2align 2\n@ %bb.1:\n.LCPI0_0:\n\
            \t.long 70000\n.Lfunc_end0:\n\t.size f, .Lfunc_end0-f\n";
        expect![[r#"
            f: [] None
            @ %bb.0: [] None
            push {r7, lr} [] None
            ldr r0, .LCPI0_0 [2, 7] None
            adds r0, r0, r1 [8] Some("b.h:40")
            pop {r7, pc} [9] None
            @ %bb.1: [] None
            .LCPI0_0: [] None
            .long 70000 [] None
        "#]]
        .assert_eq(&shown(with_directives));
        let without = with_directives.split_inclusive('\n').filter(|line| !line.contains(".loc"));
        assert_eq!(shown(&without.collect::<String>()), shown(with_directives));
    }
}
