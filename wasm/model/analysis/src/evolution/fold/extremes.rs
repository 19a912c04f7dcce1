//! Minima and maxima, without the operands that can never win.

use super::without;
use crate::evolution::prove::Comparison;
use crate::evolution::{Evolution, Expr, Extreme, Interval, Kind, Wrap};

impl Evolution<'_> {
    pub fn extreme(&mut self, extreme: Extreme, operands: &[Expr]) -> Expr {
        let (kind, bits) = (Kind::Extreme(extreme), self.bits(operands[0]));
        let full = Interval::full(bits, extreme.is_signed());
        let loser = if extreme.is_max() { full.min } else { full.max };
        let loser = self.constant(bits, loser as i64);
        let pick = |a: i64, b: i64| {
            let order = if extreme.is_signed() { a.cmp(&b) } else { (a as u64).cmp(&(b as u64)) };
            if extreme.predicate().accepts(order) { a } else { b }
        };
        let mut operands = self.arranged(operands, self.as_constant(loser).unwrap_or(0), pick);
        operands.dedup();
        if let [only] = operands[..] {
            return only;
        }
        self.make((kind, bits, &operands), Wrap::ANY, |this| {
            let fewer = this.flattened(&operands, kind).or_else(|| {
                let mut pairs = (1..operands.len()).flat_map(|at| [(at - 1, at), (at, at - 1)]);
                let (_, beaten) = pairs.find(|&(a, b)| {
                    this.is_evident(Comparison::new(operands[a], extreme.predicate(), operands[b]))
                })?;
                Some(without(&operands, &[beaten]))
            })?;
            Some(this.extreme(extreme, &fewer))
        })
    }
}
