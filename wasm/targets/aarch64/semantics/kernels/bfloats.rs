//! Floats that are the upper half of a `float`.

use passlens_exec::Bits;
use passlens_exec::lanes::Kind::{Float, Unsigned};
use passlens_exec::lanes::Lane;
use passlens_ir::FloatKind;
use passlens_ir::float::round;

use super::Widths::{Narrow, Same, Summed};
use super::floats::to_odd;
use super::{Kernel, Task, Vector};

const SINGLE: Lane = Lane::float(32);

pub fn named(mnemonic: &str) -> Option<Kernel> {
    let summing = |kernel: Kernel, group| Kernel {
        lane: Some(16),
        group,
        ..kernel.on(Unsigned, Float, Summed(2))
    };
    Some(match mnemonic {
        "bfcvt" => Kernel::new(narrow).on(Float, Unsigned, Same),
        "bfcvtn" => Kernel { lane: Some(16), ..Kernel::new(narrow).on(Float, Unsigned, Narrow) },
        "bfmlalb" => summing(Kernel::new(|task| multiply_add(task, 0)), 1),
        "bfmlalt" => summing(Kernel::new(|task| multiply_add(task, 1)), 1),
        "bfdot" => summing(
            Kernel::new(|task| {
                let [sum, a, b] = task.take()?;
                task.lanes(|index| add_products(sum.at(index), [(a, index), (b, index)]))
            }),
            2,
        ),
        "bfmmla" => summing(
            Kernel::new(|task| {
                let [sum, a, b] = task.take()?;
                task.lanes(|index| {
                    let add = |sum, half| {
                        add_products(sum, [(a, (index & 2) + half), (b, index % 2 * 2 + half)])
                    };
                    (0..2).fold(sum.at(index), add)
                })
            }),
            2,
        ),
        _ => return None,
    })
}

fn narrow(task: &Task) -> Option<Bits> {
    let [a] = task.take()?;
    let rounded = |[bits]: [u128; 1]| match SINGLE.operand(bits as i128) {
        value if value.is_nan() => bits >> 16 | 0x40,
        value => round(FloatKind::BFloat, value).unwrap_or(0),
    };
    task.lanes(|index| Bits::derive([a.at(index)], rounded))
}

fn multiply_add(task: &Task, parity: u32) -> Option<Bits> {
    let ([sum, a, b], fma) = (task.take()?, SINGLE.operation("fma")?);
    task.lanes(|index| {
        let [a, b] = [a, b].map(|it| it.at(2 * index + parity) << 16);
        task.leeway.apply(SINGLE, fma, &[a, b, sum.at(index)].map(|it| (it, SINGLE)))
    })
}

/// Adds the products of a pair of lanes of each vector. Every step rounds to odd, and has no denormals.
fn add_products(sum: Bits, pairs: [(Vector, u32); 2]) -> Bits {
    let flushed = |value: f64| {
        if value.abs() < f32::MIN_POSITIVE.into() { 0f64.copysign(value) } else { value }
    };
    let rounded = |value: f64, rest| match value {
        _ if value.abs() >= 2.0 * f64::from(f32::from_bits(0x7f00_0000)) => value * f64::INFINITY,
        _ => f64::from(f32::from_bits(to_odd(flushed(value), rest))),
    };
    let add = |a: f64, b: f64| {
        let [large, small] = if a.abs() < b.abs() { [b, a] } else { [a, b] };
        rounded(a + b, small - ((a + b) - large))
    };
    let [a, b] = pairs.map(|(vector, index)| vector.bits.lane(index, 32));
    Bits::word([sum, a, b], |[sum, a, b]| {
        let value = |bits: u32| flushed(f32::from_bits(bits).into());
        let products = [value(a << 16) * value(b << 16), value(a & !0xffff) * value(b & !0xffff)];
        let result = add(value(sum), add(rounded(products[0], 0.0), rounded(products[1], 0.0)));
        if result.is_nan() { 0x7fc0_0000 } else { (result as f32).to_bits() }
    })
}
