//! A `select`, or a phi that merges two arms of a branch, is a minimum or a maximum if it picks
//! between what it compares.

use passlens_ir::{BlockId, InstId, IntPredicate, Op, Value};

use crate::evolution::{Evolution, Expr, Extreme, Wrap};

impl Evolution<'_> {
    pub(super) fn read_merge(
        &mut self,
        phi: InstId,
        incoming: &[(Value, BlockId)],
    ) -> Option<Expr> {
        let (block, &(first, _)) = (self.function.block_of(phi)?, incoming.first()?);
        if incoming.iter().all(|&(value, _)| value == first) {
            return self.of(first);
        }
        let operation = self.function.op_of(first).filter(|op| matches!(op, Op::Binary { .. }));
        if operation.is_some() && incoming.iter().all(|it| self.function.op_of(it.0) == operation) {
            let expr = self.of(first).filter(|&expr| self.is_known_at(expr, block))?;
            return incoming.iter().all(|it| self.of(it.0) == Some(expr)).then_some(expr);
        }
        let &[(a, from_a), (b, from_b)] = incoming else { return None };
        let arms = [self.of(a)?, self.of(b)?];
        arms.iter().all(|&arm| self.is_known_at(arm, block)).then_some(())?;
        let fork = self.loops.immediate_dominator(block)?;
        let Op::CondBr { condition, if_true, if_false } =
            self.function[self.function.terminator(fork)?].op
        else {
            return None;
        };
        let leads_to = |arm: BlockId, from: BlockId| match self.loops.only_predecessor(arm) {
            Some(_) => self.loops.dominates(arm, from),
            None => arm == block && from == fork,
        };
        if leads_to(if_true, from_a) && leads_to(if_false, from_b) {
            self.read_choice(condition, a, b)
        } else if leads_to(if_true, from_b) && leads_to(if_false, from_a) {
            self.read_choice(condition, b, a)
        } else {
            None
        }
    }

    pub(super) fn read_choice(&mut self, condition: Value, yes: Value, no: Value) -> Option<Expr> {
        use IntPredicate::*;
        if let Some(constant) = self.module.as_number(condition) {
            return self.of(if constant == 1 { yes } else { no });
        }
        let &Op::ICmp { predicate, lhs, rhs } = self.function.op_of(condition)? else {
            return None;
        };
        let [a, b, yes, no] = [self.of(lhs)?, self.of(rhs)?, self.of(yes)?, self.of(no)?];
        let (bits, signed) = (self.bits(yes), predicate.is_signed());
        if self.bits(a) > bits {
            return None;
        }
        if self.is_pointer(yes) && self.is_pointer(a) {
            let picks_first = [(a, b), (b, a)].iter().position(|&it| it == (yes, no))? == 0;
            let is_max = matches!(predicate, Ugt | Uge | Sgt | Sge) == picks_first;
            let is_order = !matches!(predicate, Eq | Ne);
            return is_order.then(|| self.extreme(Extreme::new(signed, is_max), &[a, b]));
        }
        let [a, b] = [a, b].map(|side| {
            let side = self.address(side);
            self.resize(side, bits, signed)
        });
        match predicate {
            Ugt | Uge | Sgt | Sge => self.read_extreme(signed, [a, b], [yes, no]),
            Ult | Ule | Slt | Sle => self.read_extreme(signed, [b, a], [yes, no]),
            Eq => self.read_at_least_one([a, b], [yes, no]),
            Ne => self.read_at_least_one([a, b], [no, yes]),
        }
    }

    /// `a > b ? a + x : b + x` is `max(a, b) + x`; with the arms swapped, the minimum.
    fn read_extreme(&mut self, signed: bool, [a, b]: [Expr; 2], arms: [Expr; 2]) -> Option<Expr> {
        [(true, [a, b]), (false, [b, a])].into_iter().find_map(|(is_max, picked)| {
            let [x, y] = [0, 1].map(|arm| self.difference(arms[arm], picked[arm], Wrap::ANY));
            (x == y).then(|| {
                let extreme = self.extreme(Extreme::new(signed, is_max), &[a, b]);
                self.plus(extreme, x)
            })
        })
    }

    /// `a == 0 ? 1 + x : a + x` is `umax(a, 1) + x`.
    fn read_at_least_one(&mut self, [a, zero]: [Expr; 2], [yes, no]: [Expr; 2]) -> Option<Expr> {
        let x = self.difference(no, a, Wrap::ANY);
        let least = self.difference(yes, x, Wrap::ANY);
        (self.as_unsigned(zero)? == 0 && self.as_unsigned(least)? <= 1).then(|| {
            let extreme = self.extreme(Extreme::UMax, &[a, least]);
            self.plus(extreme, x)
        })
    }
}
