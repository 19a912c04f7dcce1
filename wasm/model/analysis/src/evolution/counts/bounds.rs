//! Loops that go on while a counter is below a bound, or above one.
//!
//! The count is the distance to the bound, divided by the stride and rounded up. That holds only if
//! the counter cannot overflow on its way past the bound.

use super::conditions::{Exit, NO_COUNTER};
use super::{NoCount, TripCount};
use crate::LoopId;
use crate::evolution::prove::Comparison;
use crate::evolution::{Evolution, Expr, Extreme, Interval, Kind, Wrap};

/// A counter on its way to a bound.
#[derive(Clone, Copy)]
struct Approach {
    start: Expr,
    /// Positive, whichever way the counter moves.
    stride: Expr,
    bound: Expr,
    signed: bool,
    falls: bool,
}

impl Approach {
    /// The lower and the higher of two values, of which the counter meets `first` first.
    fn sorted(self, first: Expr, second: Expr) -> (Expr, Expr) {
        if self.falls { (second, first) } else { (first, second) }
    }

    fn precedes(self, first: Expr, second: Expr, is_strict: bool) -> Comparison {
        let (low, high) = self.sorted(first, second);
        Comparison::less(low, high, self.signed, is_strict)
    }
}

impl Evolution<'_> {
    /// The comparison is strict.
    pub(super) fn count_to_bound(&mut self, exit: Exit, comparison: Comparison) -> TripCount {
        let (signed, falls) = (comparison.predicate.is_signed(), comparison.is_descending());
        let counter = self.widened_counter(exit, comparison).unwrap_or(comparison.lhs);
        let Some((start, step)) = self.as_affine(counter, exit.id) else {
            return TripCount::unknown(NO_COUNTER);
        };
        let is_exact = exit.is_only && self.wrap(counter).contains(Wrap::of_sign(signed));
        let is_fixed = self.is_invariant(comparison.rhs, exit.id);
        let mut stride = if falls { self.negated(step) } else { step };
        if !self.is_positive(stride) {
            // With any other stride the loop would end at once, or overflow, or never end.
            if falls || !is_exact || !exit.must_be_taken || !is_fixed {
                return TripCount::unknown("the counter is not known to move towards its bound");
            }
            let one = self.constant_like(stride, 1);
            stride = self.extreme(Extreme::UMax, &[stride, one]);
        }
        let approach = Approach { start, stride, bound: comparison.rhs, signed, falls };
        if !(is_exact && (signed || !falls)) && self.may_overflow(approach) {
            return TripCount::unknown("the counter may overflow before it passes its bound");
        }
        let most = self.most_rounds(approach);
        if !is_fixed {
            let why = NoCount { cause: "the bound changes in the loop", about: None };
            return TripCount { backedges: Err(why), most_backedges: Some(most as u64) };
        }
        let backedges = self.rounds(exit, approach);
        self.counted(backedges, Some(most))
    }

    /// With a constant start, step and bound, the counter may also leave by wrapping round.
    pub(super) fn count_among_constants(
        &mut self,
        id: LoopId,
        comparison: Comparison,
    ) -> Option<Expr> {
        let (start, step) = self.as_affine(comparison.lhs, id).filter(|_| comparison.is_order())?;
        self.as_constant(start).and(self.as_constant(comparison.rhs))?;
        let (signed, step) =
            (comparison.predicate.is_signed(), i128::from(self.as_constant(step)?));
        let (bits, gap) = (self.bits(start), i128::from(comparison.is_strict()));
        let [first, bound] = [start, comparison.rhs].map(|it| self.interval(it, signed).min);
        let mut allowed = Interval::full(bits, signed);
        if comparison.is_descending() {
            allowed.min = bound + gap
        } else {
            allowed.max = bound - gap
        }
        let edge = if step > 0 { allowed.max } else { allowed.min };
        let rounds = if allowed.contains(first) { (edge - first) / step + 1 } else { 0 };
        let last = self.constant(bits, (first + rounds * step) as i64);
        (!allowed.contains(self.interval(last, signed).min))
            .then(|| self.constant(bits, rounds as i64))
    }

    /// A narrow counter that is extended for the comparison, and meets its bound before it wraps.
    fn widened_counter(&mut self, exit: Exit, comparison: Comparison) -> Option<Expr> {
        let [narrow] = self.as_kind(comparison.lhs, Kind::ZeroExtend)?;
        let (start, step) = self.as_affine(narrow, exit.id)?;
        let (bound, stride) = (self.guarded(comparison.rhs, exit.id), self.range(step).unsigned);
        let last = self.range(bound).unsigned.plus(stride).plus(Interval::only(-1));
        let is_safe = exit.is_only
            && !comparison.is_descending()
            && self.is_invariant(comparison.rhs, exit.id)
            && stride.min > 0
            && last.fits(self.bits(narrow), false);
        (is_safe || self.wrap(narrow).contains(Wrap::NUW)).then(|| {
            self.promise(narrow, Wrap::NUW);
            let [start, step] = [start, step].map(|it| self.resize(it, self.bits(bound), false));
            self.recurrence(exit.id, start, step, Wrap::NUW | Wrap::NSW)
        })
    }

    fn may_overflow(&mut self, Approach { stride, bound, signed, falls, .. }: Approach) -> bool {
        let beyond = self.range(stride).unsigned.max - 1;
        let beyond = Interval::only(if falls { -beyond } else { beyond });
        !self.interval(bound, signed).plus(beyond).fits(self.bits(bound), signed)
    }

    fn most_rounds(&mut self, Approach { start, stride, bound, signed, falls }: Approach) -> i128 {
        let full = Interval::full(self.bits(start), signed);
        let (start, bound) = (self.interval(start, signed), self.interval(bound, signed));
        let stride = self.range(stride).unsigned.min.max(1);
        let distance = match falls {
            true => start.max - bound.min.max(full.min + stride - 1),
            false => bound.max.min(full.max - (stride - 1)) - start.min,
        };
        (distance.max(0) + stride - 1) / stride
    }

    fn rounds(&mut self, exit: Exit, approach: Approach) -> Expr {
        let Approach { start, stride, bound, signed, falls } = approach;
        let back = if falls { stride } else { self.negated(stride) };
        let before = self.plus(start, back);
        // In a rotated loop, the test before the loop has compared the value before the start.
        let is_rotated = self.holds_on_entry(exit.id, approach.precedes(before, start, true))
            && self.holds_on_entry(exit.id, approach.precedes(before, bound, true));
        if is_rotated {
            let distance = self.distance(approach, before, bound);
            let distance = self.offset(distance, -1);
            return self.quotient(distance, stride);
        }
        let nearly = self.offset(start, if falls { 1 } else { -1 });
        let is_ahead = self.holds_on_entry(exit.id, approach.precedes(start, bound, false))
            || self.holds_on_entry(exit.id, approach.precedes(nearly, bound, true));
        let [start, bound] = [start, bound].map(|it| self.address(it));
        let end = if is_ahead {
            bound
        } else {
            self.extreme(Extreme::new(signed, !falls), &[bound, start])
        };
        let distance = self.distance(approach, start, end);
        // The counter's last value does not overflow, and so neither does this sum.
        let has_room = self.as_unsigned(stride).is_some_and(u64::is_power_of_two)
            || !signed && !falls && start == stride;
        if has_room {
            let spare = self.offset(stride, -1);
            let raised = self.plus(distance, spare);
            return self.quotient(raised, stride);
        }
        let one = self.constant_like(distance, 1);
        let first = self.extreme(Extreme::UMin, &[distance, one]);
        let rest = self.difference(distance, first, Wrap::ANY);
        let rest = self.quotient(rest, stride);
        self.plus(first, rest)
    }

    fn distance(&mut self, approach: Approach, from: Expr, to: Expr) -> Expr {
        let (low, high) = approach.sorted(self.address(from), self.address(to));
        self.difference(high, low, Wrap::ANY)
    }
}
