//! The function under review, and what every rule asks of it.

use passlens_analysis::{Evolution, IrLoops, LoopId};
use passlens_base::trace::{Reason, Rule};
use passlens_ir::{Function, InstId, Module, Op, Printer, Type, Uses};

use crate::{LoopStep, Review};

pub struct Subject<'a> {
    pub step: &'a LoopStep<'a>,
    pub module: &'a Module,
    pub function: &'a Function,
    pub loops: &'a IrLoops,
    pub evolution: Evolution<'a>,
    pub uses: Uses,
    pub printer: Printer<'a>,
}

/// What the rules say that LLVM does with a loop.
pub struct Forecast {
    /// Whether it masks the tail, or makes a hardware loop.
    pub will: bool,
    pub reason: Reason,
}

impl Forecast {
    pub fn yes(rule: &Rule, message: impl Into<String>) -> Self {
        Self { will: true, reason: Reason::applied(rule, message) }
    }

    pub fn no(reason: Reason) -> Self {
        Self { will: false, reason }
    }

    /// Gives way to what LLVM `did`, if that is known. `deeds` puts "no" and "yes" in words.
    pub fn checked(self, did: Option<bool>, unknown: &Rule, deeds: [&str; 2]) -> Self {
        let Some(did) = did.filter(|&did| did != self.will) else { return self };
        let deed = deeds[usize::from(did)];
        let message = format!(
            "LLVM {deed}. The cause is unknown: the rules that passlens has say otherwise."
        );
        let reason = if did { Reason::applied } else { Reason::declined };
        Self { will: did, reason: reason(unknown, message) }
    }

    pub fn review(self, subject: &Subject, id: LoopId) -> Review {
        let (header, closing) = (subject.loops.header(id), subject.closing_branch(id));
        Review { header, closing, is_taken: self.will, reason: self.reason }
    }
}

impl<'a> Subject<'a> {
    pub fn new(step: &'a LoopStep<'a>, loops: &'a IrLoops, evolution: Evolution<'a>) -> Self {
        let (module, function) = (step.module, step.function);
        let (uses, printer) = (Uses::new(function), Printer::new(module, function));
        Self { step, module, function, loops, evolution, uses, printer }
    }

    /// Those of its inner loops too, without debug records.
    pub fn insts(&self, id: LoopId) -> Vec<InstId> {
        let all = self.loops.blocks(id).into_iter().flat_map(|it| self.function.insts_of(it));
        all.filter(|&inst| !matches!(self.function[inst].op, Op::Debug { .. })).collect()
    }

    pub fn closing_branch(&self, id: LoopId) -> Option<InstId> {
        self.function.terminator(self.loops.latch(id)?)
    }

    pub fn is_inside(&self, id: LoopId, inst: InstId) -> bool {
        self.function.block_of(inst).is_some_and(|block| self.loops.contains(id, block))
    }

    /// Whether something after the loop uses the instruction's result.
    pub fn outlives(&self, id: LoopId, inst: InstId) -> bool {
        self.uses.of(inst).iter().any(|&user| !self.is_inside(id, user))
    }

    pub fn intrinsic(&self, inst: InstId) -> Option<&'a str> {
        self.module.intrinsic(self.function[inst].op.as_call()?)
    }

    pub fn type_of(&self, inst: InstId) -> &'a Type {
        &self.module.types[self.function[inst].ty]
    }

    /// `%conv` at line 12, or the opcode for an instruction without a result.
    pub fn name(&mut self, inst: InstId) -> String {
        let name = match self.type_of(inst) {
            Type::Void => format!("the `{}`", self.function[inst].op.keyword()),
            _ => format!("`{}`", self.printer.value_text(inst.into())),
        };
        name + &self.place(inst)
    }

    /// " at line 12", where the source line is known.
    pub fn place(&self, inst: InstId) -> String {
        let Some(place) = self.module.source_place(&self.function[inst]) else {
            return String::new();
        };
        let other_file =
            place.file.filter(|&file| Some(file) != self.module.source_file_of(self.function));
        let of =
            other_file.map(|file| format!(" of `{}`", file.rsplit('/').next().unwrap_or(file)));
        format!(" at line {}{}", place.line, of.unwrap_or_default())
    }
}
