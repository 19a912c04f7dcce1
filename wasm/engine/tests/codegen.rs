//! What the code generator tells of its work: origins, pressure and live ranges.

use std::collections::HashSet;
use std::path::Path;

use passlens_base::trace::{Home, Step, Trace};
use passlens_engine::{Pick, Request, explore};

fn trace_of(source: String) -> Trace {
    explore(&Request { name: "test.ll".into(), source, pick: Pick::Auto }).trace
}

fn fixtures() -> impl Iterator<Item = Trace> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/codegen");
    let files = folder.read_dir().unwrap();
    files.map(|file| trace_of(std::fs::read_to_string(file.unwrap().path()).unwrap()))
}

fn compile(function: &str) -> Trace {
    trace_of(format!("; RUN: llc -mtriple=armv7-none-eabihf -mattr=+neon %s -o -\n{function}"))
}

fn step<'a>(trace: &'a Trace, pass: &str) -> &'a Step {
    trace.functions[0].steps.iter().find(|step| step.pass.id == pass).unwrap()
}

/// Each instruction of IR, and the machine instructions that selection says came from it.
fn selected(trace: &Trace) -> Vec<(&str, Vec<&str>)> {
    let step = step(trace, "lens-isel");
    let lines = |id| {
        let snapshot = trace.snapshots.get(id).unwrap();
        let lines = snapshot.instructions.iter().zip(snapshot.text.lines());
        lines.filter_map(|(id, line)| Some(((*id)?, line.trim())))
    };
    let made_from = |source| {
        let origins = step.origins.iter().filter(|origin| origin.from.contains(&source));
        let made: HashSet<_> = origins.map(|origin| origin.made).collect();
        lines(step.after).filter(|(id, _)| made.contains(id)).map(|(_, line)| line).collect()
    };
    lines(step.before).map(|(id, line)| (line, made_from(id))).collect()
}

#[test]
fn selection_removes_no_instruction_whose_result_is_used() {
    passlens_targets::install();
    let mut transposed = 0;
    for trace in fixtures() {
        for (source, made) in selected(&trace) {
            assert!(!made.is_empty(), "nothing came from `{source}`");
            if source.starts_with("%vtrn") {
                assert!(made.iter().any(|line| line.contains("VTRNq32")), "{source}: {made:?}");
                transposed += 1;
            }
        }
    }
    assert_eq!(transposed, 4);
}

#[test]
fn spills_are_explained_by_the_class_that_ran_out() {
    passlens_targets::install();
    let loads = (0..34).map(|n| format!("%v{n} = load volatile float, ptr %p\n"));
    let stores = (0..34).map(|n| format!("store volatile float %v{n}, ptr %p\n"));
    let body: String = loads.chain(stores).collect();
    let trace = compile(&format!("define void @f(ptr %p) {{\n{body}ret void\n}}\n"));
    let step = step(&trace, "lens-regalloc");

    let allocation = step.allocation.as_ref().unwrap();
    let singles = allocation.subsets.iter().find(|subset| subset.name == "S").unwrap();
    assert_eq!((singles.live.iter().max(), singles.registers), (Some(&34), 32));
    let spill = step.reasons.iter().find(|reason| reason.rule == "regalloc.spilled").unwrap();
    assert!(spill.message.ends_with("Up to 34 S registers are needed at once, and there are 32."));
    assert!(trace.snapshots[step.before].instructions.contains(&Some(spill.about[0])));
}

#[test]
fn a_tuple_has_a_part_for_each_of_its_registers() {
    passlens_targets::install();
    let trace = compile(
        "define void @f(ptr %p) {
           %all = call {<4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>} @llvm.arm.neon.vld4.v4i32.p0(ptr %p, i32 4)
           %last = extractvalue {<4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>} %all, 3
           store <4 x i32> %last, ptr %p
           ret void
         }
         declare {<4 x i32>, <4 x i32>, <4 x i32>, <4 x i32>} @llvm.arm.neon.vld4.v4i32.p0(ptr, i32)",
    );
    let ranges = &step(&trace, "lens-regalloc").allocation.as_ref().unwrap().ranges;
    let tuple = ranges.iter().rfind(|range| range.class == "qqqqpr").unwrap();
    assert_eq!(tuple.home, Home::Register { name: "$q8_q9_q10_q11".into() });
    let names: Vec<_> = tuple.parts.iter().map(|part| &part.name).collect();
    assert_eq!(names, ["$q8", "$q9", "$q10", "$q11"]);
}

#[test]
fn a_later_triple_of_another_target_is_out_of_scope() {
    passlens_targets::install();
    let source = "; RUN: llc -mattr=+neon %s -o -\ntarget triple = \"armv7-none-eabihf\"
target triple = \"x86_64\"\ndefine void @f() {\n  ret void\n}\n";
    let explored =
        explore(&Request { name: "a.ll".into(), source: source.into(), pick: Pick::Auto });
    assert!(explored.notices.iter().any(|it| it.message.contains("compiles IR only for")));
    assert!(explored.trace.functions.iter().all(|function| function.steps.is_empty()));
}
