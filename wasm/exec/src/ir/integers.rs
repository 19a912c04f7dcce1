//! Integer arithmetic, with the flags that make poison.

use passlens_ir::{BinaryOp, CastOp, Flags, IntPredicate, sign_extend, truncate};

use super::layout::{Lanes, regrouped};
use super::memory::Provenance;
use super::poison::{is_poison, poison_if, promised};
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
        let may_be_too_far = b.value | b.undefined >= width.into();
        let has_flags = flags.intersects(Flags::NSW | Flags::NUW | Flags::EXACT);
        return poison_if(may_be_too_far || has_flags, result.forgotten().low(width));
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
    // Without a sign, neither result is above the dividend, nor a remainder above the divisor.
    let bound = |it: Bits| Bits::of(ones(128 - (it.value | it.undefined).leading_zeros()));
    let (quotient, rest) = match op {
        BinaryOp::UDiv | BinaryOp::URem => {
            (quotient & bound(a), (a - quotient * b) & bound(a) & bound(b))
        }
        _ => (quotient, (a - quotient * b).low(width)),
    };
    match op {
        BinaryOp::URem | BinaryOp::SRem => rest,
        _ => under(flags, &[(Flags::EXACT, &|| rest.value == 0)], &inputs, quotient.low(width)),
    }
}

pub fn order([a, b]: [u128; 2], width: u32, is_signed: bool) -> std::cmp::Ordering {
    if is_signed { sign_extend(a, width).cmp(&sign_extend(b, width)) } else { a.cmp(&b) }
}

/// The least and the greatest number that a lane may be, with its sign bit flipped if it has one.
fn bounds(lane: Bits, width: u32, is_signed: bool) -> [u128; 2] {
    let value = lane.value ^ u128::from(is_signed) << (width - 1);
    [value & !lane.undefined, value | lane.undefined]
}

fn compare(predicate: IntPredicate, flags: Flags, width: u32, inputs @ [a, b]: [Bits; 2]) -> Bits {
    let result = match predicate {
        IntPredicate::Eq => (a ^ b).is_zero(),
        IntPredicate::Ne => !(a ^ b).is_zero(),
        _ => {
            let [first, second] = inputs.map(|it| bounds(it, width, predicate.is_signed()));
            let holds = |a: u128, b: u128| predicate.accepts(a.cmp(&b));
            let is_open = holds(first[0], second[1]) != holds(first[1], second[0]);
            let value = predicate.accepts(order([a.value, b.value], width, predicate.is_signed()));
            Bits { value: value.into(), undefined: is_open.into() }
        }
    };
    let has_one_sign = (a ^ b).bit(width - 1) == Bits::ZERO;
    poison_if(flags.contains(Flags::SAMESIGN) && !has_one_sign, result.low(1))
}

impl Step<'_> {
    pub fn integer_binary(&mut self, op: BinaryOp) -> Option<Lanes> {
        use BinaryOp::*;
        let width = self.bits();
        for index in (0..self.to.count).filter(|_| matches!(op, UDiv | SDiv | URem | SRem)) {
            let [a, b] = [0, 1].map(|input| self.input(input).at(index));
            let wraps = a.allows(Bits::of(1 << (width - 1))) && b.allows(Bits::of(ones(width)));
            self.frame.reject(is_poison(b), "divides by poison");
            self.frame.reject(b.allows(Bits::ZERO), "divides by zero");
            self.frame.reject(wraps && matches!(op, SDiv | SRem), "overflows a division");
        }
        self.each(|inputs| binary(op, self.flags, width, inputs))
    }

    pub fn compare_integers(&mut self, predicate: IntPredicate) -> Option<Lanes> {
        let form = self.input(0).form;
        let (width, flags) = (form.lane.bits, self.flags);
        let mut lanes = self.each(|inputs| compare(predicate, flags, width, inputs))?;
        for (lane, index) in lanes.iter_mut().zip(0..).filter(|it| !is_poison(*it.0)) {
            let [a, b] = [0, 1].map(|input| self.input(input).at(index).low(width).value);
            self.frame.note_comparison(a, b, width);
            if form.is_pointer() && self.is_up_to_placement(predicate, index) {
                *lane = poison_if(flags.contains(Flags::SAMESIGN), lane.forgotten().low(1));
            }
        }
        Some(lanes)
    }

    pub fn cast(&mut self, op: CastOp) -> Option<Lanes> {
        let (input, to) = (self.input(0), self.bits());
        let from = input.bits();
        match op {
            CastOp::Bitcast => Some(regrouped(input.lanes, [from, to], self.frame.is_big_endian())),
            CastOp::AddrSpaceCast => {
                if from != to {
                    self.frame.distrust(|| {
                        "a pointer is cast to an address space of another width".into()
                    });
                }
                Some(input.lanes.to_vec())
            }
            CastOp::FpTrunc | CastOp::FpExt => self.float_lanes(|[a]| a),
            CastOp::FpToSi | CastOp::FpToUi => self.float_to_integer(op == CastOp::FpToSi, false),
            CastOp::SiToFp | CastOp::UiToFp => self.integer_to_float(op == CastOp::SiToFp),
            CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr => {
                for &lane in
                    input.lanes.iter().filter(|&&it| input.form.is_pointer() && !is_poison(it))
                {
                    self.frame.observe(Provenance::of(lane));
                }
                self.each(|[a]| a.low(to))
            }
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
