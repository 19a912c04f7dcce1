//! The phis of a loop's header, which become recurrences.
//!
//! The value that comes round the loop is first read as a draft, in which the phi is an opaque
//! name. If that is the name plus a step, the phi is a recurrence, and the draft is thrown away.

use passlens_ir::{BinaryOp, BlockId, InstId, Op, Value};

use crate::LoopId;
use crate::evolution::{Evolution, Expr, Kind, Wrap};

/// Phis whose steps depend on each other.
const MOST_OPEN_DRAFTS: u32 = 12;

#[derive(Clone, Copy)]
pub(super) struct HeaderPhi {
    phi: InstId,
    id: LoopId,
    pub start: Value,
    next: Value,
}

/// What has been worked out while some phi stood for itself.
#[derive(Default)]
pub(in crate::evolution) struct Drafts {
    open: u32,
    values: Vec<Value>,
    loops: Vec<LoopId>,
    blocks: Vec<BlockId>,
}

impl Drafts {
    pub(super) fn note_value(&mut self, value: Value) {
        self.values.extend((self.open > 0).then_some(value));
    }

    pub(in crate::evolution) fn note_facts(&mut self, block: BlockId) {
        self.blocks.extend((self.open > 0).then_some(block));
    }

    pub(in crate::evolution) fn note_loop(&mut self, id: LoopId) {
        self.loops.extend((self.open > 0).then_some(id));
    }
}

