//! The constants that are known to divide an expression.

use super::{Evolution, Expr, Kind, Wrap};
use crate::KnownBits;

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

impl Evolution<'_> {
    /// The greatest number that is known to divide every value, read as unsigned. 0 for zero.
    pub fn multiple(&self, expr: Expr) -> u64 {
        let multiples = || self.operands(expr).iter().map(|&operand| self.multiple(operand));
        let is_exact = self.wrap(expr).contains(Wrap::NUW);
        // Wrapping keeps only the powers of two.
        let zeros = match self.kind(expr) {
            Kind::Constant(value) => return value,
            Kind::ZeroExtend | Kind::Address | Kind::Extreme(_) => {
                return multiples().fold(0, common_divisor);
            }
            Kind::Sum | Kind::Recurrence(_) if is_exact => {
                return multiples().fold(0, common_divisor);
            }
            Kind::Product if is_exact => {
                return multiples().try_fold(1, u64::checked_mul).unwrap_or(1);
            }
            Kind::Product => multiples().map(u64::trailing_zeros).sum(),
            Kind::Truncate | Kind::SignExtend | Kind::Sum | Kind::Recurrence(_) => {
                multiples().map(u64::trailing_zeros).min().unwrap_or(0)
            }
            Kind::Quotient => 0,
            Kind::Opaque(value) => KnownBits::of(self.module, self.function, value)
                .map_or(0, KnownBits::trailing_zeros),
        };
        if zeros < self.bits(expr) { 1 << zeros } else { 0 }
    }

    pub(super) fn trailing_zeros(&self, expr: Expr) -> u32 {
        self.multiple(expr).trailing_zeros().min(self.bits(expr))
    }
}
