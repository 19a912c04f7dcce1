//! Integer arithmetic, with the flags that make poison.

use passlens_ir::{BinaryOp, CastOp, Flags, IntPredicate, sign_extend, truncate};

use super::layout::{Lanes, regrouped};
use super::poison::promised;
use super::step::Step;
use crate::Bits;
use crate::bits::ones;

/// Whether a sum, a difference or a product does not fit.
pub fn overflows(op: BinaryOp, [a, b]: [Bits; 2], width: u32, is_signed: bool) -> bool {
    macro_rules! exact {
        ($a:expr, $b:expr) => {
            match op {
                BinaryOp::Add => $a.checked_add($b),
                BinaryOp::Sub => $a.checked_sub($b),
                _ => $a.checked_mul($b),
            }
        };
    }
    if is_signed {
        let exact = exact!(sign_extend(a.value, width), sign_extend(b.value, width));
        exact.is_none_or(|exact| sign_extend(exact as u128, width) != exact)
    } else {
        exact!(a.value, b.value).is_none_or(|exact| truncate(exact, width) != exact)
    }
}

pub fn shifted_right(lane: Bits, amount: u32, width: u32, is_signed: bool) -> Bits {
    let signed = |bits| (sign_extend(bits, width) >> amount.min(127)) as u128;
    if is_signed { lane.rearranged(signed) } else { lane.low(width) >> amount }.low(width)
}

/// Applies those of `wanted` that the instruction has.
fn under(
    flags: Flags,
    wanted: &[(Flags, &dyn Fn() -> bool)],
    inputs: &[Bits],
    result: Bits,
) -> Bits {
    let mut held = wanted.iter().filter(|(flag, _)| flags.contains(*flag)).peekable();
    match held.peek() {
        Some(_) => promised(held.all(|(_, is_kept)| is_kept()), inputs, result),
        None => result,
    }
}

pub fn binary(op: BinaryOp, flags: Flags, width: u32, inputs @ [a, b]: [Bits; 2]) -> Bits {
    use BinaryOp::*;
    let wrapping = |result: Bits| {
        let fits = |is_signed| !overflows(op, inputs, width, is_signed);
        let wanted: [(_, &dyn Fn() -> bool); 2] =
            [(Flags::NSW, &|| fits(true)), (Flags::NUW, &|| fits(false))];
        under(flags, &wanted, &inputs, result.low(width))
    };
    match op {
        Add => wrapping(a + b),
        Sub => wrapping(a - b),
        Mul => wrapping(a * b),
        And => a & b,
        Or => under(flags, &[(Flags::DISJOINT, &|| a.value & b.value == 0)], &inputs, a | b),
        Xor => a ^ b,
        Shl | LShr | AShr => shift(op, flags, width, inputs),
        _ => divide(op, flags, width, inputs),
    }
}

fn shift(op: BinaryOp, flags: Flags, width: u32, inputs @ [a, b]: [Bits; 2]) -> Bits {
    let amount = b.value.min(width.into()) as u32;
    let result = match op {
        BinaryOp::Shl => (a << amount).low(width),
        _ => shifted_right(a, amount, width, op == BinaryOp::AShr),
    };
    if amount == width || !b.is_defined() {
        return promised(false, &[b], result);
    }
    let loses_nothing = |is_signed| shifted_right(result, amount, width, is_signed) == a;
    let wanted: [(_, &dyn Fn() -> bool); 3] = [
        (Flags::NSW, &|| loses_nothing(true)),
        (Flags::NUW, &|| loses_nothing(false)),
        (Flags::EXACT, &|| truncate(a.value, amount) == 0),
    ];
    under(flags, &wanted, &inputs, result)
}

fn divide(op: BinaryOp, flags: Flags, width: u32, inputs @ [a, b]: [Bits; 2]) -> Bits {
    let quotient = Bits::derive(inputs, |[a, b]| match op {
        BinaryOp::UDiv | BinaryOp::URem => a.checked_div(b).unwrap_or(0),
        _ => sign_extend(a, width).checked_div(sign_extend(b, width)).unwrap_or(0) as u128,
    });
    let rest = (a - quotient * b).low(width);
    match op {
        BinaryOp::URem | BinaryOp::SRem => rest,
        _ => under(flags, &[(Flags::EXACT, &|| rest.value == 0)], &inputs, quotient.low(width)),
    }
}

pub fn order([a, b]: [u128; 2], width: u32, is_signed: bool) -> std::cmp::Ordering {
    if is_signed { sign_extend(a, width).cmp(&sign_extend(b, width)) } else { a.cmp(&b) }
}

impl Step<'_> {
    pub fn integer_binary(&mut self, op: BinaryOp) -> Option<Lanes> {
        use BinaryOp::*;
        let width = self.bits();
        for index in (0..self.to.count).filter(|_| matches!(op, UDiv | SDiv | URem | SRem)) {
            let [a, b] = [0, 1].map(|input| self.input(input).at(index));
            if !b.is_defined() {
                self.frame.world.guess.get_or_insert("divides by an undefined value");
            }
            let wraps = a == Bits::of(1 << (width - 1)) && b == Bits::of(ones(width));
            self.frame.forbid(b == Bits::ZERO, "divides by zero");
            self.frame.forbid(wraps && matches!(op, SDiv | SRem), "overflows a division");
        }
        self.each(|inputs| binary(op, self.flags, width, inputs))
    }

    pub fn compare_integers(&self, predicate: IntPredicate) -> Option<Lanes> {
        let width = self.input(0).bits();
        self.each(|inputs @ [a, b]| {
            let holds = |it| predicate.accepts(order(it, width, predicate.is_signed())).into();
            let result = match predicate {
                IntPredicate::Eq => (a ^ b).is_zero(),
                IntPredicate::Ne => !(a ^ b).is_zero(),
                _ => Bits::derive(inputs, holds),
            };
            let has_one_sign = || (a ^ b).bit(width - 1).value == 0;
            under(self.flags, &[(Flags::SAMESIGN, &has_one_sign)], &inputs, result.low(1))
        })
    }

    pub fn cast(&self, op: CastOp) -> Option<Lanes> {
        let (from, to) = (self.input(0).bits(), self.bits());
        match op {
            CastOp::Bitcast => {
                let is_big_endian = self.frame.world.memory.is_big_endian;
                Some(regrouped(self.input(0).lanes, [from, to], is_big_endian))
            }
            CastOp::FpTrunc | CastOp::FpExt => self.float_lanes(|[a]| a),
            CastOp::FpToSi | CastOp::FpToUi => self.float_to_integer(op == CastOp::FpToSi, false),
            CastOp::SiToFp | CastOp::UiToFp => self.integer_to_float(op == CastOp::SiToFp),
            _ => self.each(|[a]| {
                let result = a.extended(from, op == CastOp::SExt).low(to);
                let comes_back = |is_signed| result.extended(to, is_signed).low(from) == a;
                let wanted: [(_, &dyn Fn() -> bool); 3] = [
                    (Flags::NSW, &|| comes_back(true)),
                    (Flags::NUW, &|| comes_back(false)),
                    (Flags::NNEG, &|| a.bit(from - 1).value == 0),
                ];
                under(self.flags, &wanted, &[a], result)
            }),
        }
    }
}
