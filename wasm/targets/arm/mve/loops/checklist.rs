//! What each rule found in one loop.

use std::collections::BTreeMap;

use passlens_base::trace::{RuleCheck, RuleStatus};
use passlens_mir::{Function, InstId};

use super::checks::{Check, Stage};
use crate::arm::words::{counted, sentence};

pub struct Failure {
    /// A clause: no capital and no full stop.
    pub cause: String,
    pub remedy: String,
    /// The instruction to blame, then those that explain why.
    pub about: Vec<InstId>,
}

impl Failure {
    pub fn new(
        blamed: impl Into<Option<InstId>>,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self { cause: cause.into(), remedy: remedy.into(), about: Vec::from_iter(blamed.into()) }
    }

    #[must_use]
    pub fn see(mut self, others: impl IntoIterator<Item = InstId>) -> Self {
        self.about.extend(others);
        self
    }
}

/// A rule that is not recorded was not checked.
#[derive(Default)]
pub struct Checklist(BTreeMap<Check, Vec<Failure>>);

impl Checklist {
    pub fn record(&mut self, rule: Check, failures: impl IntoIterator<Item = Failure>) {
        self.0.entry(rule).or_default().extend(failures);
    }

    /// Each rule that fails, with its first failure.
    pub fn failed(&self) -> impl Iterator<Item = (Check, &Failure)> {
        self.0.iter().filter_map(|(&rule, failures)| Some((rule, failures.first()?)))
    }

    pub fn has_failed(&self, stage: Stage) -> bool {
        self.failed().any(|(rule, _)| rule.stage() == stage)
    }

    /// Adds to each cause where the blamed instruction is in the C source, if that is recorded.
    pub fn cite_source_lines(&mut self, function: &Function) {
        for failure in self.0.values_mut().flatten() {
            let line = failure.about.first().and_then(|&blamed| function.debug_line(blamed));
            if let Some(line @ 1..) = line {
                failure.cause += &format!(" (source line {line})");
            }
        }
    }

    pub fn into_checks(mut self) -> Vec<RuleCheck> {
        Check::ALL.iter().map(|&check| result(check, self.0.remove(&check))).collect()
    }
}

fn result(check: Check, failures: Option<Vec<Failure>>) -> RuleCheck {
    let plain = |status| RuleCheck::new(check.rule(), status, check.holds());
    let Some(failures) = failures else { return plain(RuleStatus::NotChecked) };
    let Some((first, others)) = failures.split_first() else { return plain(RuleStatus::Passed) };
    let cause = match others.len() {
        0 => first.cause.clone(),
        more => {
            format!("{}; the rule also stops {}", first.cause, counted(more, "other instruction"))
        }
    };
    let also_blamed = others.iter().filter_map(|other| other.about.first());
    RuleCheck {
        message: sentence(&cause),
        about: first.about.iter().chain(also_blamed).copied().collect(),
        remedy: Some(first.remedy.clone()),
        ..plain(RuleStatus::Failed)
    }
}
