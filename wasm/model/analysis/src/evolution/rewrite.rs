//! Expressions with some parts replaced.

use super::{Evolution, Expr, Kind, Wrap};
use crate::LoopId;

impl Evolution<'_> {
    /// Replaces the outermost parts that `replace` answers for. What is rebuilt around them loses
    /// its wrap flags.
    pub(super) fn rewrite(
        &mut self,
        expr: Expr,
        replace: &mut dyn FnMut(&mut Self, Expr) -> Option<Expr>,
    ) -> Expr {
        if !self.spend(1) || self.is_too_large(expr) {
            return expr;
        }
        if let Some(new) = replace(self, expr) {
            return new;
        }
        let operands = self.map_operands(expr, |this, operand| this.rewrite(operand, replace));
        self.rebuild(expr, &operands, Wrap::ANY)
    }

    /// The same operation on other operands.
    pub(super) fn rebuild(&mut self, expr: Expr, operands: &[Expr], wrap: Wrap) -> Expr {
        let bits = self.bits(expr);
        match self.kind(expr) {
            _ if self.operands(expr) == operands => expr,
            Kind::Constant(_) | Kind::Opaque(_) => expr,
            Kind::Truncate => self.resize(operands[0], bits, false),
            Kind::ZeroExtend => self.resize(operands[0], bits, false),
            Kind::SignExtend => self.resize(operands[0], bits, true),
            Kind::Address => self.address(operands[0]),
            Kind::Sum => self.sum(operands, wrap),
            Kind::Product => self.product(operands, wrap),
            Kind::Quotient => self.quotient(operands[0], operands[1]),
            Kind::Recurrence(id) => self.recurrence(id, operands[0], operands[1], wrap),
            Kind::Extreme(extreme) => self.extreme(extreme, operands),
        }
    }

    /// As seen from inside loop `id`: the recurrences of loops that have ended by then have their
    /// last values, where those are known.
    pub(super) fn seen_from(&mut self, expr: Expr, id: LoopId) -> Expr {
        self.rewrite(expr, &mut |this, part| {
            let Kind::Recurrence(own) = this.kind(part) else { return None };
            if this.loops.contains(own, this.loops.header(id)) {
                let operands = this.map_operands(part, |this, it| this.seen_from(it, id));
                return Some(this.rebuild(part, &operands, this.wrap(part) & Wrap::NW));
            }
            let last = this.last_value(part, own);
            Some(
                last.and_then(|it| this.attempt(|this| Some(this.seen_from(it, id))))
                    .unwrap_or(part),
            )
        })
    }

    /// What an affine recurrence is in the last round of its loop.
    fn last_value(&mut self, expr: Expr, id: LoopId) -> Option<Expr> {
        let (start, step) = self.as_affine(expr, id)?;
        let rounds = self.trip_count(id).backedges.ok()?;
        let rounds = self.resize(rounds, self.bits(expr), false);
        let distance = self.times(step, rounds);
        Some(self.plus(start, distance))
    }
}