impl Evolution<'_> {
    /// A phi with one value from outside its loop, and one from inside.
    pub(super) fn as_header_phi(&self, phi: InstId) -> Option<HeaderPhi> {
        let Op::Phi(incoming) = &self.function[phi].op else { return None };
        let id = self.loops.headed_by(self.function.block_of(phi)?)?;
        let only_value = |inside: bool| {
            let mut all = incoming.iter().filter(|it| self.loops.contains(id, it.1) == inside);
            all.next().map(|it| it.0).filter(|&first| all.all(|other| other.0 == first))
        };
        let (start, next) = (only_value(false)?, only_value(true)?);
        let is_earlier = start.as_inst().is_none_or(|it| self.positions[it] < self.positions[phi]);
        is_earlier.then_some(HeaderPhi { phi, id, start, next })
    }

    pub(super) fn read_header_phi(&mut self, header: HeaderPhi, bits: u32) -> Option<Expr> {
        let HeaderPhi { phi, id, start, next } = header;
        let start = self.of(start).filter(|&start| self.is_invariant(start, id))?;
        if next == phi.into() || next == header.start {
            return Some(start);
        }
        let step = match self.plain_step(header) {
            Some(step) => self.of(step)?,
            None => {
                let name = self.leaf(phi.into(), bits);
                let next = self.draft(header, name)?;
                match self.step_between(name, next, id) {
                    Some(step) => step,
                    None => return self.one_round_earlier(next, start, id),
                }
            }
        };
        self.is_step_of(step, id).then_some(())?;
        let wrap = self.wrap_of_step(header, step);
        let recurrence = self.recurrence(id, start, step, wrap);
        if self.is_too_large(recurrence) {
            return None;
        }
        // The loop's count, which is asked for next, will need the phi.
        self.record(phi.into(), recurrence);
        self.promise_by_ranges(recurrence, id);
        if !wrap.is_empty()
            && self.is_invariant(step, id)
            && self.is_never_poison(next.as_inst()?, id)
        {
            let second = self.plus(start, step);
            self.recurrence(id, second, step, wrap);
        }
        Some(recurrence)
    }

    /// The `x` of `next = add phi, x`, if it comes from outside the loop.
    fn plain_step(&self, HeaderPhi { phi, id, next, .. }: HeaderPhi) -> Option<Value> {
        let &Op::Binary { op: BinaryOp::Add, lhs, rhs } = self.function.op_of(next)? else {
            return None;
        };
        let (_, step) = [(lhs, rhs), (rhs, lhs)].into_iter().find(|it| it.0 == phi.into())?;
        let is_earlier = step.as_inst().is_none_or(|it| self.positions[it] < self.positions[phi]);
        (is_earlier && !self.is_defined_in(step, id)).then_some(step)
    }

    /// The value that comes round the loop, with `name` for the phi.
    fn draft(&mut self, HeaderPhi { phi, id, next, .. }: HeaderPhi, name: Expr) -> Option<Expr> {
        if self.drafts.open == MOST_OPEN_DRAFTS {
            self.has_met_limit = true;
            return None;
        }
        let marks = (self.drafts.values.len(), self.drafts.loops.len(), self.drafts.blocks.len());
        self.drafts.open += 1;
        self.values.insert(phi.into(), name);
        let next = self.of(next);
        self.values.remove(&phi.into());
        self.drafts.open -= 1;
        // What names nothing in the loop owes nothing to the draft. Nor does anything if the phi
        // is going to stay opaque, but an enclosing draft may yet drop it.
        let stays_opaque = next.is_none_or(|next| {
            !self.spread(next, Kind::Sum).contains(&name) && self.names_value_of(next, id)
        });
        for value in self.drafts.values.split_off(marks.0) {
            match self.values.get(&value) {
                Some(&expr) if !stays_opaque && self.names_value_of(expr, id) => {
                    self.values.remove(&value);
                }
                _ => self.drafts.note_value(value),
            }
        }
        for counted in self.drafts.loops.split_off(marks.1) {
            self.counts.remove(&counted);
        }
        for block in self.drafts.blocks.split_off(marks.2) {
            self.facts.remove(&block);
        }
        next
    }

    fn names_value_of(&self, expr: Expr, id: LoopId) -> bool {
        self.any_part(expr, &mut |part| {
            matches!(self.kind(part), Kind::Opaque(value) if self.is_defined_in(value, id))
        })
    }

    fn step_between(&mut self, name: Expr, next: Expr, id: LoopId) -> Option<Expr> {
        let mut terms = self.spread(next, Kind::Sum);
        let position = terms.iter().position(|&term| term == name)?;
        terms[position] = self.constant_like(name, 0);
        Some(self.sum(&terms, Wrap::ANY)).filter(|&step| self.is_step_of(step, id))
    }

    pub(in crate::evolution) fn is_step_of(&self, step: Expr, id: LoopId) -> bool {
        self.kind(step) == Kind::Recurrence(id) || self.is_invariant(step, id)
    }

    /// A phi that follows other recurrences, one round behind, and starts where they would have.
    fn one_round_earlier(&mut self, next: Expr, start: Expr, id: LoopId) -> Option<Expr> {
        let is_unfit = |part| {
            self.as_recurrence(part).is_some()
                && self.as_affine(part, id).is_none()
                && !self.is_invariant(part, id)
        };
        (!self.names_value_of(next, id) && !self.any_part(next, &mut |part| is_unfit(part)))
            .then_some(())?;
        let earlier =
            self.rewrite(next, &mut |this, part| this.minus(part, this.as_affine(part, id)?.1));
        let first = self.rewrite(earlier, &mut |this, part| Some(this.as_affine(part, id)?.0));
        (first == start).then_some(earlier)
    }

    /// As LLVM does, this takes the step's flags for the phi's own: after an overflow it is poison.
    fn wrap_of_step(&mut self, HeaderPhi { phi, next, .. }: HeaderPhi, step: Expr) -> Wrap {
        let Some(next) = next.as_inst() else { return Wrap::ANY };
        let written = self.written_wrap(next);
        match self.function[next].op {
            Op::Binary { op: BinaryOp::Add | BinaryOp::Or, lhs, rhs } => {
                written.when([lhs, rhs].contains(&phi.into()))
            }
            Op::Gep { base, .. } if base == phi.into() && !written.is_empty() => {
                let rises = written.contains(Wrap::NUW) || self.is_non_negative(step);
                Wrap::NW | Wrap::NUW.when(rises)
            }
            _ => Wrap::ANY,
        }
    }

    fn promise_by_ranges(&mut self, recurrence: Expr, id: LoopId) {
        let lacks_a_flag = !self.wrap(recurrence).is_all();
        let Some((_, step)) = self.as_affine(recurrence, id).filter(|_| lacks_a_flag) else {
            return;
        };
        let (bits, most) = (self.bits(step), self.trip_count(id).most_backedges);
        let stride = self.range(step).signed;
        let longest = stride.min.abs().max(stride.max);
        let is_short =
            most.is_some_and(|most| longest.saturating_mul(most.into()) >> (bits - 1) == 0);
        let mut wrap = Wrap::NW.when(is_short);
        for signed in [false, true] {
            let fits = self.unwrapped(Kind::Sum, &[recurrence, step], signed).fits(bits, signed);
            wrap |= Wrap::of_sign(signed).when(fits);
        }
        self.promise(recurrence, wrap);
    }
}
