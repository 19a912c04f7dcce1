//! Where words, names, numbers, strings and comments end, in IR, MIR and machine dumps alike.
//!
//! Each function takes a text and the byte offset at which something starts, and gives the offset
//! at which it ends, so a reader scans only what its grammar expects next. [`tokens`] splits a
//! whole line, for the readers that have no grammar.

mod numbers;
mod tokens;

pub use numbers::{Number, digits_end, is_number, number, split_number};
pub use tokens::{Kind, Token, tokens};

/// How far a string or a `/* comment */` may run: in IR over several lines, in MIR not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Line,
    Text,
}

/// A character of a name without quotes, and of a word of MIR such as `early-clobber`.
#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-' | b'.' | b'$')
}

/// The end of the bytes from `start` on that are `wanted`.
#[inline]
pub fn run_end(text: &str, start: usize, wanted: impl Fn(u8) -> bool) -> usize {
    let (bytes, mut end) = (text.as_bytes(), start);
    while end < bytes.len() && wanted(bytes[end]) {
        end += 1;
    }
    end
}

/// The end of a name without quotes, whose sigil is before `start`.
#[inline]
pub fn name_end(text: &str, start: usize) -> usize {
    run_end(text, start, is_name_byte)
}

/// The end of a keyword of IR. Unlike a name, it stops at `-` and `.`.
#[inline]
pub fn keyword_end(text: &str, start: usize) -> usize {
    run_end(text, start, |byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The end of the string whose opening quote is at `start`, if it is closed. LLVM writes a quote
/// within a string as `\22`, so the next quote closes it.
#[inline]
pub fn string_end(text: &str, start: usize, reach: Reach) -> Option<usize> {
    let (quote, inside) = (text.as_bytes()[start], &text.as_bytes()[start + 1..]);
    let length = match reach {
        Reach::Line => memchr::memchr2(quote, b'\n', inside).filter(|&at| inside[at] == quote),
        Reach::Text => memchr::memchr(quote, inside),
    };
    length.map(|length| start + length + 2)
}

/// The end of the comment whose `/*` is at `start`, if it is closed.
pub fn block_comment_end(text: &str, start: usize, reach: Reach) -> Option<usize> {
    let inside = &text.as_bytes()[start + 2..];
    let stops = |pair: &[u8]| pair == b"*/" || (pair[0] == b'\n' && reach == Reach::Line);
    let length = inside.windows(2).position(stops).filter(|&at| inside[at] == b'*')?;
    Some(start + length + 4)
}

/// The end of the line that `start` is on, and so of a `;` comment, before the `\n`.
#[inline]
pub fn line_end(text: &str, start: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[start..]).map_or(text.len(), |length| start + length)
}

/// The byte at an offset; 0 past the end.
#[inline]
fn byte_at(text: &str, at: usize) -> u8 {
    text.as_bytes().get(at).copied().unwrap_or(0)
}
