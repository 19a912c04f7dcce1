//! Makes expressions, in canonical form.
//!
//! Operands are sorted, with their constants folded into the first. Then each operation tries its
//! simplifications in turn; the first that applies starts again with what it has made.

mod casts;
mod extremes;
mod products;
mod quotients;
mod sums;

use super::expr::Operands;
use super::{Evolution, Expr, Kind, Wrap};
use crate::LoopId;

impl Evolution<'_> {
    pub fn plus(&mut self, a: Expr, b: Expr) -> Expr {
        self.sum(&[a, b], Wrap::ANY)
    }

    pub fn times(&mut self, a: Expr, b: Expr) -> Expr {
        self.product(&[a, b], Wrap::ANY)
    }

    /// `None` for pointers that are not offsets from one base.
    pub fn minus(&mut self, a: Expr, b: Expr) -> Option<Expr> {
        if !self.is_pointer(b) {
            return Some(self.difference(a, b, Wrap::ANY));
        }
        let base = self.base_of(b).filter(|&base| self.base_of(a) == Some(base))?;
        let [a, b] = [a, b].map(|pointer| self.offset_from(base, pointer));
        Some(self.difference(a, b, Wrap::ANY))
    }

    fn offset_from(&mut self, base: Expr, pointer: Expr) -> Expr {
        if pointer == base {
            return self.constant_like(base, 0);
        }
        let operands = self.map_operands(pointer, |this, operand| {
            if this.is_pointer(operand) { this.offset_from(base, operand) } else { operand }
        });
        self.rebuild(pointer, &operands, Wrap::ANY)
    }

    /// `b` is no pointer. `wrap` is that of the subtraction.
    pub(super) fn difference(&mut self, a: Expr, b: Expr, wrap: Wrap) -> Expr {
        if a == b {
            return self.constant_like(a, 0);
        }
        let can_negate = self.range(b).signed.min > -(1 << (self.bits(b) - 1));
        let minus_one = self.constant_like(b, -1);
        let negated = self.product(&[minus_one, b], Wrap::NSW.when(can_negate));
        let is_exact = wrap.contains(Wrap::NSW) && (can_negate || self.is_non_negative(a));
        self.sum(&[a, negated], Wrap::NSW.when(is_exact))
    }

    pub fn negated(&mut self, expr: Expr) -> Expr {
        self.scaled(expr, -1)
    }

    pub(super) fn scaled(&mut self, expr: Expr, factor: i64) -> Expr {
        let factor = self.constant_like(expr, factor);
        self.times(factor, expr)
    }

    pub(super) fn offset(&mut self, expr: Expr, by: i64) -> Expr {
        let by = self.constant_like(expr, by);
        self.plus(by, expr)
    }

    /// `start` is invariant in the loop, and so is `step` unless it is a recurrence of it.
    pub fn recurrence(&mut self, id: LoopId, start: Expr, step: Expr, wrap: Wrap) -> Expr {
        if self.as_constant(step) == Some(0) {
            return start;
        }
        let kind = Kind::Recurrence(id);
        let wrap = self.strengthened(kind, &[start, step], wrap);
        let expr = self.intern(kind, self.bits(start), &[start, step]);
        self.promise(expr, wrap);
        expr
    }

    /// Sorted, with all constants combined into one, which is left out if it is `neutral`.
    fn arranged(
        &mut self,
        operands: &[Expr],
        neutral: i64,
        combine: impl Fn(i64, i64) -> i64,
    ) -> Operands {
        let constants = operands.iter().filter_map(|&operand| self.as_constant(operand));
        let constant = self.constant_like(operands[0], constants.fold(neutral, combine));
        let mut others: Operands =
            operands.iter().copied().filter(|&it| self.as_constant(it).is_none()).collect();
        others.sort_by(|&a, &b| self.order(a, b));
        if others.is_empty() || constant != self.constant_like(constant, neutral) {
            others.insert(0, constant);
        }
        others
    }

    /// With the operands of each operand of this kind in its place, if there is one.
    fn flattened(&self, operands: &[Expr], kind: Kind) -> Option<Operands> {
        let flat: Operands = operands.iter().flat_map(|&it| self.spread(it, kind)).collect();
        (flat.len() > operands.len()).then_some(flat)
    }

    /// Adds the flags that follow from the ranges of the operands.
    fn strengthened(&mut self, kind: Kind, operands: &[Expr], mut wrap: Wrap) -> Wrap {
        if wrap.contains(Wrap::NSW) && operands.iter().all(|&it| self.is_non_negative(it)) {
            wrap |= Wrap::NUW;
        }
        let &[first, second] = operands else { return wrap };
        if let Kind::Recurrence(_) = kind {
            let rises_from_zero = wrap.contains(Wrap::NW)
                && self.as_constant(first) == Some(0)
                && self.is_non_negative(second);
            return wrap | Wrap::NUW.when(rises_from_zero);
        }
        if self.as_constant(first).is_some() {
            for signed in [false, true] {
                let fits = self.unwrapped(kind, operands, signed).fits(self.bits(first), signed);
                wrap |= Wrap::of_sign(signed).when(fits);
            }
        }
        let rounds_down = |quotient, factor| {
            self.as_kind(quotient, Kind::Quotient).is_some_and(|[_, divisor]| divisor == factor)
        };
        let is_rounding = rounds_down(first, second) || rounds_down(second, first);
        wrap | Wrap::NUW.when(kind == Kind::Product && is_rounding)
    }
}

/// All but the operands at these positions.
fn without(operands: &[Expr], positions: &[usize]) -> Operands {
    let kept = operands.iter().enumerate().filter(|(index, _)| !positions.contains(index));
    kept.map(|(_, &operand)| operand).collect()
}

/// With `new` in place of the operands at these positions.
fn replacing(operands: &[Expr], positions: &[usize], new: Expr) -> Operands {
    let mut all = without(operands, positions);
    all.push(new);
    all
}
