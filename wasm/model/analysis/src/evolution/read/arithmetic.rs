//! Binary operators. Shifts and masks are arithmetic where their second operand is a literal.

use passlens_ir::{BinaryOp, Flags, InstId, Op, Value};

use crate::KnownBits;
use crate::evolution::{Evolution, Expr, Extreme, Kind, Wrap};
use crate::known_bits::mask;

impl Evolution<'_> {
    pub(super) fn read_binary(
        &mut self,
        op: BinaryOp,
        lhs: Value,
        rhs: Value,
        id: Option<InstId>,
    ) -> Option<Expr> {
        // LLVM reads a chain of additions as one sum, and so never reuses its links.
        let is_link = matches!(
            self.function.op_of(lhs),
            Some(Op::Binary { op: BinaryOp::Add | BinaryOp::Sub, .. })
        );
        let a = if is_link && op == BinaryOp::Add { self.of_unlisted(lhs)? } else { self.of(lhs)? };
        let b = self.of(rhs)?;
        let bits = self.bits(a);
        let wrap = id.map_or(Wrap::ANY, |id| self.trusted_wrap(id));
        let is_disjoint = id.is_some_and(|id| self.function[id].flags.contains(Flags::DISJOINT));
        // As in LLVM, a constant that comes through a `bitcast` is no literal. `consthoist` relies
        // on that to keep it in a register.
        let literal = self.module.as_number(rhs).map(|number| number as u64);
        let shift = literal.filter(|&amount| amount < bits.into()).map(|amount| amount as u32);
        Some(match op {
            BinaryOp::Add => self.sum(&[a, b], wrap),
            BinaryOp::Or if is_disjoint => self.sum(&[a, b], wrap),
            BinaryOp::Sub => self.difference(a, b, wrap),
            BinaryOp::Mul => self.product(&[a, b], wrap),
            BinaryOp::UDiv => self.quotient(a, b),
            BinaryOp::URem => self.remainder(a, b),
            BinaryOp::SDiv | BinaryOp::SRem => {
                (self.is_non_negative(a) && self.is_non_negative(b)).then_some(())?;
                if op == BinaryOp::SDiv { self.quotient(a, b) } else { self.remainder(a, b) }
            }
            BinaryOp::Shl => {
                let factor = self.constant(bits, 1 << shift?);
                let reaches_sign = shift? == bits - 1 && !wrap.contains(Wrap::NUW);
                self.product(&[a, factor], wrap - Wrap::NSW.when(reaches_sign))
            }
            BinaryOp::LShr => {
                let divisor = self.constant(bits, 1 << shift?);
                self.quotient(a, divisor)
            }
            BinaryOp::AShr => self.read_sign_extension(lhs, shift?)?,
            BinaryOp::And if bits == 1 => self.extreme(Extreme::UMin, &[a, b]),
            BinaryOp::Or if bits == 1 => self.extreme(Extreme::UMax, &[a, b]),
            BinaryOp::And => self.read_mask(lhs, literal?)?,
            BinaryOp::Xor if literal? == mask(bits) => self.complement(a),
            BinaryOp::Xor if bits == 1 || literal? == 1 << (bits - 1) => self.plus(a, b),
            BinaryOp::Xor => self.read_flipped_field(a, literal?)?,
            _ => return None,
        })
    }

    pub(in crate::evolution) fn complement(&mut self, expr: Expr) -> Expr {
        let ones = self.constant_like(expr, -1);
        self.difference(ones, expr, Wrap::ANY)
    }

    /// `x & 0b0111_1100` is `4 * zext(trunc(x / 4))`. Gaps in the mask must be zero in `x` anyway.
    fn read_mask(&mut self, value: Value, kept: u64) -> Option<Expr> {
        let expr = self.of(value)?;
        if kept == 0 {
            return Some(self.constant_like(expr, 0));
        }
        let (low, high) = (kept.trailing_zeros(), 64 - kept.leading_zeros());
        let gaps = mask(high) & !mask(low) & !kept;
        if gaps != 0 && gaps & !KnownBits::of(self.module, self.function, value)?.zeros != 0 {
            return None;
        }
        // The bits that a smaller factor leaves at the top are cut off below.
        let mut factors = self.spread(expr, Kind::Product);
        let mut shared = 0;
        if let Some(factor) = self.as_unsigned(factors[0]).filter(|_| factors.len() > 1) {
            shared = factor.trailing_zeros().min(low);
            factors[0] = self.constant_like(expr, (factor >> shared) as i64);
        }
        let dividend = self.product(&factors, self.wrap(expr) & Wrap::NUW);
        let divisor = self.constant_like(expr, 1 << (low - shared));
        let shifted = self.quotient(dividend, divisor);
        let field = self.low_bits(shifted, high - low);
        Some(self.scaled(field, 1 << low))
    }

    /// `zext(x) ^ 0xff`, for a byte `x`, is `zext(~x)`.
    fn read_flipped_field(&mut self, expr: Expr, flipped: u64) -> Option<Expr> {
        let [field] = self.as_kind(expr, Kind::ZeroExtend)?;
        (flipped == mask(self.bits(field))).then(|| {
            let field = self.complement(field);
            self.resize(field, self.bits(expr), false)
        })
    }

    /// `(x << 16) >> 16` is `sext(trunc x)`. The left shift may be the longer one.
    fn read_sign_extension(&mut self, value: Value, amount: u32) -> Option<Expr> {
        let &Op::Binary { op: BinaryOp::Shl, lhs, rhs } = self.function.op_of(value)? else {
            return None;
        };
        let (whole, left) = (self.of(lhs)?, self.module.as_number(rhs)?);
        let bits = self.bits(whole);
        (u128::from(amount)..bits.into()).contains(&left).then(|| {
            let narrow = self.resize(whole, bits - amount, false);
            let narrow = self.scaled(narrow, 1 << (left as u32 - amount));
            self.resize(narrow, bits, true)
        })
    }
}
