//! Why each copy has its verdict, and what might change it.

mod accesses;
mod body;
mod carried;
mod case;
mod evidence;
mod gone;
mod leeway;
mod memory;
pub mod rules;
mod subject;
mod tail;
mod waste;

use passlens_base::trace::Rule;
use passlens_llvm::Compilation;

use case::Case;
pub use evidence::Evidence;
pub use leeway::Leeway;
pub use tail::Tails;

use crate::copies::{Copy, SourceLoops};
use crate::fixes::Remedy;
use crate::remarks::Remarks;
use crate::units::Unit;
use crate::{Cause, Verdict, compile};

const VECTORISER: &str = "loop-vectorize";
pub const UNKNOWN: &str = "unknown";

pub struct Finding {
    pub cause: Cause,
    /// Any one of these may remove it.
    pub remedies: Vec<Remedy>,
    pub is_missed: bool,
}

/// What was found of one copy. The first finding is its cause.
pub struct Diagnosis {
    pub findings: Vec<Finding>,
    pub leeway: Leeway,
}

impl Finding {
    fn new(rule: &Rule, reason: impl Into<String>) -> Self {
        Self::of(rule.id, reason.into()).missed(rule.remedy.is_some())
    }

    fn unknown(reason: impl Into<String>) -> Self {
        Self::of(UNKNOWN, reason.into())
    }

    fn of(rule: &str, mut reason: String) -> Self {
        let is_sentence = reason.ends_with('.');
        reason.get_mut(..1).filter(|_| is_sentence).into_iter().for_each(str::make_ascii_uppercase);
        Self {
            cause: Cause { pass: VECTORISER.into(), rule: rule.into(), reason },
            remedies: vec![],
            is_missed: false,
        }
    }

    /// Makes a sentence of a clause.
    fn after(mut self, start: &str, end: &str) -> Self {
        self.cause.reason = format!("{start}: {}{end}.", self.cause.reason);
        self
    }

    fn by(mut self, pass: &str) -> Self {
        self.cause.pass = pass.into();
        self
    }

    fn with(mut self, remedies: impl IntoIterator<Item = Remedy>) -> Self {
        self.remedies.extend(remedies);
        self
    }

    fn missed(self, is_missed: bool) -> Self {
        Self { is_missed, ..self }
    }
}

pub struct Examiner<'a> {
    pub compilation: &'a Compilation,
    pub triple: &'a str,
    pub unit: &'a dyn Unit,
    pub source: &'a SourceLoops,
    pub remarks: &'a Remarks,
    pub evidence: Option<&'a Evidence<'a>>,
    pub tails: Tails<'a>,
}

impl<'a> Examiner<'a> {
    pub fn diagnose(&self, copy: &'a Copy) -> Diagnosis {
        let case = self.case(copy).filter(|_| copy.inner.is_none());
        let mut findings = match copy.verdict {
            Verdict::Gone => vec![self.why_gone(copy)],
            Verdict::Scalar => self.why_scalar(copy, case.as_ref()),
            Verdict::Vectorised | Verdict::TailPredicated => self.why_vector(copy, case.as_ref()),
        };
        if self.unit.name(&copy.processor).is_none() {
            self.without_vectors(copy, &mut findings);
        }
        let has_remedies = findings.iter().any(|it| !it.remedies.is_empty());
        let leeway =
            case.filter(|_| has_remedies).map(|case| self.leeway(&case)).unwrap_or_default();
        Diagnosis { findings, leeway }
    }

