use passlens_base::trace::{Engine, Language, Replay, Step, StepStatus};
use passlens_lit::Status;
use passlens_llvm::Error;

use super::*;

const COMPARED_DIFFERENCE: &str = "define i32 @f(i32 %a, i32 %b) {\n  %d = sub i32 %a, %b\n  %c = icmp eq i32 %d, 0\n  \
                  %r = select i1 %c, i32 %b, i32 %d\n  ret i32 %r\n}\n";

fn step<'a>(exploration: &'a Exploration, pass: &str) -> &'a Step {
    let steps = &exploration.trace.functions[0].steps;
    steps
        .iter()
        .find(|step| step.pass.is(pass))
        .unwrap_or_else(|| panic!("{}", messages(exploration)))
}

fn notice<'a>(exploration: &'a Exploration, id: &str) -> Option<&'a str> {
    exploration.notices.iter().find(|notice| notice.id == id).map(|notice| &*notice.message)
}

#[test]
fn a_run_line_is_followed_through_opt_and_llc_to_assembly() {
    let Some(engine) = engine() else { return };
    let line = "opt -passes=dce %s -S | llc -mtriple=aarch64 | FileCheck %s";
    let exploration = explore(&engine, "", &format!("; RUN: {line}\n; CHECK: mul w0\n{SQUARE}"));
    assert_eq!(
        (messages(&exploration), &exploration.test.as_ref().unwrap().status),
        ("".into(), &Status::Pass)
    );
    assert_eq!(exploration.command.as_deref(), Some("opt -passes=dce -S"));
    assert!(
        notice(&exploration, "llvm-command")
            .unwrap()
            .contains("`opt -passes=dce ./input -print-changed")
    );
    assert_eq!(exploration.trace.functions[0].source_line, Some(3));

    let snapshots = &exploration.trace.snapshots;
    let (first, last) = (step(&exploration, "dce"), step(&exploration, "asm-printer"));
    assert_eq!(first.engine, Engine::Llvm { version: engine.versions()[0].id.clone() });
    assert!(
        snapshots[first.before].text.contains("%unused")
            && !snapshots[first.after].text.contains("%unused")
    );
    assert_eq!(snapshots[step(&exploration, "codegenprepare").after].language, Language::Ir);
    assert_eq!(snapshots[last.before].language, Language::MachineDump);
    assert!(snapshots[last.after].text.starts_with("square:"));
}

#[test]
fn our_reasons_are_confirmed_and_point_into_llvms_dump() {
    let Some(engine) = engine() else { return };
    let exploration = explore(&engine, "llc -mtriple=lanai", COMPARED_DIFFERENCE);
    let step = step(&exploration, "peephole-opt");
    assert_eq!(step.replay, Some(Replay::Confirmed));
    let fold = step.reasons.iter().find(|reason| reason.rule.starts_with("lanai.compare")).unwrap();
    let before = &exploration.trace.snapshots[step.before];
    let lines = before.text.lines().zip(&before.instructions);
    let about: Vec<_> =
        lines.filter(|(_, id)| id.is_some_and(|id| fold.about.contains(&id))).collect();
    assert!(about.iter().any(|(line, _)| line.contains("SFSUB_F")), "{about:?}");
}

#[test]
fn c_gets_a_target_from_its_header_and_remarks_on_its_loops() {
    let Some(engine) = engine() else { return };
    let source = "#include <arm_mve.h>\nvoid opaque(void);\nvoid f(int *restrict d, int *a, int n) {\n  \
                  for (int i = 0; i < n; i++) d[i] = a[i] + 1;\n  while (n--) opaque();\n}\n";
    let exploration = explore(&engine, "", source);
    let function = &exploration.trace.functions[0];
    assert_eq!((&*function.name, function.source_line), ("f", Some(3)));
    let timelines = passlens_view::timelines(&exploration.trace, function);
    let summaries: Vec<_> = timelines.iter().map(|timeline| &*timeline.summary).collect();
    let scalar = "The loop at line 5 drops out in the vectoriser (`loop-vectorize`). LLVM remarks on \
                  line 5: loop not vectorized: call instruction cannot be vectorized.";
    assert_eq!(summaries, ["The loop at line 4 is tail-predicated.", scalar]);
}

