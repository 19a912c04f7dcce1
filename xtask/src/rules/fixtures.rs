//! Runs the fixtures, and compares the rules that they show with the declarations.

use std::collections::BTreeSet;

use passlens_base::trace::{Outcome, Rule, RuleKind, RuleStatus};
use passlens_engine::{Pick, Request, explore};
use passlens_lit::Script;

/// A rule as a fixture shows it.
struct Sighting<'a> {
    fixture: &'a str,
    rule: String,
    kind: RuleKind,
}

/// `fixtures` are pairs of a path and a text.
pub fn faults(rules: &[&Rule], fixtures: &[(String, String)]) -> Vec<String> {
    let seen: Vec<_> = fixtures.iter().flat_map(|(path, text)| sightings(path, text)).collect();
    let mut faults = BTreeSet::new();
    for Sighting { fixture, rule: id, kind } in &seen {
        let declared = rules.iter().find(|rule| rule.id == id).map(|rule| rule.manual.kind);
        match (declared, kind) {
            (None, _) => _ = faults.insert(format!("{fixture} shows `{id}`, which no pass lists")),
            (Some(RuleKind::Either), RuleKind::Applied | RuleKind::Declined) => {}
            (Some(declared), _) if declared == *kind => {}
            (Some(declared), _) => {
                faults.insert(format!(
                    "`{id}` is declared {declared:?}, but is {kind:?} in {fixture}"
                ));
            }
        }
    }
    for Rule { id, manual, .. } in rules {
        let mut showing = seen.iter().filter(|it| it.rule == *id).map(|it| it.fixture);
        faults.extend(match manual.fixture {
            Some(named) if showing.any(|fixture| fixture == named) => None,
            Some(named) => Some(format!("{named} does not show `{id}`")),
            None => showing.next().map(|it| format!("`{id}` names no fixture, but {it} shows it")),
        });
    }
    faults.into_iter().collect()
}

/// The reasons and the failed checks of every RUN line.
fn sightings<'a>(fixture: &'a str, text: &str) -> Vec<Sighting<'a>> {
    let mut seen = vec![];
    for index in 0..Script::parse(fixture, text).runs.len() {
        let pick = Pick::RunLine { index };
        let trace = explore(&Request { name: fixture.into(), source: text.into(), pick }).trace;
        let steps = trace.functions.into_iter().flat_map(|function| function.steps);
        for reason in steps.flat_map(|step| step.reasons) {
            let kind = match reason.outcome {
                Outcome::Applied => RuleKind::Applied,
                Outcome::Declined => RuleKind::Declined,
                Outcome::Warning => RuleKind::Warning,
            };
            seen.push(Sighting { fixture, rule: reason.rule, kind });
            let failed = reason.checklist.into_iter().filter(|it| it.status == RuleStatus::Failed);
            seen.extend(failed.map(|it| Sighting {
                fixture,
                rule: it.rule,
                kind: RuleKind::Check,
            }));
        }
    }
    seen
}
