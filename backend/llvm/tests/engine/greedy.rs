//! What is worked out of LLVM's allocator, against what LLVM itself says.

use std::collections::{BTreeMap, HashMap};

use passlens_base::trace::{Allocation, Home, Incident, Step};

use super::*;

const PRESSURE: &str = include_str!("../../../../testdata/c/pressure.c");
const TUPLE: &str = include_str!("../../../../testdata/loops/a64-tuple-mov.c");

/// The last run of the allocator on each function.
fn allocators(flags: &str, source: &str) -> Option<BTreeMap<String, Step>> {
    let exploration = explore(&engine()?, &format!("clang -O2 -ffreestanding {flags}"), source);
    let complaints = messages(&exploration);
    let last = |function: passlens_base::trace::FunctionTrace| {
        let mut runs = function.steps.into_iter().filter(|step| step.pass.id == "greedy");
        let step = runs.next_back().filter(|step| step.allocation.is_some());
        let mut step = step.unwrap_or_else(|| panic!("{flags}: no chart\n{complaints}"));
        // LLVM's remarks do not say which run they are of.
        step.reasons.extend(runs.flat_map(|run| run.reasons));
        (function.name, step)
    };
    let functions = exploration.trace.functions.into_iter();
    let emitted = functions.filter(|it| it.definition.as_ref().is_some_and(|it| it.emitted));
    Some(emitted.map(last).collect())
}

fn chart(step: &Step) -> &Allocation {
    step.allocation.as_ref().unwrap()
}

fn first_incident(step: &Step) -> &Incident {
    &chart(step).incidents[0]
}

/// The sum of the numbers that stand before one of these phrases.
fn total(text: &str, phrases: &[&str]) -> u32 {
    let ends = phrases.iter().flat_map(|phrase| text.match_indices(phrase));
    ends.filter_map(|(end, _)| text[..end].rsplit(' ').next()?.parse::<u32>().ok()).sum()
}

fn assert_no_register_holds_two_values(name: &str, allocation: &Allocation) {
    let places: HashMap<_, _> = allocation.pressure.iter().map(|it| it.after).zip(0..).collect();
    let mut by_register: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for range in &allocation.ranges {
        assert_ne!(range.home, Home::Unknown, "{name}: {}", range.register);
        for part in &range.parts {
            let spans = part.spans.iter().map(|span| (span.map(|id| places[&id]), &range.register));
            by_register.entry(&part.name).or_default().extend(spans);
        }
    }
    for (register, mut spans) in by_register {
        spans.sort();
        let clash = spans.windows(2).find(|pair| pair[1].0[0] < pair[0].0[1]);
        assert_eq!(clash, None, "{name}: {register}");
    }
}

#[test]
fn every_spill_that_llvm_counts_has_its_value_and_its_cause() {
    let targets = [
        ("--target=aarch64-linux-gnu", 31),
        ("--target=x86_64-linux-gnu", 15),
        ("--target=riscv64-linux-gnu -march=rv64gc", 28),
        ("--target=armv7a-none-eabihf -mfpu=neon", 14),
    ];
    for (flags, registers) in targets {
        let Some(steps) = allocators(flags, PRESSURE) else { return };
        for (name, step) in &steps {
            let name = format!("{flags} {name}");
            assert_no_register_holds_two_values(&name, chart(step));
            let said = |rule: &str| {
                let reasons = step.reasons.iter().filter(|reason| reason.rule == rule);
                reasons.map(|reason| &*reason.message).collect::<String>()
            };
            let (ours, llvms) =
                (said("llvm.greedy.spilled"), said("llvm.remark.SpillReloadCopies"));
            let stores = total(&llvms, &[" spills", " folded spills"]);
            assert_eq!(total(&ours, &[" store"]), stores, "{name}: {llvms}");
        }
        let spill = first_incident(&steps["integers"]);
        let cause = format!("41 core registers are needed, and there are {registers}.");
        assert!(spill.message.ends_with(&cause), "{flags}: {spill:?}");
        assert_eq!(spill.values.len(), 41, "{flags}");
        let across = &first_incident(&steps["across_a_call"]).message;
        assert!(across.contains("Across a call, 17 registers are needed"), "{flags}: {across}");
    }
}

#[test]
fn a_call_preserves_only_the_low_half_of_a_vector() {
    let Some(steps) = allocators("--target=aarch64-linux-gnu", PRESSURE) else { return };
    let message = &first_incident(&steps["vector_across_a_call"]).message;
    assert!(message.ends_with("preserves no register of the class `fpr128`."), "{message}");
}

#[test]
fn a_move_names_the_tuple_that_forced_it() {
    let Some(steps) = allocators("--target=aarch64-linux-gnu", TUPLE) else { return };
    let [incident] = &chart(&steps["column_sums"]).incidents[..] else { panic!("one move stays") };
    let message = &incident.message;
    assert!(message.contains("in `$q1_q2`, forces a move from `$q0` to `$q2`"), "{message}");
    assert!(message.contains("`ST1Twov4s` needs") && message.contains("live at once"), "{message}");
}

#[test]
fn a_spilled_tuple_is_told_of() {
    let source = include_str!("../../../../testdata/c/neon.c");
    let Some(steps) = allocators("--target=armv7a-none-eabihf -mfpu=neon", source) else { return };
    let slots = chart(&steps["edges"]).ranges.iter().filter(|range| range.home == Home::Spilled);
    let origins: Vec<_> = slots.map(|slot| &slot.origin).collect();
    assert!(origins.len() > 5 && origins.iter().all(|it| it.is_some()), "{origins:?}");
}

#[test]
fn a_test_that_stops_before_the_rewriter_has_spills_but_no_registers() {
    let Some(engine) = engine() else { return };
    let source =
        "declare void @g()\ndefine double @f(double %a) {\n  call void @g()\n  ret double %a\n}\n";
    let explored = explore(&engine, "llc -mtriple=x86_64 -stop-before=virtregrewriter", source);
    let mut steps = explored.trace.functions[0].steps.iter();
    let step = steps.find(|step| step.allocation.is_some()).expect("a chart");
    assert!(first_incident(step).message.contains("preserves no register"));
    assert!(chart(step).ranges.iter().all(|it| matches!(it.home, Home::Unknown | Home::Spilled)));
}
