//! Inputs that show what other readers get wrong, and the lineage that `neon-tuple-copy.c` is for.

use anyhow::{Context, Result};
use passlens_base::trace::{FunctionTrace, Language, Snapshot, Step, Trace};
use passlens_log::read_log;
use passlens_syntax::listing::Listing;
use passlens_view::{Diff, DiffOptions, Place, Side, lineage};

use super::edges::assembly_of;
use crate::conformance::{Case, Figure, Setting, TestFile};
use crate::oracle::tool;

const BOTH_SIDES: &str = "-print-before-all -print-after-all";

pub fn run(_: &Setting) -> Result<Vec<Figure>> {
    let mut cases = vec![];
    for flags in [BOTH_SIDES, "-print-after-all"] {
        let deletion = format!("-passes=loop(loop-deletion) -disable-output {flags}");
        let trace = trace_of("dump-deleted-loop.ll", "opt", &deletion)?;
        cases.push(Case::new(format!("dump-deleted-loop.ll {flags}"), deleted_loop(&trace)));
        let trace =
            trace_of("dump-bundle-and-name.ll", "llc", &format!("-mtriple=hexagon {flags}"))?;
        cases.push(Case::new(format!("dump-bundle-and-name.ll {flags}"), bundle(&trace)));
    }
    cases.push(Case::new("neon-tuple-copy.c", tuple_copy(&tuple_copy_trace()?)));
    Ok(vec![Figure::new("the cases read as they should", cases)])
}

fn trace_of(file: &str, program: &str, flags: &str) -> Result<Trace> {
    let input = TestFile::own(&format!("testdata/cases/{file}"))?;
    let answer = tool(program)?.run(&flags.split(' ').collect::<Vec<_>>(), &input.text)?;
    answer.code.filter(|&code| code == 0).with_context(|| format!("{program} fails on {file}"))?;
    Ok(read_log(answer.stderr.as_bytes()).trace)
}

fn only_function<'a>(trace: &'a Trace, name: &str) -> Result<&'a FunctionTrace, String> {
    match &trace.functions[..] {
        [function] if function.name == name => Ok(function),
        all => Err(format!(
            "the functions are {:?}",
            all.iter().map(|it| &it.name).collect::<Vec<_>>()
        )),
    }
}

fn expect<T: PartialEq + std::fmt::Debug>(what: &str, found: T, expected: T) -> Result<(), String> {
    if found == expected { Ok(()) } else { Err(format!("{what}: {found:?}, not {expected:?}")) }
}

fn deleted_loop(trace: &Trace) -> Result<(), String> {
    let changed: Vec<&Step> =
        only_function(trace, "idle")?.steps.iter().filter(|it| it.changed()).collect();
    expect(
        "the passes that change it",
        changed.iter().map(|it| &*it.pass.id).collect(),
        vec!["LoopDeletionPass"],
    )?;
    let (before, after) = (&trace.snapshots[changed[0].before], &trace.snapshots[changed[0].after]);
    let counts = Diff::new(before, after, DiffOptions::default()).counts();
    expect(
        "lines added, removed and changed",
        [counts.added, counts.removed, counts.changed],
        [0, 5, 1],
    )
}

fn bundle(trace: &Trace) -> Result<(), String> {
    let last = only_function(trace, "add-pair")?.steps.last().ok_or("it has no steps")?;
    let listing = Listing::new(&trace.snapshots[last.after]);
    let opcodes: Vec<_> = listing.instructions(0).filter_map(|line| listing.opcode(line)).collect();
    expect(
        "its opcodes",
        opcodes,
        vec!["BUNDLE", "A2_tfr", "A2_add", "S2_storerinew_io", "PS_jmpret"],
    )
}

/// Its first function, with a last step to the assembly.
fn tuple_copy_trace() -> Result<Trace> {
    let flags = "--target=armv7a-none-eabihf -mfpu=neon -ffreestanding -O2 -gline-tables-only -S -o - -x c - \
                 -mllvm -print-after-all";
    let input = TestFile::own("testdata/cases/neon-tuple-copy.c")?;
    let answer = tool("clang")?.run(&flags.split(' ').collect::<Vec<_>>(), &input.text)?;
    let mut trace = read_log(answer.stderr.as_bytes()).trace;
    let function = trace.functions.first_mut().context("clang printed no function")?;
    let text = assembly_of(&answer.stdout, &function.name)
        .context("clang printed no assembly")?
        .to_owned();
    let after = trace.snapshots.intern(Snapshot {
        language: Language::Assembly,
        text,
        instructions: vec![],
    });
    let last = function.steps.last().context("the function has no steps")?;
    function.steps.push(Step { before: last.after, after, ..last.clone() });
    Ok(trace)
}

fn tuple_copy(trace: &Trace) -> Result<(), String> {
    let function = &trace.functions[0];
    let step = function.steps.len() - 1;
    let lines = (0..).zip(trace.snapshots[function.steps[step].after].text.lines());
    let moves: Vec<_> = lines.filter(|(_, text)| text.contains("vorr")).collect();
    expect("there is a `vorr`", !moves.is_empty(), true)?;
    moves.into_iter().try_for_each(|(line, _)| {
        let lineage = lineage(
            &trace.snapshots,
            function,
            Place { step: step as u32, side: Side::After, line },
        );
        let quotes = lineage.events.iter().flat_map(|event| &event.before);
        let opcodes = ["REG_SEQUENCE", "COPY", "VORRq"];
        let mut ancestors: Vec<_> = quotes
            .filter_map(|quote| opcodes.into_iter().find(|it| quote.text.contains(it)))
            .collect();
        ancestors.dedup();
        expect("the ancestors of a `vorr`", ancestors, opcodes.to_vec())?;
        expect(
            "its line of C is in the loop",
            lineage.source.is_some_and(|it| matches!(it.line, 5 | 6)),
            true,
        )
    })
}
