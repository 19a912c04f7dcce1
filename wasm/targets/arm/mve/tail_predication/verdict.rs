//! A loop's checklist, and the one reason that sums it up.

use passlens_analysis::LoopId;
use passlens_base::trace::{Reason, Rule, RuleCheck, RuleStatus, Verdict};
use passlens_ir::InstId;

use super::{Mask, Planner, rules};
use crate::arm::words::sentence;

/// In LLVM's order, each with what is true of a loop that passes.
const CHECKS: [(&Rule, &str); 11] = [
    (&rules::ENABLED, "Tail predication is switched on."),
    (&rules::HAS_MVE, "The processor has MVE."),
    (&rules::PREHEADER, "One block leads into the loop, and nowhere else."),
    (&rules::HARDWARE_LOOP, "The loop is set up as a hardware loop."),
    (&rules::INVARIANT_COUNT, "The element count is the same in every round."),
    (&rules::WIDTH, "The mask has as many lanes as a `vctp`."),
    (&rules::INDUCTION, "The mask's index is an induction of this loop."),
    (&rules::STEP, "The index steps by the number of lanes."),
    (&rules::CONSTANT_COUNTS, "The constant element count agrees with the trip count."),
    (&rules::TRIP_COUNT, "The element count, rounded up to vectors, equals the trip count."),
    (&rules::START_MULTIPLE, "The index starts at a multiple of the number of lanes."),
];

#[derive(Clone)]
pub struct Failure {
    /// A clause: no capital and no full stop.
    pub cause: String,
    /// A sentence that only the checklist has.
    pub evidence: Option<String>,
    /// The instruction to blame, then those that explain why.
    pub about: Vec<InstId>,
    /// In place of the rule's own.
    pub remedy: Option<&'static str>,
}

impl Failure {
    pub fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), evidence: None, about: vec![], remedy: None }
    }

    pub fn in_full(&self) -> String {
        let sentences = [sentence(&self.cause)].into_iter().chain(self.evidence.clone());
        sentences.collect::<Vec<_>>().join(" ")
    }

    #[must_use]
    pub fn about(mut self, insts: impl IntoIterator<Item = InstId>) -> Self {
        self.about.extend(insts);
        self
    }
}

/// A rule that is not recorded was not checked.
#[derive(Clone, Default)]
pub struct Checklist(Vec<(&'static Rule, Option<Failure>)>);

impl Checklist {
    /// Passes on what the rule found, if it holds.
    pub fn record<T>(&mut self, rule: &'static Rule, outcome: Result<T, Failure>) -> Option<T> {
        self.0.push((rule, outcome.as_ref().err().cloned()));
        outcome.ok()
    }

    pub fn has_passed(&self) -> bool {
        self.0.iter().all(|(_, failure)| failure.is_none())
    }

    fn outcome(&self, rule: &Rule) -> Option<Option<&Failure>> {
        self.0.iter().find(|(own, _)| own.id == rule.id).map(|(_, failure)| failure.as_ref())
    }

    fn line(&self, (rule, holds): (&Rule, &str), mask: InstId) -> RuleCheck {
        match self.outcome(rule) {
            None => RuleCheck::new(rule, RuleStatus::NotChecked, holds),
            Some(None) => RuleCheck::new(rule, RuleStatus::Passed, holds),
            Some(Some(failure)) => RuleCheck {
                about: failure.about.iter().copied().chain([mask]).collect(),
                remedy: failure.remedy.or(rule.remedy).map(str::to_owned),
                ..RuleCheck::new(rule, RuleStatus::Failed, failure.in_full())
            },
        }
    }
}

impl Planner<'_> {
    pub(super) fn verdict(&mut self, id: LoopId, mask: Mask, list: Checklist) -> Reason {
        let is_constant = self.module.as_number(mask.elements).is_some();
        let other_kind = if is_constant { &rules::TRIP_COUNT } else { &rules::CONSTANT_COUNTS };
        let checks = CHECKS.into_iter().filter(|(rule, _)| rule.id != other_kind.id);
        let checklist: Vec<_> = checks.map(|check| list.line(check, mask.id)).collect();
        let failure = CHECKS.iter().find_map(|(rule, _)| list.outcome(rule)?);
        let blamed = checklist.iter().find(|line| line.status == RuleStatus::Failed);
        let name = self.loop_name(id);
        let (reason, label) = match failure.zip(blamed) {
            Some((failure, blamed)) => {
                let place = failure
                    .about
                    .first()
                    .and_then(|&it| self.module.source_place(&self.function[it]));
                let line =
                    place.map(|it| format!(" (source line {})", it.line)).unwrap_or_default();
                let message = format!("Loop {name} keeps its lane mask: {}{line}.", failure.cause);
                let reason =
                    Reason::declined(&rules::DECLINED, message).about(blamed.about.clone());
                (Reason { remedy: blamed.remedy.clone(), ..reason }, "keeps its mask")
            }
            None => {
                let (elements, lanes) = (self.name(mask.elements), mask.lanes);
                let message = format!(
                    "Loop {name} gets a `vctp`, which counts its {elements} elements down, {lanes} \
                     at a time."
                );
                (Reason::applied(&rules::CONVERTED, message).about([mask.id]), "gets a vctp")
            }
        };
        let block = self.printer.block_text(self.loops.header(id));
        let verdict = Verdict { block: block.trim_start_matches('%').into(), label: label.into() };
        Reason { verdict: Some(verdict), checklist, ..reason }
    }
}
