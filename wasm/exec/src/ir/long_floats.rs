//! The floats that are wider than `double`.
//!
//! An `fp128` is extended to and compared exactly. Any other operation on them is some function of
//! its operands, the same on both sides. That can clear a pair, but not blame it.

use passlens_ir::{BinaryOp, CastOp, FloatKind, Op};

use super::frame::Doubt;
use super::layout::{Class, Form, Lanes};
use super::poison::poison_if;
use super::scene::hash;
use super::step::Step;
use crate::Bits;
use crate::address::hash_of_name;
use crate::bits::ones;

const FRACTION: u32 = 112;
const INFINITY: u128 = 0x7fff << FRACTION;

pub fn is_long(form: Form) -> bool {
    matches!(form.class, Class::Float(_)) && form.lane.bits > 64
}

pub fn run(op: &Op, x: &mut Step) -> Option<Lanes> {
    let is_quad = |form: Form| form.class == Class::Float(FloatKind::Fp128);
    let is_plain =
        x.flags.is_empty() && x.inputs.iter().flat_map(|it| it.lanes).all(|it| it.is_defined());
    match (op, x.format()) {
        (Op::Cast { op: CastOp::FpExt, .. }, Some(from)) if is_quad(x.to) && is_plain => {
            x.each(|[a]| extended(from.value(a.value), x.frame.is_second()))
        }
        (Op::FCmp { predicate, .. }, _) if is_quad(x.input(0).form) && x.flags.is_empty() => x
            .each(|inputs @ [a, b]| {
                let [first, second] = [a, b].map(rank);
                let holds =
                    Bits::from(predicate.accepts(first.zip(second).map(|(a, b)| a.cmp(&b))));
                if first.and(second).is_some() { holds.tainted_by(inputs).low(1) } else { holds }
            }),
        _ if x.frame.is_flat() => None,
        _ => {
            let kind = [x.input(0).form, x.to].into_iter().find(|&it| is_long(it))?.class;
            let Class::Float(kind) = kind else { return None };
            x.frame.doubt =
                Some(Doubt::Lacking(format!("`{}` on `{}`", op.keyword(), kind.keyword())));
            let commutes = matches!(op, Op::Binary { op: BinaryOp::FAdd | BinaryOp::FMul, .. });
            let name = if let Op::FCmp { predicate, .. } = op {
                predicate.keyword()
            } else {
                op.keyword()
            };
            x.lanes(|index| {
                let mut lanes: Lanes = x.inputs.iter().map(|it| it.at(index)).collect();
                lanes.sort_by_key(|it| if commutes { it.value } else { 0 });
                let words = lanes.iter().flat_map(|it| [it.value as u64, (it.value >> 64) as u64]);
                let seed = hash(&words.chain([hash_of_name(name)]).collect::<Vec<_>>());
                let value = Bits::of(fastrand::Rng::with_seed(seed.into()).u128(..));
                poison_if(lanes.iter().any(|it| !it.is_defined()), value.low(x.bits()))
            })
        }
    }
}

fn extended(value: f64, is_second: bool) -> Bits {
    let sign = u128::from(value.is_sign_negative()) << 127;
    let (exponent, fraction) =
        (value.to_bits() >> 52 & 0x7ff, u128::from(value.to_bits()) & ones(52));
    let magnitude = match exponent {
        0x7ff if value.is_nan() => {
            let undefined = if is_second { 0 } else { 1 << 127 | ones(FRACTION - 1) };
            return Bits { value: INFINITY | 1 << (FRACTION - 1), undefined };
        }
        0x7ff => INFINITY,
        0 if fraction == 0 => 0,
        // A denormal becomes normal.
        0 => {
            u128::from(16383 - 1074 + fraction.ilog2()) << FRACTION
                | fraction << (FRACTION - fraction.ilog2()) & ones(FRACTION)
        }
        _ => u128::from(exponent + 16383 - 1023) << FRACTION | fraction << (FRACTION - 52),
    };
    Bits::of(sign | magnitude)
}

/// A number that orders as the float does. A NaN has none.
fn rank(lane: Bits) -> Option<i128> {
    let magnitude = lane.value & ones(127);
    let signed = if lane.value >> 127 == 0 { magnitude as i128 } else { -(magnitude as i128) };
    (magnitude <= INFINITY || lane.undefined & INFINITY != 0).then_some(signed)
}
