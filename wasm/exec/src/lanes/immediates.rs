//! The encodings of vector and floating-point immediates.

use super::Lane;
use crate::Bits;

/// NEON's and MVE's: `op`, four bits of `cmode`, and a byte. The result fills 128 bits.
pub fn vector(encoded: u32) -> Bits {
    let (mode, byte) = (encoded >> 8 & 31, Bits::from(encoded).low(8));
    match mode {
        0x1e => Bits::join(8, (0..8).map(|bit| byte.bit(bit).sign_extended(1))).splat(64),
        _ => match mode & 15 {
            mode @ 0..8 => (byte << (mode / 2 * 8)).splat(32),
            mode @ 8..12 => (byte << ((mode & 2) * 4)).splat(16),
            mode @ 12..14 => (!(!byte << (8 << (mode & 1)))).splat(32),
            14 => byte.splat(8),
            _ => float(encoded, 32).splat(32),
        },
    }
}

/// A sign, three bits of exponent and four of fraction.
pub fn float(encoded: u32, bits: u32) -> Bits {
    let exponent = (encoded >> 4 & 7) ^ 4;
    let magnitude = f64::from((16 + (encoded & 15)) << exponent) / 128.0;
    let value = if encoded & 128 != 0 { -magnitude } else { magnitude };
    Bits::of(Lane::float(bits).round(value).unwrap_or_default())
}
