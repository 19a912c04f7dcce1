//! One loop's plans, and what came of them.

use std::collections::VecDeque;

use super::candidate::Candidate;
use super::{Remedy, judge};
use crate::causes::{Diagnosis, Finding};
use crate::copies::Copy;
use crate::{Dropped, Fix};

/// A loop for which fixes are looked for.
pub struct Patient<'a> {
    pub copy: &'a Copy,
    pub diagnosis: &'a Diagnosis,
    pub fixes: Vec<Fix>,
    pub dropped: Vec<Dropped>,
    pub(super) queue: VecDeque<Plan>,
    pub(super) seen: Vec<Candidate>,
}

pub struct Plan {
    pub remedies: Vec<Remedy>,
    pub candidate: Candidate,
    /// It was in a compile that failed, so it gets one of its own.
    pub is_suspect: bool,
}

impl<'a> Patient<'a> {
    pub fn new(copy: &'a Copy, diagnosis: &'a Diagnosis) -> Self {
        Self {
            copy,
            diagnosis,
            fixes: vec![],
            dropped: vec![],
            queue: VecDeque::new(),
            seen: vec![],
        }
    }

    /// One remedy for each obstacle. There is no plan if one of them has none.
    pub(super) fn first_plans(&self) -> Vec<Vec<Remedy>> {
        let is_soft = |it: &&Finding| it.remedies == [Remedy::HARD_FLOAT];
        if let Some(finding) = self.diagnosis.findings.iter().find(is_soft) {
            return vec![finding.remedies.clone()];
        }
        let obstacles = self.diagnosis.findings.iter().filter(|it| it.is_missed);
        obstacles.fold(vec![vec![]], |plans, obstacle| {
            let extended = |plan: &Vec<Remedy>| {
                obstacle.remedies.iter().map(|&it| [&plan[..], &[it]].concat()).collect::<Vec<_>>()
            };
            plans.iter().flat_map(extended).collect()
        })
    }

    /// The clause for a plan that adds to a fix, and gains nothing by that.
    pub(super) fn outdone(&self, plan: &Plan, new: &Copy) -> Option<String> {
        let is_as_good = self.fixes.iter().any(|fix| fix.verdict.rank(false) >= judge::rank(new));
        (plan.remedies.len() > 1 && is_as_good)
            .then(|| format!("the loop is still only {}", new.verdict))
    }

    pub(super) fn drop(&mut self, candidate: &Candidate, why: String) {
        self.dropped.push(Dropped { title: candidate.title(), why });
    }
}
