//! MVE's intrinsics that give scalars: reductions, and shifts of one word or of a pair.

use crate::arm::intrinsics::scalar::Lanewise;
use passlens_exec::Bits;
use passlens_exec::ir::layout::Lanes;
use passlens_exec::ir::poison::select;
use passlens_exec::ir::step::{Input, Step};
use passlens_exec::lanes::Lane;

pub fn run(name: &str, x: &Step) -> Option<Lanes> {
    let pair = |first: usize| Bits::join(32, [x.scalar(first), x.scalar(first + 1)]);
    let total = match name {
        "addv" | "addlv" => {
            let vector = x.source(0, !x.flag(1));
            fold(x, vector, Bits::ZERO, |sum, index| sum + vector.extended(index))
        }
        "vabav" => {
            let differences = super::super::scalar::lanewise(
                "abd",
                Lane::unsigned(32),
                x.input(2).form.count,
                &[2, 3].map(|index| x.source(index, !x.flag(0))),
            )?;
            fold(x, x.input(2), x.scalar(1), |sum, index| sum + differences[index as usize])
        }
        "vmldava" => dot_product(x, x.scalar(3), 4, |term| term),
        "vmlldava" => dot_product(x, pair(3), 5, |term| term),
        "vrmlldavha" => dot_product(x, pair(3), 5, |term| (term + 128u32.into()) >> 8),
        "minv" | "maxv" | "minav" | "maxav" | "minnmv" | "maxnmv" | "minnmav" | "maxnmav" => {
            extreme(name, x)?
        }
        _ => {
            let words = x.result.leaves.len();
            shift(name, x, if words == 2 { pair(0) } else { x.scalar(0) }, words)?
        }
    };
    Some(vec![total.low(x.bits()), total.lane(1, 32)])
}

fn fold(x: &Step, vector: Input, start: Bits, next: impl Fn(Bits, u32) -> Bits) -> Bits {
    let count = vector.form.count;
    (0..count).fold(start, |total, at| select(x.is_active(at, count), next(total, at), total))
}

/// The flags come first: unsigned, subtract the odd products, exchange the lanes of a pair.
fn dot_product(x: &Step, start: Bits, first: usize, scaled: fn(Bits) -> Bits) -> Bits {
    let [a, b] = [first, first + 1].map(|index| x.source(index, !x.flag(0)));
    fold(x, a, start, |sum, index| {
        let product = a.extended(index ^ u32::from(x.flag(2))) * b.extended(index);
        sum + scaled(if x.flag(1) && index % 2 == 1 { Bits::ZERO - product } else { product })
    })
}

fn extreme(name: &str, x: &Step) -> Option<Bits> {
    let (vector, of_magnitudes) = (x.source(1, !x.flag(2)), name.ends_with("av"));
    let lane = vector.form.lane;
    let (stem, total) = match lane.is_float() {
        true => (name.get(..5)?, lane),
        false if of_magnitudes => (&name[..4], Lane::unsigned(lane.bits)),
        false => (&name[..3], lane),
    };
    let operation = lane.operation(stem)?;
    // These pass over any NaN, also one that signals.
    let number = |bits: Bits| match lane.as_float(bits.value).map(f64::is_nan) {
        Some(true) => Bits { value: lane.round(f64::NAN).unwrap_or_default(), ..bits },
        _ => bits,
    };
    let kept = lane.bits - u32::from(lane.is_float() && of_magnitudes);
    let best = fold(x, vector, x.scalar(0).low(lane.bits), |best, index| {
        total.apply(operation, &[(number(best), total), (number(vector.at(index).low(kept)), lane)])
    });
    Some(best.extended(lane.bits, total.is_signed()))
}

fn shift(name: &str, x: &Step, value: Bits, words: usize) -> Option<Bits> {
    let stem = match name {
        "lsll" | "asrl" => "shl",
        "sqshl" | "uqshl" | "sqshll" | "uqshll" => "qshl",
        "srshr" | "urshr" | "srshrl" | "urshrl" => "rshl",
        "uqrshl" | "sqrshr" => "qrshl",
        // The last input says whether they saturate to 64 bits or to 48.
        "uqrshll" | "sqrshrl" if x.number(3) == 64 => "qrshl",
        _ => return None,
    };
    let lane = Lane::integer(if words == 2 { 64 } else { 32 }, name.starts_with(['s', 'a']));
    let goes_right = name == "asrl" || name.contains("shr");
    let left = |[by]: [u128; 1]| if goes_right { (by as i8).saturating_neg() as u128 } else { by };
    let amount = Bits::derive([x.scalar(words).low(8)], left);
    Some(lane.apply(lane.operation(stem)?, &[(value, lane), (amount, Lane::signed(8))]))
}
