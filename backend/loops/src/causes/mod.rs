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
mod scalar;
mod subject;
mod tail;
mod vector;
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
use crate::{Cause, Verdict};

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
}
