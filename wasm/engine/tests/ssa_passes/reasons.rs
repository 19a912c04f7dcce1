//! The reasons for each fixture are kept beside this file; `UPDATE_EXPECT=1` rewrites them.

use std::collections::BTreeSet;
use std::fmt::Write;

use expect_test::expect_file;
use passlens_base::trace::{Reason, Step, Trace};

use crate::{COMBINER, PEEPHOLE, in_repository, read, trace};

fn fixtures(family: &str) -> Vec<(String, Trace)> {
    let entries = std::fs::read_dir(in_repository("fixtures").join(family)).unwrap();
    let names: BTreeSet<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    let traced = |name: String| {
        let trace = trace(read(&format!("fixtures/{family}/{name}")), None);
        (name, trace)
    };
    names.into_iter().map(traced).collect()
}

/// The instruction to look at, as it is after the pass, or else as it was.
fn subject<'a>(trace: &'a Trace, step: &Step, reason: &Reason) -> &'a str {
    let line = |id| {
        [step.after, step.before].into_iter().find_map(|snapshot| {
            let snapshot = trace.snapshots.get(snapshot)?;
            snapshot
                .text
                .lines()
                .nth(snapshot.instructions.iter().position(|&inst| inst == Some(id))?)
        })
    };
    assert!(
        reason.about.iter().all(|&id| line(id).is_some()),
        "{} names what no snapshot has",
        reason.rule
    );
    line(reason.about[0]).unwrap().trim()
}

fn listing(family: &str) -> String {
    let mut text = String::new();
    for (name, trace) in fixtures(family) {
        for function in &trace.functions {
            writeln!(text, "{name} @{}", function.name).unwrap();
            for (step, reason) in function
                .steps
                .iter()
                .flat_map(|step| step.reasons.iter().map(move |reason| (step, reason)))
            {
                writeln!(
                    text,
                    "  {:?} {}: {}",
                    reason.outcome,
                    reason.rule,
                    subject(&trace, step, reason)
                )
                .unwrap();
                for sentence in [&reason.message].into_iter().chain(&reason.remedy) {
                    writeln!(text, "    {sentence}").unwrap();
                }
            }
        }
    }
    text
}

#[test]
fn lanai_gives_these_reasons() {
    expect_file!["lanai.txt"].assert_eq(&listing("lanai"));
}

#[test]
fn hexagon_gives_these_reasons() {
    expect_file!["hexagon.txt"].assert_eq(&listing("hexagon"));
}

#[test]
fn a_flag_turns_off_what_would_change() {
    for (fixture, pass, flag, rules) in [
        ("countdown", PEEPHOLE, "-disable-peephole", &["lanai.peephole.disabled"][..]),
        ("stack-restore", PEEPHOLE, "-disable-non-allocatable-phys-copy-opt", &[]),
        (
            "combine-array-walk",
            COMBINER,
            "-disable-lanai-mem-alu-combiner",
            &["lanai.combine.disabled"],
        ),
    ] {
        let trace =
            trace(read(&format!("fixtures/lanai/{fixture}.mir")), Some(&format!("{pass} {flag}")));
        let step = &trace.functions[0].steps[0];
        assert!(!step.changed(), "{flag}");
        assert_eq!(step.reasons.iter().map(|reason| &reason.rule).collect::<Vec<_>>(), rules);
    }
}
