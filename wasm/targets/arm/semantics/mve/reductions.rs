//! The instructions that fold the active lanes of vectors into core registers.

use super::Name;
use crate::arm::semantics::mve::Predicated;
use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::{Cpu, Semantics, does};

pub fn decode(name: &Name) -> Option<Semantics> {
    let (stem, lane) = (&*name.stem, name.lane()?);
    let element = move |vector: Bits, index| {
        vector.lane(index, lane.bits).extended(lane.bits, lane.is_signed())
    };
    match stem {
        "addv" | "addlv" => sum(lane, 1, false, move |[a, _], index| element(a, index)),
        "abav" => {
            let difference = lane.operation("abd")?;
            sum(lane, 2, false, move |vectors, index| {
                Lane::unsigned(lane.bits)
                    .apply(difference, &vectors.map(|it| (it.lane(index, lane.bits), lane)))
            })
        }
        "mladav" | "mlsdav" | "mlaldav" | "mlsldav" | "rmlaldavh" | "rmlsldavh" => {
            let (exchanges, subtracts) = (name.form.contains('x'), stem.contains("mls"));
            sum(lane, 2, stem.ends_with('h'), move |[a, b], index| {
                let product = element(a, index ^ u32::from(exchanges)) * element(b, index);
                if subtracts && index % 2 == 1 { Bits::ZERO - product } else { product }
            })
        }
        "minv" | "maxv" | "minav" | "maxav" | "minnmv" | "maxnmv" | "minnmav" | "maxnmav" => {
            extreme(stem, lane)
        }
        _ => None,
    }
}

fn fold(cpu: &Cpu, lane: Lane, start: Bits, step: impl Fn(Bits, u32) -> Bits) -> Bits {
    (0..128 / lane.bits)
        .fold(start, |total, index| cpu.is_active(index, lane).choose(step(total, index), total))
}

/// The inputs are the words of an accumulator, if it has one, and then `vectors` vectors.
fn sum(
    lane: Lane,
    vectors: usize,
    keeps_top: bool,
    term: impl Fn([Bits; 2], u32) -> Bits + 'static,
) -> Option<Semantics> {
    does(move |cpu| {
        let words = cpu.input_count().saturating_sub(vectors);
        let start = Bits::join(32, (0..words).map(|index| cpu.input(index)));
        let vectors = [words, words + 1].map(|index| cpu.input(index));
        let rounded = |term: Bits| if keeps_top { (term + 128u32.into()) >> 8 } else { term };
        cpu.output_pair(fold(cpu, lane, start, |total, index| {
            total + rounded(term(vectors, index))
        }));
    })
}

fn extreme(stem: &str, lane: Lane) -> Option<Semantics> {
    let of_magnitudes = stem.ends_with("av");
    let stem = &stem[..stem.len() - if lane.is_float() && of_magnitudes { 2 } else { 1 }];
    let operation = lane.operation(stem)?;
    let total = if of_magnitudes && !lane.is_float() { Lane::unsigned(lane.bits) } else { lane };
    does(move |cpu| {
        let step = |best: Bits, index| {
            let element = cpu.input(1).lane(index, lane.bits);
            let element =
                if lane.is_float() && of_magnitudes { element.low(lane.bits - 1) } else { element };
            total.apply(operation, &[(quieted(lane, best), total), (quieted(lane, element), lane)])
        };
        let best = fold(cpu, lane, cpu.input(0).low(lane.bits), step);
        cpu.output(0, best.extended(lane.bits, total.is_signed()));
    })
}

/// Unlike the other minimums, these pass over a signalling NaN too.
fn quieted(lane: Lane, bits: Bits) -> Bits {
    let nan =
        lane.as_float(bits.value).filter(|value| value.is_nan()).and_then(|_| lane.round(f64::NAN));
    Bits { value: nan.unwrap_or(bits.value), ..bits }
}
