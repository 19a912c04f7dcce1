//! Floats: arithmetic, comparisons, conversions and complex numbers.

use passlens_exec::Bits;
use passlens_exec::lanes::Kind::{self, Float, Signed, Unsigned};
use passlens_exec::lanes::float::Conversion;
use passlens_exec::lanes::{Lane, Operation};

use super::Widths::{self, Long, Narrow, Reduced, Same, Summed};
use super::{Kernel, Task, Vector};

pub fn named(mnemonic: &str) -> Option<Kernel> {
    let stem = match mnemonic {
        "scvtf" => return convert(Signed, Float, "", Same),
        "ucvtf" => return convert(Unsigned, Float, "", Same),
        _ => mnemonic.strip_prefix('f')?,
    };
    let short = stem.get(..stem.len().checked_sub(1)?)?;
    match stem {
        "abs" => signs(|a, sign| a & !sign),
        "neg" => signs(|a, sign| a ^ sign),
        "add" | "sub" | "mul" | "mulx" | "nmul" | "div" | "abd" | "sqrt" | "min" | "max"
        | "minnm" | "maxnm" | "recpe" | "recps" | "recpx" | "rsqrte" | "rsqrts" => {
            lanewise(stem, false)
        }
        _ if stem.starts_with("rint") => lanewise(stem, false),
        "madd" | "mla" => lanewise("fma", stem == "mla"),
        "msub" | "mls" => lanewise("fms", stem == "mls"),
        "nmadd" => lanewise("fnma", false),
        "nmsub" => lanewise("fnms", false),
        "cmeq" | "cmge" | "cmgt" | "cmle" | "cmlt" | "acge" | "acgt" => {
            compare(&stem.replace('m', ""))
        }
        "addp" | "minp" | "maxp" | "minnmp" | "maxnmp" => combine(short, Same),
        "addv" | "minv" | "maxv" | "minnmv" | "maxnmv" => combine(short, Reduced),
        "mlal" | "mlsl" | "mlal2" | "mlsl2" => {
            from_halves(stem.starts_with("mls"), stem.ends_with('2'))
        }
        "cadd" => Some(Kernel::new(add_turned).on(Float, Float, Same)),
        "cmla" => Some(Kernel { group: 2, ..Kernel::new(multiply_turned).on(Float, Float, Same) }),
        "cvt" => convert(Float, Float, "", Same),
        "cvtl" => convert(Float, Float, "", Long),
        "cvtn" => convert(Float, Float, "", Narrow),
        "cvtxn" => Some(Kernel::new(narrow_to_odd).on(Float, Float, Narrow)),
        "jcvtzs" => Some(Kernel::new(|task| Some(as_in_javascript(task.inputs.first()?.bits)))),
        _ => {
            let mode = short
                .strip_prefix("cvt")
                .filter(|it| matches!(*it, "a" | "n" | "p" | "m" | "z"))?;
            let kinds = [('s', Signed), ('u', Unsigned)];
            convert(Float, kinds.into_iter().find(|it| stem.ends_with(it.0))?.1, mode, Same)
        }
    }
}

fn float(bits: u32) -> Option<Lane> {
    matches!(bits, 16 | 32 | 64).then(|| Lane::float(bits))
}

fn operation(stem: &str) -> Option<Operation> {
    Lane::float(64).operation(stem)
}

fn sign(lane: Lane) -> Bits {
    Bits::of(1 << (lane.bits - 1))
}

fn signs(of: fn(Bits, Bits) -> Bits) -> Option<Kernel> {
    let run = move |task: &Task| {
        let ([a], lane) = (task.take()?, float(task.lane)?);
        task.lanes(|index| of(a.at(index), sign(lane)))
    };
    Some(Kernel::new(run).on(Float, Float, Same))
}

fn lanewise(stem: &str, accumulates: bool) -> Option<Kernel> {
    let operation = operation(stem)?;
    let run = move |task: &Task| {
        let (to, mut inputs) = (float(task.lane)?, task.inputs.to_vec());
        inputs.rotate_left(usize::from(accumulates).min(task.inputs.len()));
        task.lanes(|index| {
            let sources: Vec<_> = inputs.iter().map(|input| (input.at(index), to)).collect();
            task.leeway.apply(to, operation, &sources)
        })
    };
    Some(Kernel::new(run).on(Float, Float, Same))
}

/// Without a second input, it compares with zero.
fn compare(stem: &str) -> Option<Kernel> {
    let operation = operation(stem)?;
    let run = move |task: &Task| {
        let ([a], zero) = (task.take()?, Vector::number(0));
        let (lane, b) = (float(a.lane)?, task.inputs.get(1).unwrap_or(&zero));
        task.lanes(|index| {
            task.leeway.test(lane, operation, &[(a.at(index), lane), (b.at(index), lane)])
        })
    };
    Some(Kernel::new(run).on(Float, Signed, Same))
}

