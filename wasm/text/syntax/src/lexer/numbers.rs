//! Integers, and every spelling of a floating-point number.

use super::{byte_at, run_end};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    /// Decimal digits, with any sign.
    Int,
    /// With a point, special as `+inf` is, or in hexadecimal, which in IR gives a float's bits.
    Float,
}

/// The number at `start`, if there is one, and its end.
#[inline]
pub fn number(text: &str, start: usize) -> Option<(Number, usize)> {
    match (byte_at(text, start), byte_at(text, start + 1)) {
        (b'0'..=b'9', _) => Some(unsigned(text, start)),
        (b'-' | b'+', b'0'..=b'9') => Some(unsigned(text, start + 1)),
        (b'-' | b'+', _) => special_end(text, start + 1).map(|end| (Number::Float, end)),
        (b'f', b'0') if byte_at(text, start + 2) == b'x' => {
            Some((Number::Float, alphanumeric_end(text, start)))
        }
        _ => None,
    }
}

fn unsigned(text: &str, start: usize) -> (Number, usize) {
    let byte = |at| byte_at(text, at);
    if (byte(start), byte(start + 1)) == (b'0', b'x') && byte(start + 2).is_ascii_alphanumeric() {
        let end = run_end(text, start, |byte| byte.is_ascii_alphanumeric() || byte == b'.');
        // As in `0x1.8p-3`.
        let has_signed_exponent = matches!((byte(end - 1), byte(end)), (b'p' | b'P', b'-' | b'+'));
        return (Number::Float, if has_signed_exponent { digits_end(text, end + 1) } else { end });
    }
    let end = digits_end(text, start);
    if byte(end) != b'.' {
        return (Number::Int, end);
    }
    let end = digits_end(text, end + 1);
    let exponent = end + 1 + usize::from(matches!(byte(end + 1), b'-' | b'+'));
    let has_exponent = matches!(byte(end), b'e' | b'E') && byte(exponent).is_ascii_digit();
    (Number::Float, if has_exponent { digits_end(text, exponent) } else { end })
}

/// What follows the sign in `+inf`, `-qnan`, `+nan(0x1)` or `+snan(0x1)`.
fn special_end(text: &str, start: usize) -> Option<usize> {
    let openings = ["inf", "qnan", "nan(", "snan("];
    let opening = openings.iter().find(|opening| text[start..].starts_with(**opening))?;
    let end = alphanumeric_end(text, start + opening.len());
    Some(end + usize::from(opening.ends_with('(') && byte_at(text, end) == b')'))
}

fn alphanumeric_end(text: &str, start: usize) -> usize {
    run_end(text, start, |byte| byte.is_ascii_alphanumeric())
}

#[inline]
pub fn digits_end(text: &str, start: usize) -> usize {
    run_end(text, start, |byte| byte.is_ascii_digit())
}

/// Whether `text` is decimal digits and nothing else.
pub fn is_number(text: &str) -> bool {
    !text.is_empty() && digits_end(text, 0) == text.len()
}

/// The digits that `text` starts with, and the rest.
pub fn split_number(text: &str) -> (&str, &str) {
    text.split_at(digits_end(text, 0))
}