#[test]
fn errors_are_located_in_the_text_as_it_was_pasted() {
    let Some(engine) = engine() else { return };
    let pasted = format!("```llvm\n{}```\n", SQUARE.replace("ret i32 %b", "ret i32 %c"));
    assert_eq!(
        messages(&explore(&engine, "llc", &pasted)),
        "5:11: error: use of undefined value '%c'\n"
    );
    let c = explore(&engine, "", "int f(void) {\n  return x;\n}\n");
    assert_eq!(messages(&c), "2:10: error: use of undeclared identifier 'x'\n");
    let typo = messages(&explore(&engine, "llc -mtripel=arm", SQUARE));
    assert!(typo.contains("Did you mean '--mtriple'?"), "{typo}");
}

#[test]
fn debians_missing_neon_is_named_and_the_crash_keeps_its_passes() {
    let Some(engine) = engine() else { return };
    let source = "define <8 x i8> @f(<8 x i8> %a) {\n  \
                  %b = call <8 x i8> @llvm.arm.neon.vpadd.v8i8(<8 x i8> %a, <8 x i8> %a)\n  ret <8 x i8> %b\n}\n";
    let on = |index: usize, command| {
        let id = &engine.versions()[index].id;
        engine
            .explore(
                &request(command, source),
                Some(id),
                &Origin::default(),
                &|_| None,
                &Cancel::default(),
            )
            .unwrap()
            .exploration
    };
    let command = "llc -mtriple=armv7-eabi -mcpu=cortex-a8";
    let debian = on(1, command);
    assert!(notice(&debian, "debian-neon").unwrap().ends_with("Add `-mattr=+neon`."));
    let steps = &debian.trace.functions[0].steps;
    assert!(steps.len() > 10 && matches!(steps.last().unwrap().status, StepStatus::Failed { .. }));
    for fine in [on(0, command), on(1, "llc -mtriple=armv7-eabi -mattr=+neon")] {
        assert_eq!((notice(&fine, "debian-neon"), &*messages(&fine)), (None, ""));
    }
}

#[test]
fn machine_passes_and_flags_that_no_help_lists_are_allowed() {
    let Some(engine) = engine() else { return };
    let command = "llc -mtriple=hexagon -stop-after=prologepilog -pipeliner-ignore-recmii";
    let exploration = explore(&engine, command, SQUARE);
    assert_eq!(messages(&exploration), "");
    let steps = &exploration.trace.functions[0].steps;
    let last: Vec<_> = steps.iter().rev().take(2).map(|step| &step.pass.id).collect();
    assert_eq!(last, ["stack-frame-layout", "prologepilog"]);
}

#[test]
fn a_replay_that_differs_shows_both_outputs_and_no_reasons() {
    let Some(engine) = engine() else { return };
    // Only the real pass can be switched off.
    let command = "llc -mtriple=lanai -opt-bisect-limit=0";
    let exploration = explore(&engine, command, COMPARED_DIFFERENCE);
    let step = step(&exploration, "peephole-opt");
    let Some(Replay::Differs { llvm, builtin }) = step.replay else { panic!("{:?}", step.replay) };
    let folds = |side| !exploration.trace.snapshots[side].text.contains("SFSUB_F");
    assert_eq!((folds(llvm), folds(builtin), step.reasons.len()), (false, true, 0));
}

#[test]
fn results_are_repeatable_unless_they_read_other_files() {
    let Some(engine) = engine() else { return };
    let is_repeatable = |source: &str| {
        let explored = engine.explore(
            &request("", source),
            None,
            &Origin::default(),
            &|_| None,
            &Cancel::default(),
        );
        explored.unwrap().is_repeatable
    };
    assert!(is_repeatable(&format!("; RUN: opt -passes=dce %s\n{SQUARE}")));
    assert!(!is_repeatable(&format!("; RUN: opt -passes=dce %S/Inputs/a.ll\n{SQUARE}")));
}

#[test]
fn a_wrong_folder_or_version_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let args = LlvmArgs { llvm: vec![folder.path().into()], ..Default::default() };
    assert!(matches!(LlvmEngine::new(&args), Err(Error::Unusable { .. })));
    let Some(engine) = engine() else { return };
    let answer = engine.explore(
        &request("", SQUARE),
        Some("3"),
        &Origin::default(),
        &|_| None,
        &Cancel::default(),
    );
    assert_eq!(answer.unwrap_err().to_string(), "there is no LLVM `3` here");
}
