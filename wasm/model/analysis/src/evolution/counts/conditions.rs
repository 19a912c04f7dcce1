//! Brings an exit's condition into the form "while a recurrence compares so with a bound".

use passlens_ir::{BinaryOp, IntPredicate, Op, Value};

use super::{TOO_LARGE, TripCount};
use crate::LoopId;
use crate::evolution::prove::Comparison;
use crate::evolution::{Evolution, Expr, Interval, Kind, Wrap};

pub(super) const NO_COUNTER: &str = "the exit tests no value that moves by a fixed step";
const NEVER_TAKEN: &str = "an exit is never taken";

/// The loop, and what may be assumed of the comparison that keeps it going.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub id: LoopId,
    /// Nothing else can end the loop.
    pub is_only: bool,
    /// Besides, the loop may be assumed to end.
    pub must_be_taken: bool,
}

impl Evolution<'_> {
    /// For a loop that goes on while `condition` is `stays`.
    pub(super) fn count_while(
        &mut self,
        id: LoopId,
        condition: Value,
        stays: bool,
        is_alone: bool,
    ) -> TripCount {
        let count = self.attempt(|this| {
            if let Some((is_and, parts)) = this.as_junction(condition) {
                let either_ends = is_and == stays;
                let [a, b] =
                    parts.map(|it| this.count_while(id, it, stays, is_alone && !either_ends));
                return Some(match either_ends {
                    true => this.earlier_of(a, b),
                    false if a.backedges.is_ok() && a.backedges == b.backedges => a,
                    false => TripCount::unknown("the exit needs two conditions at once"),
                });
            }
            if let Some(&Op::Binary { op: BinaryOp::Xor, lhs, rhs }) =
                this.function.op_of(condition)
                && this.module.as_number(rhs) == Some(1)
            {
                return Some(this.count_while(id, lhs, !stays, is_alone));
            }
            Some(match (this.module.as_number(condition), this.as_comparison(condition, stays)) {
                (Some(constant), _) if constant == stays.into() => TripCount::unknown(NEVER_TAKEN),
                (Some(_), _) => this.at_once(1),
                (_, Some(comparison)) => {
                    let conduct = this.conduct(id);
                    let is_only = is_alone && conduct.only_way_out.is_some();
                    let exit = Exit { id, is_only, must_be_taken: is_only && conduct.must_end };
                    this.count_comparison(exit, comparison)
                }
                _ => TripCount::unknown(
                    "the exit's condition is no comparison of integers or pointers",
                ),
            })
        });
        count.unwrap_or(TripCount::unknown(TOO_LARGE)).blaming(condition.as_inst())
    }

    fn at_once(&mut self, bits: u32) -> TripCount {
        let zero = self.constant(bits, 0);
        self.counted(zero, None)
    }

    fn count_comparison(&mut self, exit: Exit, comparison: Comparison) -> TripCount {
        let [lhs, rhs] = [comparison.lhs, comparison.rhs].map(|side| self.seen_from(side, exit.id));
        let mut comparison = Comparison { lhs, rhs, ..comparison };
        if self.is_invariant(lhs, exit.id) {
            comparison = comparison.swapped();
        }
        if self.as_constant(lhs).and(self.as_constant(rhs)).is_some() {
            let goes_on = self.is_evident(comparison);
            return if goes_on {
                TripCount::unknown(NEVER_TAKEN)
            } else {
                self.at_once(self.bits(lhs))
            };
        }
        if let Some(rounds) = self.count_among_constants(exit.id, comparison) {
            return self.counted(rounds, None);
        }
        let Some(comparison) = self.made_strict(exit, comparison) else {
            return TripCount::unknown("the bound may be the last number, which no counter passes");
        };
        self.assume_no_full_circle(exit, comparison);
        if comparison.is_order() {
            return self.count_to_bound(exit, comparison);
        }
        let [lhs, rhs] = [comparison.lhs, comparison.rhs].map(|side| self.address(side));
        let distance = self.difference(lhs, rhs, Wrap::ANY);
        match comparison.predicate {
            IntPredicate::Ne => self.count_to_zero(exit, distance),
            _ => self.count_while_zero(exit.id, distance),
        }
    }

    /// `i <= n` is `i < n + 1`, and `i > 0` is `i != 0`.
    fn made_strict(&mut self, exit: Exit, comparison: Comparison) -> Option<Comparison> {
        let Comparison { mut lhs, predicate, mut rhs } = comparison;
        if !comparison.is_order() {
            return Some(comparison);
        }
        let (signed, descends) = (predicate.is_signed(), comparison.is_descending());
        let full = Interval::full(self.bits(lhs), signed);
        let (near, far, outwards) =
            if descends { (full.max, full.min, -1) } else { (full.min, full.max, 1) };
        if !comparison.is_strict() {
            let is_fixed = self.is_invariant(rhs, exit.id);
            if !self.interval(rhs, signed).contains(far) || exit.must_be_taken && is_fixed {
                rhs = self.offset(rhs, outwards);
            } else if !self.interval(lhs, signed).contains(near) {
                lhs = self.offset(lhs, -outwards);
            } else {
                return None;
            }
        }
        Some(match descends {
            _ if self.interval(rhs, signed) == Interval::only(far) => {
                Comparison::new(lhs, IntPredicate::Ne, rhs)
            }
            true => Comparison::less(rhs, lhs, signed, true).swapped(),
            false => Comparison::less(lhs, rhs, signed, true),
        })
    }

    /// A counter whose step is a power of two would only repeat its values after a full circle. So
    /// in a loop that must end, it does not get that far.
    fn assume_no_full_circle(&mut self, exit: Exit, comparison: Comparison) {
        let counter = self.without_extension(comparison.lhs);
        if exit.must_be_taken
            && self.is_invariant(comparison.rhs, exit.id)
            && let Some((start, stride)) = self.as_affine(counter, exit.id)
            && let Some(step) =
                self.as_constant(stride).filter(|it| it.unsigned_abs().is_power_of_two())
        {
            // After an overflow it would meet only values that are below an upper bound.
            let rises_to_bound = comparison.is_order() && !comparison.is_descending() && step > 0;
            let exact = Wrap::of_sign(comparison.predicate.is_signed());
            let wrap = Wrap::NW | exact.when(rises_to_bound && counter == comparison.lhs);
            self.recurrence(exit.id, start, stride, wrap);
        }
    }

    pub(super) fn without_extension(&self, expr: Expr) -> Expr {
        match self.kind(expr) {
            Kind::ZeroExtend | Kind::SignExtend => self.without_extension(self.operands(expr)[0]),
            _ => expr,
        }
    }
}
