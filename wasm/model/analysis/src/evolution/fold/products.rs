//! Products: constants spread over sums, and what is invariant scales a recurrence.

use super::without;
use crate::evolution::expr::Operands;
use crate::evolution::{Evolution, Expr, Kind, Wrap};

impl Evolution<'_> {
    pub fn product(&mut self, factors: &[Expr], wrap: Wrap) -> Expr {
        let factors = self.arranged(factors, 1, i64::wrapping_mul);
        if factors.len() == 1 || self.as_constant(factors[0]) == Some(0) {
            return factors[0];
        }
        let wrap = self.strengthened(Kind::Product, &factors, wrap);
        self.make((Kind::Product, self.bits(factors[0]), &factors), wrap, |this| {
            this.scale_by_constant(&factors)
                .or_else(|| {
                    Some(this.product(&this.flattened(&factors, Kind::Product)?, Wrap::ANY))
                })
                .or_else(|| this.multiply_into_recurrence(&factors, wrap))
        })
    }

    fn scale_by_constant(&mut self, factors: &[Expr]) -> Option<Expr> {
        let &[constant, other] = factors else { return None };
        self.as_constant(constant)?;
        match self.kind(other) {
            Kind::Sum => self.distribute(constant, other),
            Kind::ZeroExtend => self.scale_inside_extension(constant, other),
            Kind::Quotient => self.cancel_division(constant, other),
            Kind::Recurrence(_) if self.as_constant(constant) == Some(-1) => {
                let can_negate = self.range(other).signed.min > -(1 << (self.bits(other) - 1));
                let wrap = self.wrap(other) & (Wrap::NW | Wrap::NSW.when(can_negate));
                let operands = self.map_operands(other, Self::negated);
                Some(self.rebuild(other, &operands, wrap))
            }
            _ => None,
        }
    }

    /// `2 * (3 + x)` is `6 + 2 * x`. As in LLVM, only where that lets something fold.
    fn distribute(&mut self, constant: Expr, sum: Expr) -> Option<Expr> {
        let is_short = self.operands(sum).len() == 2 && self.has_constant_term_or_factor(sum);
        if !is_short && self.as_constant(constant) != Some(-1) {
            return None;
        }
        let terms = self.map_operands(sum, |this, term| this.times(constant, term));
        let has_folded = terms.iter().any(|&term| self.kind(term) != Kind::Product);
        (is_short || has_folded).then(|| self.sum(&terms, Wrap::ANY))
    }

    fn has_constant_term_or_factor(&self, expr: Expr) -> bool {
        match self.kind(expr) {
            Kind::Sum | Kind::Product => {
                self.operands(expr).iter().any(|&it| self.has_constant_term_or_factor(it))
            }
            kind => matches!(kind, Kind::Constant(_)),
        }
    }

    /// `c * zext(d + x)` is `zext(c * d + c * x)`, if the narrow product cannot wrap.
    fn scale_inside_extension(&mut self, constant: Expr, extended: Expr) -> Option<Expr> {
        let inner = self.operands(extended)[0];
        self.as_constant(*self.operands(inner).first().filter(|_| self.kind(inner) == Kind::Sum)?)?;
        let narrow = self.resize(constant, self.bits(inner), false);
        let fits = self.as_unsigned(narrow) == self.as_unsigned(constant)
            && self.strengthened(Kind::Product, &[narrow, inner], Wrap::ANY).contains(Wrap::NUW);
        fits.then(|| {
            let product = self.product(&[narrow, inner], Wrap::NUW);
            self.resize(product, self.bits(constant), false)
        })
    }

    /// `8 * (x / 4)` is `2 * x` if 4 divides `x`; for powers of two.
    fn cancel_division(&mut self, constant: Expr, quotient: Expr) -> Option<Expr> {
        let [dividend, divisor] = self.as_kind(quotient, Kind::Quotient)?;
        let (factor, divisor) = (self.as_constant(constant)?, self.as_unsigned(divisor)?);
        let size = factor.unsigned_abs();
        if factor == -1 || !size.is_power_of_two() || !divisor.is_power_of_two() {
            return None;
        }
        if self.trailing_zeros(dividend) < divisor.ilog2() {
            return None;
        }
        let result = if size >= divisor {
            self.scaled(dividend, (size / divisor) as i64)
        } else {
            let rest = self.constant_like(dividend, (divisor / size) as i64);
            self.quotient(dividend, rest)
        };
        Some(self.scaled(result, factor.signum()))
    }

    fn multiply_into_recurrence(&mut self, factors: &[Expr], wrap: Wrap) -> Option<Expr> {
        (0..factors.len()).find_map(|index| {
            let (own, others) = (factors[index], without(factors, &[index]));
            let (id, ..) = self.as_recurrence(own)?;
            let (scales, mut rest): (Operands, Operands) =
                others.into_iter().partition(|&factor| self.is_known_before(factor, id));
            let merged = if scales.is_empty() {
                let alike = rest.iter().position(|&it| self.kind(it) == Kind::Recurrence(id))?;
                self.multiply_recurrences(own, rest.remove(alike))?
            } else {
                let scale = self.product(&scales, Wrap::ANY);
                self.scale_recurrence(own, scale, wrap.when(factors.len() == 2))
            };
            rest.push(merged);
            Some(self.product(&rest, Wrap::ANY))
        })
    }

    /// `x * {a,+,b}` is `{x * a,+,x * b}`.
    fn scale_recurrence(&mut self, recurrence: Expr, scale: Expr, wrap: Wrap) -> Expr {
        let mut wrap = self.wrap(recurrence) & (wrap - Wrap::NW);
        let operands = self.map_operands(recurrence, |this, operand| {
            let exact = this.unwrapped(Kind::Product, &[scale, operand], true);
            if wrap == Wrap::NSW && !exact.fits(this.bits(scale), true) {
                wrap = Wrap::ANY;
            }
            this.times(scale, operand)
        });
        self.rebuild(recurrence, &operands, wrap)
    }

    /// If `f` grows by `df` and `g` by `dg`, `f * g` grows by `f * dg + df * g + df * dg`.
    fn multiply_recurrences(&mut self, f: Expr, g: Expr) -> Option<Expr> {
        let ((id, f0, df), (_, g0, dg)) = (self.as_recurrence(f)?, self.as_recurrence(g)?);
        let parts = [(f, dg), (df, g), (df, dg)].map(|(a, b)| self.times(a, b));
        let (start, step) = (self.times(f0, g0), self.sum(&parts, Wrap::ANY));
        self.is_step_of(step, id).then(|| self.recurrence(id, start, step, Wrap::ANY))
    }
}