fn combine(stem: &str, widths: Widths) -> Option<Kernel> {
    let operation = operation(stem)?;
    let run = move |task: &Task| {
        let lane = float(task.lane)?;
        let of = |pair: [Bits; 2]| task.leeway.apply(lane, operation, &pair.map(|it| (it, lane)));
        if widths == Reduced { task.reduced(of) } else { task.in_pairs(of) }
    };
    Some(Kernel::new(run).on(Float, Float, widths))
}

/// A second input is the number of bits after the point.
fn convert(from: Kind, to: Kind, mode: &str, widths: Widths) -> Option<Kernel> {
    let rounding = Conversion::new(Lane::float(64), Lane::float(64), mode).rounding;
    let lane = |bits, kind| {
        if kind == Float { float(bits) } else { (bits <= 64).then_some(Lane { bits, kind }) }
    };
    let run = move |task: &Task| {
        let [a] = task.take()?;
        let fraction_bits = task.inputs.get(1).map_or(0, |it| it.at(0).value.min(64) as i32);
        let conversion = Conversion {
            from: lane(a.lane, from)?,
            to: lane(task.lane, to)?,
            fraction_bits,
            rounding,
        };
        task.lanes(|index| task.leeway.convert(conversion, a.at(index)))
    };
    Some(Kernel::new(run).on(from, to, widths))
}

/// The `float` next to a value on the side of zero, with its last bit set if anything is lost.
/// `rest` is what the value itself lacks.
pub fn to_odd(value: f64, rest: f64) -> u32 {
    let nearest = value as f32;
    let lost = (value - f64::from(nearest)) + rest;
    match nearest.to_bits() {
        bits if lost == 0.0 || lost.is_nan() => bits,
        bits => (bits - u32::from(nearest != 0.0 && (lost < 0.0) != (value < 0.0))) | 1,
    }
}

fn narrow_to_odd(task: &Task) -> Option<Bits> {
    let ([a], from, to) = (task.take()?, Lane::float(64), Lane::float(32));
    task.lanes(|index| match from.as_float(a.at(index).value).filter(|it| !it.is_nan()) {
        Some(value) => Bits::from(to_odd(value, 0.0)).tainted_by([a.at(index)]),
        None => task.leeway.convert(Conversion::new(from, to, ""), a.at(index)),
    })
}

/// The low 32 bits of a `double`'s whole part.
pub fn as_in_javascript(double: Bits) -> Bits {
    let wrapped =
        |[bits]: [u128; 1]| (f64::from_bits(bits as u64) % 4_294_967_296.0) as i64 as u128;
    Bits::derive([double], wrapped).low(32)
}

/// Adds products of halves to `float`s, from the lower lanes or the upper ones.
fn from_halves(subtracts: bool, is_upper: bool) -> Option<Kernel> {
    let (operation, half, to) = (operation("fma")?, Lane::float(16), Lane::float(32));
    // Exact, and a signalling NaN stays one.
    let widened = move |it: Bits| {
        Bits::derive([it], |[a]| half.as_float(a).and_then(|it| to.round(it)).unwrap_or(0))
    };
    let run = move |task: &Task| {
        let ([sum, a, b], first) = (task.take()?, if is_upper { task.count } else { 0 });
        let flip = if subtracts { sign(half) } else { Bits::ZERO };
        task.lanes(|index| {
            let inputs =
                [widened(a.at(first + index) ^ flip), widened(b.at(first + index)), sum.at(index)];
            task.leeway.apply(to, operation, &inputs.map(|it| (it, to)))
        })
    };
    Some(Kernel::new(run).on(Float, Float, Summed(2)))
}

/// Pairs of lanes are complex numbers. The last input turns the one before it by quarters.
fn multiply_turned(task: &Task) -> Option<Bits> {
    let (lane, [sum, a, b, code], fma) = (float(task.lane)?, task.take()?, operation("fma")?);
    let turns = code.bits.value as u32 & 3;
    task.lanes(|index| {
        let inputs = [a.at(index & !1 | turns & 1), turned(b, index, turns, lane), sum.at(index)];
        task.leeway.apply(lane, fma, &inputs.map(|it| (it, lane)))
    })
}

/// The last input is 0 for one quarter, and 1 for three.
fn add_turned(task: &Task) -> Option<Bits> {
    let (lane, [a, b, code], add) = (float(task.lane)?, task.take()?, operation("add")?);
    let turns = 1 + 2 * (code.bits.value as u32 & 1);
    task.lanes(|index| {
        task.leeway.apply(lane, add, &[(a.at(index), lane), (turned(b, index, turns, lane), lane)])
    })
}

/// A lane of complex numbers that are multiplied by `i` some times.
fn turned(numbers: Vector, index: u32, turns: u32, lane: Lane) -> Bits {
    let is_negated = if index.is_multiple_of(2) { turns == 1 || turns == 2 } else { turns >= 2 };
    numbers.at(index ^ turns & 1) ^ if is_negated { sign(lane) } else { Bits::ZERO }
}