    fn case(&self, copy: &'a Copy) -> Option<Case<'a>> {
        let mut subject = self.evidence?.subject(copy)?;
        let remarks = self.remarks.at(&copy.function, &copy.site.start.place);
        Some(Case {
            copy,
            accesses: accesses::Accesses::new(&mut subject),
            carried: carried::all(&mut subject),
            uncounted: case::uncounted_exits(&mut subject),
            counting: case::counting(&mut subject),
            subject,
            remarks: remarks.filter(|it| it.pass == VECTORISER).collect(),
            flags: &self.compilation.flags,
            unit: self.unit,
            unit_name: self.unit.name(&copy.processor).unwrap_or("the processor"),
            library: self.unit.library(self.triple).map(|_| Remedy::VECTOR_LIBRARY),
        })
    }

    /// Where there are no vectors, only a call is worth a word of its own.
    fn without_vectors(&self, copy: &Copy, findings: &mut Vec<Finding>) {
        let is_soft = self.compilation.notices.iter().any(|it| it.id == "soft-float");
        let is_loop = copy.verdict == Verdict::Scalar;
        findings.retain(|it| it.cause.rule != UNKNOWN || !is_loop);
        if is_soft && (is_loop || findings[0].cause.rule == rules::UNROLLED.id) {
            let reason = "Soft float turns this processor's vector unit off.";
            let is_missed = findings.first().is_none_or(|it| it.is_missed);
            findings.iter_mut().for_each(|it| it.remedies.clear());
            findings.retain(|it| it.cause.rule != rules::SWITCHED_OFF.id);
            let finding = Finding::new(&rules::SOFT_FLOAT, reason).missed(is_missed);
            findings.insert(0, finding.with([Remedy::HARD_FLOAT]));
        } else {
            findings
                .iter_mut()
                .for_each(|it| it.is_missed &= it.cause.rule == rules::NO_BUILTIN.id);
            let cpu = copy.processor.attribute("target-cpu").unwrap_or("generic");
            let reason = format!("The function is compiled for `{cpu}`, without a vector unit.");
            findings.extend(is_loop.then(|| Finding::new(&rules::NO_UNIT, reason).missed(false)));
        }
    }

    fn outer(&self, copy: &Copy) -> Option<Finding> {
        let inner = copy.inner.as_ref()?;
        let frame = inner.calls.iter().rev().nth(copy.site.calls.len()).unwrap_or(&inner.start);
        let reason = format!(
            "It holds a loop on {}, and only innermost loops are vectorised.",
            subject::line_of(&frame.place, &copy.site)
        );
        Some(Finding::new(&rules::OUTER, reason))
    }

    fn switched_off(&self, copy: &Copy) -> Option<Finding> {
        let flags = &self.compilation.flags;
        let remarks: Vec<_> = self
            .remarks
            .at(&copy.function, &copy.site.start.place)
            .filter(|it| it.pass == VECTORISER)
            .collect();
        let finding = |what: &str| {
            Finding::new(
                &rules::SWITCHED_OFF,
                format!("{what} keeps the vectoriser from this loop."),
            )
        };
        if self.source.get(&copy.site.start).is_some_and(|it| it.is_kept_scalar) {
            return Some(finding("A pragma").missed(false));
        }
        let last = flags
            .iter()
            .rfind(|it| it.starts_with("-f") && it.ends_with("vectorize") && !it.contains("slp"));
        match (compile::level(flags.iter()), last) {
            ("0", _) => Some(finding("`-O0`, which is clang's default,").with([Remedy::OPTIMISE])),
            _ if copy.processor.0.contains(" optnone") => {
                Some(finding("The attribute `optnone`").missed(false))
            }
            _ if remarks.iter().any(|it| it.name != "MissedDetails") => None,
            (_, Some(flag)) if flag.starts_with("-fno-") => {
                Some(finding(&format!("`{flag}`")).with([Remedy::Force]))
            }
            (level @ ("" | "1" | "g" | "z"), None) => {
                Some(finding(&format!("`-O{level}`")).with([Remedy::Force, Remedy::OPTIMISE]))
            }
            _ => None,
        }
    }

    fn why_scalar(&self, copy: &Copy, case: Option<&Case>) -> Vec<Finding> {
        if let Some(finding) = self.outer(copy).or_else(|| self.switched_off(copy)) {
            return vec![finding];
        }
        let found = case.map(Case::obstacles).unwrap_or_default();
        if !found.is_empty() {
            return found;
        }
        let mut remarks = self.remarks.at(&copy.function, &copy.site.start.place);
        let said = remarks
            .find(|it| it.pass == VECTORISER && !it.is_success && it.name != "MissedDetails");
        let reason = match said {
            Some(remark) => {
                let words = remark
                    .message
                    .trim_start_matches("loop not vectorized: ")
                    .lines()
                    .next()
                    .unwrap_or_default();
                format!(
                    "No particular cause was found. LLVM says: {}.",
                    words.trim_end_matches('.')
                )
            }
            None => "No particular cause was found, and LLVM gives none.".into(),
        };
        let is_declined = said.is_some_and(|it| it.name == "VectorizationNotBeneficial");
        vec![Finding::unknown(reason).missed(true).with(is_declined.then_some(Remedy::Force))]
    }

    fn why_vector(&self, copy: &Copy, case: Option<&Case>) -> Vec<Finding> {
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
                    "The loop is written with intrinsics or vector types, from {first}, so the vectoriser has no part in it."
                ),
            ),
            None if copy.is_widened
                && self
                    .remarks
                    .at(&copy.function, &copy.site.start.place)
                    .any(|it| it.width().is_some()) =>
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
                Finding::new(&rules::PACKED, format!("The vectors are those of the loop on {line}, which was unrolled into this one.")).by("loop-unroll")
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
