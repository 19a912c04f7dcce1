//! Loops that end when two values meet: `start + step * rounds == 0`, in wrapping arithmetic.

use passlens_ir::IntPredicate;

use super::TripCount;
use super::conditions::{Exit, NO_COUNTER};
use crate::LoopId;
use crate::evolution::prove::Comparison;
use crate::evolution::{Evolution, Expr, Wrap};

const MAY_MISS: &str = "the counter may step over the value that ends the loop";

/// The number that gives 1 when it is multiplied by `odd`. Each round doubles the right bits.
fn inverse(odd: u64) -> u64 {
    (0..6).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

impl Evolution<'_> {
    pub(super) fn count_to_zero(&mut self, exit: Exit, value: Expr) -> TripCount {
        if self.as_constant(value) == Some(0) {
            return self.counted(value, None);
        }
        let counter = self.without_extension(value);
        let Some((start, step)) = self.as_affine(counter, exit.id) else {
            return TripCount::unknown(NO_COUNTER);
        };
        let Some(backedges) = self.rounds_to_zero(exit, counter, start, step) else {
            return TripCount::unknown(MAY_MISS);
        };
        let guarded = self.guarded(backedges, exit.id);
        let mut most = self.range(guarded).unsigned.max;
        // A count of `n - 1`, behind a test that `n` is not zero.
        let (trips, zero) = (self.offset(backedges, 1), self.constant_like(backedges, 0));
        if self.holds_on_entry(exit.id, Comparison::new(trips, IntPredicate::Ne, zero)) {
            most = most.min(self.range(trips).unsigned.max - 1);
        }
        self.counted(backedges, Some(most))
    }

    fn rounds_to_zero(
        &mut self,
        exit: Exit,
        counter: Expr,
        start: Expr,
        step: Expr,
    ) -> Option<Expr> {
        let guarded_step =
            if self.as_constant(step).is_some() { step } else { self.guarded(step, exit.id) };
        let falls = self.is_negative(guarded_step);
        let (distance, stride) = match falls {
            true => (start, self.negated(step)),
            false => (self.negated(start), step),
        };
        if self.as_unsigned(stride) == Some(1) {
            return Some(distance);
        }
        // Were it to miss zero, it would go round and pass its start.
        let cannot_miss = exit.is_only && self.wrap(counter).contains(Wrap::NW);
        if cannot_miss && (falls || self.is_positive(guarded_step)) {
            return Some(self.quotient(distance, stride));
        }
        let step = self.as_unsigned(step)?;
        let (target, zeros) = (self.negated(start), step.trailing_zeros());
        let guarded_target = self.guarded(target, exit.id);
        if self.trailing_zeros(target).max(self.trailing_zeros(guarded_target)) < zeros {
            return None;
        }
        let factor = inverse(step >> zeros) & crate::known_bits::mask(self.bits(start) - zeros);
        let (scaled, power) =
            (self.scaled(target, factor as i64), self.constant_like(start, 1 << zeros));
        Some(self.quotient(scaled, power))
    }

    /// A loop that goes on while two values are equal.
    pub(super) fn count_while_zero(&mut self, id: LoopId, value: Expr) -> TripCount {
        let constants = self
            .as_affine(value, id)
            .and_then(|(start, step)| self.as_constant(step).and(self.as_constant(start)));
        let Some(start) = constants else { return TripCount::unknown(NO_COUNTER) };
        let backedges = self.constant_like(value, (start == 0).into());
        self.counted(backedges, None)
    }
}
