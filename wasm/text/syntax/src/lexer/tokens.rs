//! Splits any line into tokens. A string or a comment that is not closed runs to the line's end.

use std::ops::Range;

use super::{Reach, block_comment_end, byte_at, is_name_byte, number, run_end, string_end};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, an opcode or a name, with any sigil and quotes.
    Word,
    Number,
    String,
    Comment,
    /// One character, or the `::` before memory operands.
    Punctuation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    pub kind: Kind,
    /// A byte offset into the whole text.
    pub start: usize,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The tokens of `source[line]`, which cover all of it but its white space.
#[inline]
pub fn tokens<'a>(
    source: &'a str,
    line: Range<usize>,
    comment_mark: Option<&'a str>,
) -> impl Iterator<Item = Token<'a>> {
    let (text, mut end) = (&source[..line.end], line.start);
    std::iter::from_fn(move || {
        let start = run_end(text, end, |byte| byte.is_ascii_whitespace());
        let first = *text.as_bytes().get(start)?;
        let kind;
        (kind, end) = match comment_mark {
            Some(mark) if first == mark.as_bytes()[0] && text[start..].starts_with(mark) => {
                (Kind::Comment, text.trim_ascii_end().len())
            }
            _ => token_at(text, start),
        };
        Some(Token { kind, start, text: &text[start..end] })
    })
}

fn token_at(text: &str, start: usize) -> (Kind, usize) {
    let second = byte_at(text, start + 1);
    match (byte_at(text, start), second) {
        (b'"', _) => (Kind::String, quoted_end(text, start)),
        (b'/', b'*') => {
            (Kind::Comment, block_comment_end(text, start, Reach::Text).unwrap_or(text.len()))
        }
        (b':', b':') => (Kind::Punctuation, start + 2),
        (b'%' | b'@' | b'!' | b'$' | b'&' | b'#', b'"') => {
            (Kind::Word, quoted_end(text, start + 1))
        }
        (b'%' | b'@' | b'!' | b'&' | b'#', _) if is_word_byte(second) => {
            (Kind::Word, word_end(text, start + 1))
        }
        // In assembly's `table+4` or `(a)-info`, the sign is an operator.
        (b'+', _) | (b'-', b'a'..=b'z') if follows_operand(text, start) => {
            (Kind::Punctuation, start + 1)
        }
        // A number takes the letters after it, as in the slot index `16B`.
        _ if let Some((_, end)) = number(text, start) => (Kind::Number, word_end(text, end)),
        (b'-', _) if is_label(text, start) => (Kind::Word, word_end(text, start)),
        (first, _) if first != b'-' && is_word_byte(first) => (Kind::Word, word_end(text, start)),
        _ => (Kind::Punctuation, start + 1),
    }
}

/// Dumps print a block's name without quotes, whatever its letters. Every byte of a character
/// beyond ASCII counts, so that no token ends inside one.
#[inline]
fn is_word_byte(byte: u8) -> bool {
    is_name_byte(byte) || !byte.is_ascii()
}

/// A word may end in a quoted part, as `%ir."a b"` does.
fn word_end(text: &str, from: usize) -> usize {
    let end = run_end(text, from, is_word_byte);
    let is_quoted = byte_at(text, end) == b'"' && text[..end].ends_with('.');
    if is_quoted { quoted_end(text, end) } else { end }
}

fn quoted_end(text: &str, quote: usize) -> usize {
    string_end(text, quote, Reach::Text).unwrap_or(text.len())
}

fn follows_operand(text: &str, start: usize) -> bool {
    text[..start].ends_with(|last: char| !last.is_ascii_whitespace() && !"<([".contains(last))
}

/// A name that opens its line and has a colon after it.
fn is_label(text: &str, start: usize) -> bool {
    let before = text[..start].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with('\n')) && byte_at(text, word_end(text, start)) == b':'
}
