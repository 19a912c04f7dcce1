//! The least and the greatest value of an expression.

use passlens_ir::{BinaryOp, Op, Value};

use super::expr::Operands;
use super::{Evolution, Expr, Interval, Kind, Range, Wrap};
use crate::known_bits::promised_range;
use crate::{KnownBits, LoopId};

/// Phis whose ranges depend on each other.
const MOST_OPEN_PHIS: usize = 6;

impl Evolution<'_> {
    pub fn range(&mut self, expr: Expr) -> Range {
        if let Some(known) = self.ranges[expr] {
            return known;
        }
        let bits = self.bits(expr);
        let mut range = Range::full(bits);
        for signed in [false, true] {
            if let Some(numbers) = self.numbers(expr, signed) {
                range = range.narrowed(bits, numbers);
            }
        }
        let low_bits = (1 << self.trailing_zeros(expr).min(bits - 1)) - 1;
        for signed in [false, true] {
            let full = Interval::full(bits, signed);
            range = range.narrowed(bits, Interval::new(full.min, full.max & !low_bits));
        }
        self.ranges[expr] = Some(range);
        self.ranged.push(expr);
        range
    }

    pub(super) fn interval(&mut self, expr: Expr, signed: bool) -> Interval {
        self.range(expr).as_signed_if(signed)
    }

    pub(super) fn is_non_negative(&mut self, expr: Expr) -> bool {
        self.range(expr).signed.min >= 0
    }

    pub(super) fn is_positive(&mut self, expr: Expr) -> bool {
        self.range(expr).signed.min > 0
    }

    pub(super) fn is_negative(&mut self, expr: Expr) -> bool {
        self.range(expr).signed.max < 0
    }

    /// The exact sum or product of the operands, read as `signed` says.
    pub(super) fn unwrapped(&mut self, kind: Kind, operands: &[Expr], signed: bool) -> Interval {
        let combine = if kind == Kind::Sum { Interval::plus } else { Interval::times };
        let all = operands.iter().map(|&operand| self.interval(operand, signed));
        all.reduce(combine).expect("a sum or a product has operands")
    }

    /// Numbers whose low bits cover the expression's values, from operands read as `signed` says.
    fn numbers(&mut self, expr: Expr, signed: bool) -> Option<Interval> {
        let (kind, bits) = (self.kind(expr), self.bits(expr));
        let operands = Operands::from(self.operands(expr));
        Some(match kind {
            Kind::Constant(value) => Interval::only(value.into()),
            Kind::Truncate | Kind::Address => self.interval(operands[0], signed),
            Kind::ZeroExtend => self.interval(operands[0], false),
            Kind::SignExtend => self.interval(operands[0], true),
            Kind::Sum | Kind::Product => {
                let exact = self.unwrapped(kind, &operands, signed);
                // LLVM's ranges ignore the flags of a product.
                let is_exact = kind == Kind::Sum && self.wrap(expr).contains(Wrap::of_sign(signed));
                if is_exact { exact.within(Interval::full(bits, signed)) } else { exact }
            }
            Kind::Quotient => {
                let [a, b] = [operands[0], operands[1]].map(|it| self.interval(it, false));
                Interval::new(a.min / b.max.max(1), a.max / b.min.max(1))
            }
            Kind::Extreme(extreme) => {
                let pick = if extreme.is_max() { i128::max } else { i128::min };
                let all = operands.iter().map(|&operand| self.interval(operand, signed));
                if signed == extreme.is_signed() {
                    all.reduce(|a, b| Interval::new(pick(a.min, b.min), pick(a.max, b.max)))?
                } else {
                    all.reduce(Interval::hull)?
                }
            }
            Kind::Recurrence(id) => self.numbers_of_recurrence(expr, id, signed),
            Kind::Opaque(value) => self.numbers_of_value(value, signed)?,
        })
    }

    fn numbers_of_recurrence(&mut self, expr: Expr, id: LoopId, signed: bool) -> Interval {
        let (bits, operands) = (self.bits(expr), self.operands(expr));
        let (start, step) = (operands[0], operands[1]);
        let mut numbers = Interval::full(bits, signed);
        if self.wrap(expr).contains(Wrap::of_sign(signed)) {
            let (start, step) = (self.interval(start, signed), self.interval(step, signed));
            if step.min >= 0 {
                numbers.min = start.min;
            } else if step.max <= 0 {
                numbers.max = start.max;
            }
        }
        match self.swept(expr, id, signed, true) {
            Some(swept) if swept.fits(bits, signed) => numbers.within(swept),
            _ => numbers,
        }
    }

    /// The exact numbers that an affine recurrence passes before its loop must have ended.
    pub(super) fn swept(
        &mut self,
        expr: Expr,
        id: LoopId,
        signed_start: bool,
        signed_step: bool,
    ) -> Option<Interval> {
        let (start, step) = self.as_affine(expr, id)?;
        let rounds = Interval::new(0, self.trip_count(id).most_backedges?.into());
        Some(
            self.interval(start, signed_start).plus(self.interval(step, signed_step).times(rounds)),
        )
    }

    fn numbers_of_value(&mut self, value: Value, signed: bool) -> Option<Interval> {
        let known = KnownBits::of(self.module, self.function, value)?;
        let by_bits = Interval::new(known.ones.into(), known.max().into());
        let mut range = Range::full(known.bits).narrowed(known.bits, by_bits);
        let promised = promised_range(self.module, self.function, value);
        let others = [
            promised.map(|(first, last)| Interval::new(first, last)),
            self.numbers_of_signed_shift(value, known.bits),
            self.numbers_of_phi(value, signed),
        ];
        for numbers in others.into_iter().flatten() {
            range = range.narrowed(known.bits, numbers);
        }
        Some(range.as_signed_if(signed))
    }

    fn numbers_of_signed_shift(&self, value: Value, bits: u32) -> Option<Interval> {
        let &Op::Binary { op, rhs, .. } = self.function.op_of(value)? else { return None };
        let amount = self.module.as_signed(rhs).filter(|&amount| amount > 0)?;
        let shift = match op {
            BinaryOp::AShr => u32::try_from(amount).ok()?,
            BinaryOp::SDiv => amount.ilog2(),
            _ => return None,
        };
        (shift < bits).then(|| Interval::full(bits - shift, true))
    }

    fn numbers_of_phi(&mut self, value: Value, signed: bool) -> Option<Interval> {
        let (id, function) = (value.as_inst()?, self.function);
        let Op::Phi(incoming) = &function[id].op else { return None };
        if self.open_ranges.len() == MOST_OPEN_PHIS || !self.has_earlier_operands(id) {
            return None;
        }
        self.open_ranges.push(id);
        let numbers = self.attempt(|this| {
            let all = incoming.iter().map(|&(value, _)| {
                let expr = this.of(value)?;
                Some(this.interval(expr, signed))
            });
            all.reduce(|a, b| Some(a?.hull(b?)))?
        });
        self.open_ranges.pop();
        numbers
    }
}
