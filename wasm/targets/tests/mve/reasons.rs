//! Each function of a fixture has a `REASONS:` line. It names every rule that fails, every warning
//! and every verdict, and any other rule that the function is there to show.

use std::collections::BTreeSet;

use passlens_base::trace::{Outcome, Reason, RuleCheck, RuleStatus};
use passlens_mir::{Function, InstId};

use crate::Fixture;

fn failed(reason: &Reason) -> impl Iterator<Item = &RuleCheck> {
    reason.checklist.iter().filter(|check| check.status == RuleStatus::Failed)
}

fn expectations(fixture: &Fixture) -> Vec<BTreeSet<&str>> {
    let lists = fixture.text.lines().filter_map(|line| line.strip_prefix("# REASONS: "));
    lists.map(|list| list.split(' ').filter(|&rule| rule != "none").collect()).collect()
}

#[test]
fn fixtures_report_their_reasons() {
    let mut faults = vec![];
    for fixture in Fixture::all() {
        let (functions, expectations) = (fixture.functions(), expectations(&fixture));
        assert_eq!(functions.len(), expectations.len(), "{}", fixture.name);
        for (mut function, expected) in functions.into_iter().zip(expectations) {
            let reasons = fixture.run(&mut function).unwrap();
            let failures = reasons.iter().flat_map(failed).map(|check| check.rule.as_str());
            let is_wanted = |reason: &&Reason| {
                let is_notable = reason.verdict.is_some() || reason.outcome == Outcome::Warning;
                is_notable || expected.is_empty() || expected.contains(reason.rule.as_str())
            };
            let given = reasons.iter().filter(is_wanted).map(|reason| reason.rule.as_str());
            let given: BTreeSet<_> = given.chain(failures).collect();
            if given != expected {
                faults.push(format!("{} @{} reports {given:?}", fixture.name, function.name));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_instruction_that_comes_or_goes_has_a_reason() {
    for fixture in Fixture::all() {
        for mut function in fixture.functions() {
            let before: BTreeSet<InstId> = function.all_insts().collect();
            let reasons = fixture.run(&mut function).unwrap();
            let after = function.all_insts().collect();
            for inst in before.symmetric_difference(&after) {
                let is_explained = reasons.iter().any(|reason| reason.about.contains(inst));
                assert!(is_explained, "{}: {:?}", fixture.name, function[*inst].opcode);
            }
        }
    }
}

fn verdict(fixture: &Fixture, index: usize) -> (Function, Reason) {
    let mut function = fixture.functions().swap_remove(index);
    let reasons = fixture.run(&mut function).unwrap();
    (function, reasons.into_iter().find(|reason| reason.verdict.is_some()).unwrap())
}

#[test]
fn a_verdict_names_the_instruction_its_input_and_the_cure() {
    let (function, reason) = verdict(&Fixture::named("reduction.mir"), 1);
    let about: Vec<_> = reason.about.iter().map(|&inst| function[inst].opcode.name()).collect();
    assert_eq!(about, ["MVE_VADDVs32acc", "MVE_VADD_qr_i32", "t2LoopEndDec", "t2DoLoopStartTP"]);
    assert_eq!(reason.verdict.unwrap().label, "low-overhead only");
    assert_eq!(reason.remedy.unwrap(), "Predicate the reduction on the `VCTP`: use `vaddvaq_p`.");
}

#[test]
fn debug_information_gives_the_blamed_line_of_c() {
    let fixture = Fixture::named("cross-lane.mir");
    let mut function = fixture.functions().swap_remove(0);
    let reverse = function.all_insts().find(|&it| function[it].opcode.name() == "MVE_VREV64_32");
    function[reverse.unwrap()].debug_location = Some("!DILocation(line: 14, scope: !1)".into());
    let message = &fixture.run(&mut function).unwrap()[0].message;
    assert!(message.ends_with("moves data between lanes (source line 14)."), "{message}");
}

#[test]
fn every_rule_that_fails_is_listed() {
    let fixture = Fixture::named("cross-lane.mir")
        .edited("tSUBi8 killed renamable $r2, 4", "tSUBi8 killed renamable $r2, 8")
        .edited("killed renamable $r0, 16, 1, killed renamable $vpr", "$r0, 16, 0, $noreg");
    let (function, reason) = verdict(&fixture, 0);
    let blame = |check: &RuleCheck| format!("{} {:?}", check.rule, function[check.about[0]].opcode);
    let expected = [
        "mve.tail.lane-wise MVE_VREV64_32",
        "mve.tail.stores MVE_VSTRWU32_post",
        "mve.tail.count-step tSUBi8",
    ];
    assert_eq!(failed(&reason).map(blame).collect::<Vec<_>>(), expected);
    assert!(reason.message.ends_with("it also breaks 2 other rules."), "{}", reason.message);
}
