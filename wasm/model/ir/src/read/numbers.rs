//! Integer and floating-point literals.

use crate::{Constant, FloatKind, float, sign_extend, truncate};

/// A decimal, `u0x` or `s0x` literal. As in LLVM, one that is too large for its type wraps.
pub fn integer(text: &str, bits: u32) -> Option<Constant> {
    let hex = text.strip_prefix("u0x").or_else(|| text.strip_prefix("s0x"));
    let (digits, radix) = hex.map_or((text.trim_start_matches(['-', '+']), 10), |hex| (hex, 16));
    let is_signed_hex = text.starts_with('s');
    let mut value = digits.chars().try_fold(0u128, |value, digit| {
        Some(value.wrapping_mul(radix.into()).wrapping_add(digit.to_digit(radix)?.into()))
    })?;
    if bits > 128 {
        let fits = u128::from_str_radix(digits, radix).is_ok();
        if !fits || value != 0 && (text.starts_with('-') || is_signed_hex) {
            return Some(Constant::Written(text.to_owned()));
        }
    }
    if is_signed_hex {
        // The highest bit that is set is the sign.
        value = sign_extend(value, 128 - value.leading_zeros()) as u128;
    }
    Some(Constant::Int(if text.starts_with('-') { value.wrapping_neg() } else { value }))
}

/// The bits of a literal, if the type can hold it exactly.
pub fn float_bits(text: &str, kind: FloatKind) -> Option<u128> {
    let Some(hex) = text.strip_prefix("0x") else {
        return float::exactly(kind, text.parse().ok().filter(|_| text.contains('.'))?);
    };
    let bits = |digits: &str| match digits {
        "" => Some(0),
        _ => u64::from_str_radix(digits, 16).ok().map(u128::from),
    };
    let (format, digits) = hex.split_at_checked(1)?;
    match (format, kind) {
        ("H", FloatKind::Half) | ("R", FloatKind::BFloat) => bits(digits).filter(|&n| n <= 0xffff),
        ("K", FloatKind::X86Fp80) => {
            let (high, low) = digits.split_at(digits.len().min(4));
            Some(bits(high)? << 64 | bits(low)?)
        }
        ("L", FloatKind::Fp128) | ("M", FloatKind::PpcFp128) => {
            let (low, high) = digits.split_at_checked(16).unwrap_or(("", digits));
            // LLVM ignores any digits beyond these.
            let high = &high[..high.len().min(16)];
            Some(bits(high)? << 64 | bits(low)?)
        }
        _ => float::exactly(kind, f64::from_bits(bits(hex)? as u64)),
    }
}

/// What only LLVM 23 reads: `f0x3F80`, `+inf`, `-qnan`, `+nan(0x1)`, `+snan(0x1)`, `0x1.8p3`, and a
/// decimal that has to be rounded.
pub fn newer_float(text: &str, kind: FloatKind) -> Option<Constant> {
    if let Some(digits) = text.strip_prefix("f0x") {
        let bits = u128::from_str_radix(digits, 16).ok()?;
        return (truncate(bits, kind.bits()) == bits).then_some(Constant::Float(bits));
    }
    let unsigned = text.trim_start_matches(['-', '+']);
    let is_number = unsigned.contains('.');
    if !is_number && !unsigned.starts_with(char::is_alphabetic) {
        return None;
    }
    let Some(infinity) = float::round(kind, f64::INFINITY) else {
        return Some(Constant::Written(text.to_owned()));
    };
    let quiet = 1 << (infinity.trailing_zeros() - 1);
    let payload = |name: &str| {
        let digits = unsigned.strip_prefix(name)?.strip_prefix("(0x")?.strip_suffix(')')?;
        u128::from_str_radix(digits, 16).ok().filter(|&payload| payload < quiet)
    };
    let magnitude = match unsigned {
        "inf" => infinity,
        "qnan" => infinity | quiet,
        _ if is_number => finite(unsigned, kind).filter(|&bits| bits != infinity)?,
        _ => {
            infinity
                | payload("nan").map(|it| it | quiet).or(payload("snan").filter(|&it| it != 0))?
        }
    };
    Some(Constant::Float(magnitude | u128::from(text.starts_with('-')) << (kind.bits() - 1)))
}

fn finite(unsigned: &str, kind: FloatKind) -> Option<u128> {
    let Some(hex) = unsigned.strip_prefix("0x") else {
        return match kind {
            // By way of a double it would be rounded twice.
            FloatKind::Float => Some(unsigned.parse::<f32>().ok()?.to_bits().into()),
            _ => float::round(kind, unsigned.parse().ok()?),
        };
    };
    let (digits, exponent) = hex.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.')?;
    let significand = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    // In two steps, as the whole power of two may be too small for a double.
    let scaled = significand as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    float::round(kind, scaled)
}
