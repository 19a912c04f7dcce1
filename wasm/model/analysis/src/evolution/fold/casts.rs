//! Changes of width. They move inwards, past every operation that gives the same either way.

use passlens_ir::IntPredicate;

use crate::evolution::prove::Comparison;
use crate::evolution::{Evolution, Expr, Interval, Kind, Wrap};
use crate::known_bits::mask;

impl Evolution<'_> {
    /// Truncates an integer, or extends it as `signed` says.
    pub fn resize(&mut self, expr: Expr, bits: u32, signed: bool) -> Expr {
        let from = self.bits(expr);
        if let Some(value) = self.as_constant(expr) {
            return self.constant(bits, if signed { value } else { value & mask(from) as i64 });
        }
        if bits == from {
            return expr;
        }
        let extension = if signed { Kind::SignExtend } else { Kind::ZeroExtend };
        let kind = if bits < from { Kind::Truncate } else { extension };
        self.make((kind, bits, &[expr]), Wrap::ANY, |this| match kind {
            Kind::Truncate => this.truncate_inside(expr, bits),
            _ => this.extend_inside(expr, bits, signed).or_else(|| {
                (signed && this.is_non_negative(expr)).then(|| this.resize(expr, bits, false))
            }),
        })
    }

    /// With all bits above the lowest `count` cleared.
    pub(in crate::evolution) fn low_bits(&mut self, expr: Expr, count: u32) -> Expr {
        let narrow = self.resize(expr, count, false);
        self.resize(narrow, self.bits(expr), false)
    }

    /// A pointer as an integer of its own width. An integer stays as it is.
    pub fn address(&mut self, expr: Expr) -> Expr {
        match self.kind(expr) {
            _ if !self.is_pointer(expr) => expr,
            Kind::Opaque(value) if self.module.as_number(value) == Some(0) => {
                self.constant_like(expr, 0)
            }
            Kind::Opaque(_) => self.intern(Kind::Address, self.bits(expr), &[expr]),
            _ => {
                let operands = self.map_operands(expr, Self::address);
                self.rebuild(expr, &operands, self.wrap(expr))
            }
        }
    }

    fn truncate_inside(&mut self, expr: Expr, bits: u32) -> Option<Expr> {
        let kind = self.kind(expr);
        if is_cast(kind) {
            return Some(self.resize(self.operands(expr)[0], bits, kind == Kind::SignExtend));
        }
        if matches!(kind, Kind::Sum | Kind::Product | Kind::Recurrence(_)) {
            let mut new_casts = 0;
            let operands = self.map_operands(expr, |this, operand| {
                let narrow = this.resize(operand, bits, false);
                new_casts +=
                    u32::from(this.kind(narrow) == Kind::Truncate && !is_cast(this.kind(operand)));
                narrow
            });
            if new_casts < 2 || matches!(kind, Kind::Recurrence(_)) {
                return Some(self.rebuild(expr, &operands, Wrap::ANY));
            }
        }
        (self.trailing_zeros(expr) >= bits).then(|| self.constant(bits, 0))
    }

    fn extend_inside(&mut self, expr: Expr, bits: u32, signed: bool) -> Option<Expr> {
        let (kind, exact) = (self.kind(expr), Wrap::of_sign(signed));
        let commutes = match kind {
            Kind::ZeroExtend => return Some(self.resize(self.operands(expr)[0], bits, false)),
            Kind::SignExtend if signed => {
                return Some(self.resize(self.operands(expr)[0], bits, true));
            }
            Kind::Truncate => {
                let whole = self.operands(expr)[0];
                let lost_nothing = self.interval(whole, signed).fits(self.bits(expr), signed);
                return lost_nothing.then(|| self.resize(whole, bits, signed));
            }
            Kind::Recurrence(_) => self.never_overflows(expr, signed),
            Kind::Sum => self.wrap(expr).contains(exact),
            Kind::Product => !signed && self.wrap(expr).contains(exact),
            Kind::Quotient => !signed,
            Kind::Extreme(extreme) => extreme.is_signed() == signed,
            _ => false,
        };
        if commutes {
            let operands = self.map_operands(expr, |this, it| this.resize(it, bits, signed));
            let is_recurrence = matches!(kind, Kind::Recurrence(_));
            let kept = if is_recurrence && !signed { self.wrap(expr) } else { exact };
            return Some(self.rebuild(expr, &operands, kept));
        }
        let unsigned_only = |this: &mut Self| {
            this.extend_falling_recurrence(expr, bits)
                .or_else(|| this.extend_remainder(expr, bits))
                .or_else(|| this.extend_shifted_truncation(expr, bits))
        };
        let found = if signed { None } else { unsigned_only(self) };
        found.or_else(|| self.extend_low_constant_apart(expr, bits, signed))
    }

    /// Whether an affine recurrence is proved not to overflow. That is then recorded.
    pub(in crate::evolution) fn never_overflows(&mut self, expr: Expr, signed: bool) -> bool {
        let Kind::Recurrence(id) = self.kind(expr) else { return false };
        let Some((_, step)) = self.as_affine(expr, id) else { return false };
        let (bits, exact) = (self.bits(expr), Wrap::of_sign(signed));
        let is_proved = self.wrap(expr).contains(exact)
            || self.swept(expr, id, signed, signed).is_some_and(|all| all.fits(bits, signed))
            || self.has_room_for_step(expr, step, signed);
        self.promise(expr, exact.when(is_proved));
        is_proved
    }

    /// Whether the loop goes round again only while one more step, read as signed, cannot overflow.
    fn has_room_for_step(&mut self, expr: Expr, step: Expr, signed: bool) -> bool {
        let Kind::Recurrence(id) = self.kind(expr) else { return false };
        let (full, step) = (Interval::full(self.bits(expr), signed), self.range(step).signed);
        let (predicate, limit) = match (signed, step.min > 0, step.max < 0) {
            (false, true, _) => (IntPredicate::Ule, full.max - step.max),
            (true, true, _) => (IntPredicate::Sle, full.max - step.max),
            (true, _, true) => (IntPredicate::Sge, full.min - step.min),
            _ => return false,
        };
        let limit = self.constant_like(expr, limit as i64);
        self.holds_on_backedge(id, Comparison::new(expr, predicate, limit))
    }

    /// `zext {a,+,-1}` is `{zext a,+,-1}` if it never falls below zero.
    fn extend_falling_recurrence(&mut self, expr: Expr, bits: u32) -> Option<Expr> {
        let Kind::Recurrence(id) = self.kind(expr) else { return None };
        let (start, step) = self.as_affine(expr, id)?;
        let fall = self.range(step).signed.min.wrapping_neg();
        let fall = self.constant_like(step, fall as i64);
        let stays =
            self.swept(expr, id, false, true).is_some_and(|it| it.fits(self.bits(expr), false))
                || self.is_negative(step)
                    && self.holds_on_backedge(id, Comparison::new(expr, IntPredicate::Uge, fall));
        stays.then(|| {
            self.promise(expr, Wrap::NW);
            let (start, step) = (self.resize(start, bits, false), self.resize(step, bits, true));
            self.recurrence(id, start, step, Wrap::NW)
        })
    }

    fn extend_remainder(&mut self, expr: Expr, bits: u32) -> Option<Expr> {
        let (dividend, divisor) = self.as_remainder(expr)?;
        let [dividend, divisor] = [dividend, divisor].map(|it| self.resize(it, bits, false));
        Some(self.remainder(dividend, divisor))
    }

    /// `zext(4 * trunc x)` is `4 * zext(trunc x)`, with a truncation that is two bits shorter.
    fn extend_shifted_truncation(&mut self, expr: Expr, bits: u32) -> Option<Expr> {
        let [factor, truncated] = self.as_kind(expr, Kind::Product)?;
        let [whole] = self.as_kind(truncated, Kind::Truncate)?;
        let shift = self.as_unsigned(factor).filter(|it| it.is_power_of_two())?.ilog2();
        let narrow = self.resize(whole, self.bits(expr) - shift, false);
        let factors = [factor, narrow].map(|it| self.resize(it, bits, false));
        Some(self.product(&factors, Wrap::NUW))
    }

    /// `zext(5 + 4 * x)` is `1 + zext(4 + 4 * x)`: the low bits cannot carry.
    fn extend_low_constant_apart(&mut self, expr: Expr, bits: u32, signed: bool) -> Option<Expr> {
        let (&constant, others) = self.operands(expr).split_first()?;
        matches!(self.kind(expr), Kind::Sum | Kind::Recurrence(_)).then_some(())?;
        let zeros = others.iter().map(|&other| self.trailing_zeros(other)).min()?;
        let low = self.as_unsigned(constant)? & mask(zeros.min(self.bits(expr) - 1));
        (low != 0).then(|| {
            let rest = self.offset(expr, (low as i64).wrapping_neg());
            let terms = [self.constant(bits, low as i64), self.resize(rest, bits, signed)];
            self.sum(&terms, Wrap::NUW | Wrap::NSW)
        })
    }
}

fn is_cast(kind: Kind) -> bool {
    matches!(kind, Kind::Truncate | Kind::ZeroExtend | Kind::SignExtend)
}
