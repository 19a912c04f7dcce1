//! Unsigned division, which moves into its dividend only where nothing wraps or is rounded.

use super::{replacing, without};
use crate::evolution::expr::Operands;
use crate::evolution::{Evolution, Expr, Kind, Wrap};
use crate::known_bits::mask;

impl Evolution<'_> {
    pub fn quotient(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        let known = self.as_unsigned(divisor).filter(|&divisor| divisor != 0);
        match (self.as_unsigned(dividend), known) {
            (Some(0), _) | (_, Some(1)) => return dividend,
            (Some(a), Some(b)) => return self.constant_like(dividend, (a / b) as i64),
            _ => {}
        }
        let shape = (Kind::Quotient, self.bits(dividend), &[dividend, divisor][..]);
        self.make(shape, Wrap::ANY, |this| {
            let by_constant = known.and_then(|known| match this.kind(dividend) {
                Kind::Recurrence(_) => this.divide_recurrence(dividend, divisor, known),
                Kind::Product => this.divide_a_factor(dividend, divisor),
                Kind::Quotient => this.divide_again(dividend, known),
                Kind::Sum => this
                    .divide_each_term(dividend, divisor)
                    .or_else(|| this.round_up_plainly(dividend, divisor, known)),
                _ => None,
            });
            by_constant.or_else(|| this.cancel_factor(dividend, divisor))
        })
    }

    pub(in crate::evolution) fn remainder(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        match self.as_unsigned(divisor) {
            Some(1) => self.constant_like(dividend, 0),
            Some(power) if power.is_power_of_two() => self.low_bits(dividend, power.ilog2()),
            _ => {
                let quotient = self.quotient(dividend, divisor);
                let whole = self.product(&[quotient, divisor], Wrap::NUW);
                self.difference(dividend, whole, Wrap::ANY)
            }
        }
    }

    /// The dividend and the divisor of what [`Self::remainder`] makes for a constant divisor.
    pub(in crate::evolution) fn as_remainder(&mut self, expr: Expr) -> Option<(Expr, Expr)> {
        if let Some([narrow]) = self.as_kind(expr, Kind::ZeroExtend) {
            let [whole] = self.as_kind(narrow, Kind::Truncate)?;
            return (self.bits(whole) <= self.bits(expr)).then(|| {
                let divisor = self.constant_like(expr, 1 << self.bits(narrow));
                (self.resize(whole, self.bits(expr), false), divisor)
            });
        }
        let terms: [Expr; 2] = self.as_kind(expr, Kind::Sum)?;
        let [_, quotient] = terms.iter().find_map(|&term| self.as_kind(term, Kind::Product))?;
        let [dividend, divisor] = self.as_kind(quotient, Kind::Quotient)?;
        (self.remainder(dividend, divisor) == expr).then_some((dividend, divisor))
    }

    /// The quotient, if multiplying it back gives the dividend.
    fn exact_quotient(&mut self, dividend: Expr, divisor: Expr) -> Option<Expr> {
        let quotient = self.quotient(dividend, divisor);
        let has_folded = self.kind(quotient) != Kind::Quotient;
        (has_folded && self.times(quotient, divisor) == dividend).then_some(quotient)
    }

    /// `{a,+,8} / 4` is `{a / 4,+,2}`, and `{5,+,2} / 4` is `{4,+,2} / 4`.
    fn divide_recurrence(&mut self, dividend: Expr, divisor: Expr, by: u64) -> Option<Expr> {
        let (id, start, step) = self.as_recurrence(dividend)?;
        let stride = self.as_unsigned(step)?;
        let is_exact = self.never_overflows(dividend, false);
        if stride.is_multiple_of(by) && is_exact {
            let operands = self.map_operands(dividend, |this, it| this.quotient(it, divisor));
            return Some(self.rebuild(dividend, &operands, Wrap::NW));
        }
        let spare = self.as_unsigned(start)? % stride;
        (spare != 0 && by.is_multiple_of(stride) && (is_exact || by.is_power_of_two())).then(|| {
            let start = self.offset(start, (spare as i64).wrapping_neg());
            let rounded = self.recurrence(id, start, step, Wrap::NW.when(is_exact));
            self.quotient(rounded, divisor)
        })
    }

    /// `(8 * x) / 4` is `2 * x`.
    fn divide_a_factor(&mut self, dividend: Expr, divisor: Expr) -> Option<Expr> {
        let factors = self.spread(dividend, Kind::Product);
        self.wrap(dividend).contains(Wrap::NUW).then_some(())?;
        (0..factors.len()).find_map(|index| {
            let quotient = self.exact_quotient(factors[index], divisor)?;
            Some(self.product(&replacing(&factors, &[index], quotient), Wrap::ANY))
        })
    }

    /// `(x / 2) / 4` is `x / 8`.
    fn divide_again(&mut self, dividend: Expr, by: u64) -> Option<Expr> {
        let [inner, first] = self.as_kind(dividend, Kind::Quotient)?;
        let both = self.as_unsigned(first)?.checked_mul(by);
        Some(match both.filter(|&both| both <= mask(self.bits(inner))) {
            Some(both) => {
                let both = self.constant_like(inner, both as i64);
                self.quotient(inner, both)
            }
            None => self.constant_like(inner, 0),
        })
    }

    /// `(4 + 8 * x) / 4` is `1 + 2 * x`.
    fn divide_each_term(&mut self, dividend: Expr, divisor: Expr) -> Option<Expr> {
        self.wrap(dividend).contains(Wrap::NUW).then_some(())?;
        let terms = self.spread(dividend, Kind::Sum).into_iter();
        let terms: Option<Operands> = terms.map(|it| self.exact_quotient(it, divisor)).collect();
        Some(self.sum(&terms?, Wrap::ANY))
    }

    /// `(6 + 2 * x) / 8` is `(7 + 2 * x) / 8`, the usual way to round up; for powers of two.
    fn round_up_plainly(&mut self, dividend: Expr, divisor: Expr, by: u64) -> Option<Expr> {
        let [constant, product] = self.as_kind(dividend, Kind::Sum)?;
        let [factor, _] = self.as_kind(product, Kind::Product)?;
        let factor = self.as_unsigned(factor).filter(|it| it.is_power_of_two() && *it < by)?;
        (by.is_power_of_two() && self.as_unsigned(constant) == Some(by - factor)).then(|| {
            let dividend = self.offset(product, by as i64 - 1);
            self.quotient(dividend, divisor)
        })
    }

    /// `(x * y) / y` is `x`.
    fn cancel_factor(&mut self, dividend: Expr, divisor: Expr) -> Option<Expr> {
        let is_exact =
            self.kind(dividend) == Kind::Product && self.wrap(dividend).contains(Wrap::NUW);
        let factors = self.spread(dividend, Kind::Product);
        let position = factors.iter().position(|&factor| is_exact && factor == divisor)?;
        Some(self.product(&without(&factors, &[position]), Wrap::ANY))
    }
}
