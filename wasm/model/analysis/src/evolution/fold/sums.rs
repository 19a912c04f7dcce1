//! Sums: like terms are gathered, and what is invariant moves into a recurrence's start.

use std::collections::BTreeMap;

use super::{replacing, without};
use crate::evolution::expr::Operands;
use crate::evolution::{Evolution, Expr, Kind, Wrap};
use crate::known_bits::mask;

/// A sum as a constant, and a multiple of each distinct term.
#[derive(Default)]
struct Linear {
    constant: i64,
    terms: Vec<(Expr, i64)>,
    /// A term came twice, or a constant came from inside a product.
    is_simpler: bool,
}

impl Evolution<'_> {
    pub fn sum(&mut self, terms: &[Expr], wrap: Wrap) -> Expr {
        let terms = self.arranged(terms, 0, i64::wrapping_add);
        if let [only] = terms[..] {
            return only;
        }
        let stronger = self.strengthened(Kind::Sum, &terms, wrap);
        self.make((Kind::Sum, self.bits(terms[0]), &terms), stronger, |this| {
            this.count_repeats(&terms, wrap)
                .or_else(|| this.round_down(&terms))
                .or_else(|| this.add_inside_extension(&terms))
                .or_else(|| this.flatten_sum(&terms, wrap))
                .or_else(|| this.gather_like_terms(&terms))
                .or_else(|| this.factor_out(&terms))
                .or_else(|| this.add_into_recurrence(&terms, wrap))
        })
    }

    /// `x + x` is `2 * x`.
    fn count_repeats(&mut self, terms: &[Expr], wrap: Wrap) -> Option<Expr> {
        terms.windows(2).find(|pair| pair[0] == pair[1])?;
        let runs = terms.chunk_by(|a, b| a == b);
        let counted: Operands = runs.map(|run| self.scaled(run[0], run.len() as i64)).collect();
        Some(self.sum(&counted, wrap))
    }

    /// `x - x % y` is `y * (x / y)`.
    fn round_down(&mut self, terms: &[Expr]) -> Option<Expr> {
        let &[first, whole] = terms else { return None };
        let [sign, remainder] = self.as_kind(first, Kind::Product)?;
        let (dividend, divisor) = self.as_remainder(remainder)?;
        (self.as_constant(sign) == Some(-1) && dividend == whole).then(|| {
            let quotient = self.quotient(whole, divisor);
            self.times(divisor, quotient)
        })
    }

    /// `c + zext(x - c)` is `zext(x)`, if the narrow sum cannot wrap.
    fn add_inside_extension(&mut self, terms: &[Expr]) -> Option<Expr> {
        let &[outer, extended] = terms else { return None };
        let [inner] = self.as_kind(extended, Kind::ZeroExtend)?;
        let first = *self.operands(inner).first().filter(|_| self.kind(inner) == Kind::Sum)?;
        let narrow = self.resize(outer, self.bits(inner), false);
        let cancels = self.negated(first) == narrow
            && self.resize(narrow, self.bits(outer), false) == outer
            && self.strengthened(Kind::Sum, &[narrow, inner], Wrap::ANY).contains(Wrap::NUW);
        cancels.then(|| {
            let sum = self.plus(narrow, inner);
            self.resize(sum, self.bits(outer), false)
        })
    }

    fn flatten_sum(&mut self, terms: &[Expr], wrap: Wrap) -> Option<Expr> {
        let flat = self.flattened(terms, Kind::Sum)?;
        let inner = terms.iter().filter(|&&term| self.kind(term) == Kind::Sum);
        let shared = inner.fold(wrap & Wrap::NUW, |wrap, &term| wrap & self.wrap(term));
        let kept = self.wrap_of_smaller_constant(terms).unwrap_or(Wrap::ANY);
        Some(self.sum(&flat, shared | kept))
    }

    /// A sum keeps its flags when its constant moves towards zero.
    fn wrap_of_smaller_constant(&mut self, terms: &[Expr]) -> Option<Wrap> {
        let &[change, sum] = terms else { return None };
        let old = self.operands(sum).first().copied()?;
        let new = self.as_constant(old)?.wrapping_add(self.as_constant(change)?);
        let new = self.constant_like(old, new);
        let (before, after) = (self.as_constant(old)?, self.as_constant(new)?);
        let is_nearer =
            (before < 0) == (after < 0) && after.unsigned_abs() <= before.unsigned_abs();
        let is_lower = self.as_unsigned(new) <= self.as_unsigned(old);
        Some(self.wrap(sum) & (Wrap::NUW.when(is_lower) | Wrap::NSW.when(is_nearer)))
    }

    /// `3 * x + y - x` is `2 * x + y`. Terms with one coefficient share it.
    fn gather_like_terms(&mut self, terms: &[Expr]) -> Option<Expr> {
        terms.iter().find(|&&term| self.kind(term) == Kind::Product)?;
        let mut linear = Linear::default();
        self.gather(terms, 1, &mut linear);
        if !linear.is_simpler {
            return None;
        }
        let mut by_coefficient: BTreeMap<u64, Operands> = BTreeMap::new();
        for (term, coefficient) in linear.terms {
            by_coefficient
                .entry(coefficient as u64 & mask(self.bits(term)))
                .or_default()
                .push(term);
        }
        by_coefficient.remove(&0);
        let mut gathered = vec![self.constant_like(terms[0], linear.constant)];
        for (coefficient, group) in by_coefficient {
            let group = self.sum(&group, Wrap::ANY);
            gathered.push(self.scaled(group, coefficient as i64));
        }
        Some(self.sum(&gathered, Wrap::ANY))
    }

    fn gather(&mut self, terms: &[Expr], scale: i64, linear: &mut Linear) {
        for &term in terms {
            if let Some(constant) = self.as_constant(term) {
                linear.is_simpler |= scale != 1 || linear.constant != 0;
                linear.constant = linear.constant.wrapping_add(scale.wrapping_mul(constant));
                continue;
            }
            let factors = self.spread(term, Kind::Product);
            let (term, scale) = match self.as_constant(factors[0]) {
                Some(own) => (self.product(&factors[1..], Wrap::ANY), scale.wrapping_mul(own)),
                None => (term, scale),
            };
            if self.kind(term) == Kind::Sum {
                self.gather(&self.spread(term, Kind::Sum), scale, linear);
            } else if let Some(known) = linear.terms.iter_mut().find(|known| known.0 == term) {
                known.1 = known.1.wrapping_add(scale);
                linear.is_simpler = true;
            } else {
                linear.terms.push((term, scale));
            }
        }
    }

    /// `x * y + x * z` is `x * (y + z)`, and `x * y + x` is `x * (y + 1)`.
    fn factor_out(&mut self, terms: &[Expr]) -> Option<Expr> {
        self.spend(terms.len() * terms.len() / 8);
        let products = (0..terms.len()).filter(|&index| self.kind(terms[index]) == Kind::Product);
        let (factor, sharing) = products.into_iter().find_map(|index| {
            let factors = self.operands(terms[index]).iter();
            factors.filter(|&&it| self.as_constant(it).is_none()).find_map(|&factor| {
                let has_it = |&at: &usize| self.spread(terms[at], Kind::Product).contains(&factor);
                let sharing: Vec<_> = (0..terms.len()).filter(has_it).collect();
                (sharing.len() > 1).then_some((factor, sharing))
            })
        })?;
        let mut cofactors = Operands::new();
        for &index in &sharing {
            let mut factors = self.spread(terms[index], Kind::Product);
            let position = factors.iter().position(|&it| it == factor)?;
            factors[position] = self.constant_like(factor, 1);
            cofactors.push(self.product(&factors, Wrap::ANY));
        }
        let cofactor = self.sum(&cofactors, Wrap::ANY);
        let product = self.times(factor, cofactor);
        Some(self.sum(&replacing(terms, &sharing, product), Wrap::ANY))
    }

    /// `x + {a,+,b}` is `{x + a,+,b}`, and `{a,+,b} + {c,+,d}` is `{a + c,+,b + d}`.
    fn add_into_recurrence(&mut self, terms: &[Expr], wrap: Wrap) -> Option<Expr> {
        (0..terms.len()).find_map(|index| {
            let (id, start, step) = self.as_recurrence(terms[index])?;
            let others = without(terms, &[index]);
            let (mut starts, mut rest): (Operands, Operands) =
                others.into_iter().partition(|&term| self.is_known_before(term, id));
            let merged = if starts.is_empty() {
                let alike = rest.iter().position(|&it| self.kind(it) == Kind::Recurrence(id))?;
                let (_, other_start, other_step) = self.as_recurrence(rest.remove(alike))?;
                let (start, step) = (self.plus(start, other_start), self.plus(step, other_step));
                self.recurrence(id, start, step, Wrap::ANY)
            } else {
                starts.push(terms[index]);
                let wrap = self.strengthened(Kind::Sum, &starts, wrap.when(rest.is_empty()));
                *starts.last_mut()? = start;
                let is_always_computed = !wrap.is_empty() && self.always_enters(&starts, id);
                let start = self.sum(&starts, wrap.when(is_always_computed));
                self.recurrence(id, start, step, self.wrap(terms[index]) & (wrap | Wrap::NW))
            };
            rest.push(merged);
            Some(self.sum(&rest, Wrap::ANY))
        })
    }
}
