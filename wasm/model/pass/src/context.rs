//! What a pass has at hand while it runs on one function.

use passlens_base::trace::{Allocation, Reason, SolverMove};
use passlens_isa::Subtarget;

use crate::Options;

pub struct Context<'a, S = &'a Subtarget> {
    /// From the command line and the function's own attributes.
    pub subtarget: S,
    pub options: Options<'a>,
    /// `None` when only the result is wanted.
    pub report: Option<Report>,
}

/// IR may be for any target, or for none.
pub type IrContext<'a> = Context<'a, Option<&'a Subtarget>>;

#[derive(Debug, Default)]
pub struct Report {
    pub reasons: Vec<Reason>,
    pub solver: Vec<SolverMove>,
    pub allocation: Option<Allocation>,
}

impl<'a, S> Context<'a, S> {
    /// A context that keeps what the pass reports.
    pub fn new(subtarget: S, options: Options<'a>) -> Self {
        Self { subtarget, options, report: Some(Report::default()) }
    }

    /// Lets a pass skip work that serves only its reasons.
    pub fn wants_reasons(&self) -> bool {
        self.report.is_some()
    }

    pub fn reason(&mut self, reason: Reason) {
        if let Some(report) = &mut self.report {
            report.reasons.push(reason);
        }
    }

    pub fn solver_move(&mut self, solver_move: SolverMove) {
        if let Some(report) = &mut self.report {
            report.solver.push(solver_move);
        }
    }
}
