//! The project's loops as one table: filtered, sorted, and counted by verdict and by cause.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use passlens_engine::Notice;
use passlens_loops::Verdict;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::survey::{Findings, ProjectLoop};
use crate::http::empty_as_none;

const LOOPS_PER_PAGE: usize = 100;

const VERDICTS: [Verdict; 4] =
    [Verdict::TailPredicated, Verdict::Vectorised, Verdict::Scalar, Verdict::Gone];

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LoopFilter {
    /// Only loops with this text in their file, function, source line or reason, in any case.
    pub q: String,
    #[serde(deserialize_with = "empty_as_none")]
    pub verdict: Option<Verdict>,
    /// Only loops for which the processor has a better verdict.
    pub missed: bool,
    /// Only missed loops with this cause.
    pub rule: String,
    pub sort: LoopOrder,
    pub reverse: bool,
    /// From 1.
    pub page: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum LoopOrder {
    /// Missed loops first, those with the commonest cause on top.
    #[default]
    Cause,
    File,
    Function,
    /// The worst first.
    Verdict,
    /// The longest first.
    Instructions,
}

/// Each count heeds the filters before its own, so that it shows what else can be chosen.
#[derive(Debug, Serialize, JsonSchema)]
pub struct LoopTable {
    /// Null once every file has been looked at.
    pub progress: Option<LoopProgress>,
    /// The loops that `q` leaves, and those of them that were missed.
    pub all: usize,
    pub missed: usize,
    pub verdicts: Vec<VerdictCount>,
    /// Of the missed loops, the commonest first.
    pub causes: Vec<CauseCount>,
    /// One page of the loops that pass every filter.
    pub loops: Vec<ProjectLoop>,
    pub page: usize,
    pub pages: usize,
    pub failures: Vec<FailedFile>,
    /// What the compiles differ in from the build, or fall short in. Each comes once.
    pub notices: Vec<Notice>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LoopProgress {
    pub done: usize,
    pub all: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct VerdictCount {
    pub verdict: Verdict,
    pub loops: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct CauseCount {
    pub rule: String,
    pub loops: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FailedFile {
    pub test: String,
    pub cause: String,
}

impl LoopTable {
    pub fn new(findings: &Findings, filter: &LoopFilter) -> Self {
        let wanted = filter.q.trim().to_lowercase();
        let has_text = |it: &&ProjectLoop| {
            let texts =
                [&it.test, &it.file, &it.function, &it.readable_name, &it.source, &it.reason];
            wanted.is_empty() || texts.iter().any(|text| text.to_lowercase().contains(&wanted))
        };
        let surveyed = || findings.files.values().filter_map(|outcome| (**outcome).as_ref().ok());
        let mut loops: Vec<_> = surveyed().flat_map(|file| &file.loops).filter(has_text).collect();
        let (all, missed) = (loops.len(), loops.iter().filter(|it| it.missed).count());
        let count = |verdict| VerdictCount {
            verdict,
            loops: loops.iter().filter(|it| it.verdict == verdict).count(),
        };
        let verdicts = VERDICTS.map(count).into_iter().filter(|it| it.loops > 0).collect();

        loops.retain(|it| filter.verdict.is_none_or(|verdict| verdict == it.verdict));
        let mut by_rule = BTreeMap::<&str, usize>::new();
        for missed in loops.iter().filter(|it| it.missed) {
            *by_rule.entry(&missed.rule).or_default() += 1;
        }
        loops.retain(|it| match filter.rule.as_str() {
            "" => it.missed || !filter.missed,
            rule => it.missed && it.rule == rule,
        });
        sort(&mut loops, filter, &by_rule);
        let causes = by_rule.iter().map(|(&rule, &loops)| CauseCount { rule: rule.into(), loops });
        let mut causes: Vec<_> = causes.collect();
        causes.sort_by_key(|cause| Reverse(cause.loops));

        let pages = loops.len().div_ceil(LOOPS_PER_PAGE).max(1);
        let page = filter.page.unwrap_or(1).clamp(1, pages);
        let shown = loops.into_iter().skip((page - 1) * LOOPS_PER_PAGE).take(LOOPS_PER_PAGE);
        let failures = findings.files.iter().filter_map(|(test, outcome)| {
            Some(FailedFile { test: test.clone(), cause: (**outcome).as_ref().err()?.clone() })
        });
        let notices = surveyed().flat_map(|file| &file.notices);
        let notices: BTreeMap<_, _> = notices.map(|notice| (&notice.message, notice)).collect();
        Self {
            progress: findings.round.map(|(done, all)| LoopProgress { done, all }),
            all,
            missed,
            verdicts,
            causes,
            loops: shown.cloned().collect(),
            page,
            pages,
            failures: failures.collect(),
            notices: notices.into_values().cloned().collect(),
        }
    }
}

/// Ties stay in the order of files and lines.
fn sort(loops: &mut [&ProjectLoop], filter: &LoopFilter, by_rule: &BTreeMap<&str, usize>) {
    loops.sort_by_key(|it| (&it.file, it.line));
    match filter.sort {
        LoopOrder::Cause => {
            loops.sort_by_key(|it| {
                (Reverse(by_rule.get(&*it.rule).filter(|_| it.missed)), &it.rule)
            });
        }
        LoopOrder::File => {}
        LoopOrder::Function => loops.sort_by_key(|it| &it.readable_name),
        LoopOrder::Verdict => {
            loops.sort_by_key(|it| {
                (it.verdict.rank(it.missed), it.verdict == Verdict::Gone, !it.missed)
            });
        }
        LoopOrder::Instructions => loops.sort_by_key(|it| Reverse(it.instructions)),
    }
    if filter.reverse {
        loops.reverse();
    }
}
