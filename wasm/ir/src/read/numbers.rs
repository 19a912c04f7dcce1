//! Integer and floating-point literals.

use crate::{Constant, FloatKind, float, sign_extend};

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
            return Some(Constant::WideInt(text.to_owned()));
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
        return float::exactly(kind, text.parse().ok()?);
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
