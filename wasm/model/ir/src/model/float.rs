//! Conversions between `f64` and the bits of the formats that it can hold exactly.

use super::FloatKind;

const DOUBLE_FRACTION: u32 = 52;

/// The widths of the exponent and of the fraction.
fn narrow_format(kind: FloatKind) -> Option<(u32, u32)> {
    match kind {
        FloatKind::Half => Some((5, 10)),
        FloatKind::BFloat => Some((8, 7)),
        FloatKind::Float => Some((8, 23)),
        _ => None,
    }
}

fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << DOUBLE_FRACTION)
}

/// The value of a float's bits; a NaN keeps its payload. `None` for the formats wider than double.
pub fn widen(kind: FloatKind, bits: u128) -> Option<f64> {
    let bits = bits as u64;
    if kind == FloatKind::Double {
        return Some(f64::from_bits(bits));
    }
    let (exponent_bits, fraction_bits) = narrow_format(kind)?;
    let all_ones = (1 << exponent_bits) - 1;
    let (exponent, fraction) =
        (bits >> fraction_bits & all_ones, bits & ((1 << fraction_bits) - 1));
    let scale = |exponent: u64| {
        power_of_two(exponent as i32 - (all_ones / 2) as i32 - fraction_bits as i32)
    };
    let magnitude = match exponent {
        0 => (fraction as f64 * scale(1)).to_bits(),
        _ if exponent == all_ones => {
            f64::INFINITY.to_bits() | fraction << (DOUBLE_FRACTION - fraction_bits)
        }
        _ => ((fraction | 1 << fraction_bits) as f64 * scale(exponent)).to_bits(),
    };
    Some(f64::from_bits(magnitude | (bits >> (exponent_bits + fraction_bits) & 1) << 63))
}

/// The bits of the nearest value of a format, ties to even. `None` for those wider than double.
pub fn round(kind: FloatKind, value: f64) -> Option<u128> {
    let bits = value.to_bits();
    if kind == FloatKind::Double {
        return Some(bits.into());
    }
    let (exponent_bits, fraction_bits) = narrow_format(kind)?;
    let bias = (1 << (exponent_bits - 1)) - 1;
    let infinity = ((1u64 << exponent_bits) - 1) << fraction_bits;
    let exponent = ((bits >> DOUBLE_FRACTION & 0x7ff) as i32 - 1023).max(1 - bias);
    let magnitude = if value.is_nan() {
        let payload = bits << 12 >> (64 - fraction_bits);
        infinity | if payload == 0 { 1 << (fraction_bits - 1) } else { payload }
    } else if exponent > bias {
        infinity
    } else {
        // The leading bit of the significand adds one to the exponent, as does a carry out of it.
        let steps = value.abs() / power_of_two(exponent - fraction_bits as i32);
        (((exponent + bias - 1) as u64) << fraction_bits) + steps.round_ties_even() as u64
    };
    Some((magnitude | bits >> 63 << (exponent_bits + fraction_bits)).into())
}

/// The bits of a value in a format, if nothing is lost.
pub fn exactly(kind: FloatKind, value: f64) -> Option<u128> {
    round(kind, value).filter(|&bits| widen(kind, bits).map(f64::to_bits) == Some(value.to_bits()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_half_survives_a_round_trip() {
        for bits in 0..=0xffff {
            let value = widen(FloatKind::Half, bits).unwrap();
            assert_eq!(exactly(FloatKind::Half, value), Some(bits), "{bits:#x}");
        }
    }

    #[test]
    fn floats_round_as_the_machine_rounds() {
        let ties = [1.0 + 2f64.powi(-24), 1.0 + 3.0 * 2f64.powi(-24), 2f64.powi(-150)];
        for value in [0.1, -0.0, 1e-40, 3.402_823_57e38, 1e300, -1e-300].into_iter().chain(ties) {
            assert_eq!(round(FloatKind::Float, value), Some((value as f32).to_bits().into()));
        }
    }
}
