//! Where a loop's vectors come from, and what it could still gain.

use super::{Case, Examiner, Finding, rules, subject, waste};
use crate::Verdict;
use crate::copies::Copy;

impl Examiner<'_> {
    pub(super) fn why_vector(&self, copy: &Copy, case: Option<&Case>) -> Vec<Finding> {
        let is_by_hand = case.and_then(|case| {
            let subject = &case.subject;
            let has_vectors =
                |&&inst: &&_| subject.module.types.shape(subject.function[inst].ty).is_some();
            let first = subject
                .insts
                .iter()
                .filter(has_vectors)
                .find(|&&it| subject.frame(it).is_some())?;
            Some(subject.mention(*first))
        });
        let has_tail =
            copy.verdict == Verdict::Vectorised && self.unit.predicates_tails(&copy.processor);
        let main = match is_by_hand {
            _ if copy.header.is_empty() => Finding::new(
                &rules::WRITTEN_OUT,
                "The back end wrote a `memcpy` or a `memset` of this function out as a loop.",
            )
            .by("finalize-isel"),
            _ if copy.verdict == Verdict::TailPredicated => Finding::new(
                &rules::TAIL_PREDICATED,
                "The hardware masks the lanes past the end, so there is no remainder.",
            )
            .by("arm-low-overhead-loops"),
            _ if let Some(outer) = self.outer(copy) => outer,
            _ if has_tail && (copy.is_widened || is_by_hand.is_some()) => {
                self.tails.explain(copy, case)
            }
            Some(first) => Finding::new(
                &rules::INTRINSICS,
                format!(
                    "The loop is written with intrinsics or vector types, from \
                     {first}, so the vectoriser has no part in it."
                ),
            ),
            None if copy.is_widened
                && !self
                    .remarks
                    .at(&copy.function, &copy.site.start.place)
                    .any(|it| it.name == "Interleaved") =>
            {
                let rest = if copy.has_remainder {
                    "a remainder loop does the rest"
                } else {
                    "it needs no remainder loop"
                };
                Finding::new(
                    &rules::VECTORISED,
                    format!("Each round does {} iterations, and {rest}.", copy.elements),
                )
            }
            None if let Some(inner) = &copy.unrolled_inner => {
                let line = subject::line_of(&inner.start.place, &copy.site);
                Finding::new(
                    &rules::PACKED,
                    format!(
                        "The vectors are those of the loop on {line}, which was unrolled \
                         into this one."
                    ),
                )
                .by("loop-unroll")
            }
            None => Finding::new(
                &rules::PACKED,
                "The vectors join work within one iteration; the iterations still run one by one.",
            )
            .by("slp-vectorizer"),
        };
        let is_packed = main.cause.rule == rules::PACKED.id && copy.unrolled_inner.is_none();
        let mut findings = vec![main];
        findings.extend(waste::all(copy, case));
        // Where nothing was missed, what wastes time is the news.
        if !findings[0].is_missed && findings.len() > 1 {
            findings.swap(0, 1);
        }
        let obstacles = case.filter(|_| is_packed).map(Case::obstacles).unwrap_or_default();
        findings.extend(obstacles.into_iter().map(|it| Finding {
            remedies: vec![],
            is_missed: false,
            ..it
        }));
        findings
    }
}
