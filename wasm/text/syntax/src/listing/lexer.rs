//! Splits a line into words, numbers, strings and punctuation. The languages share these rules.

use std::ops::Range;

use crate::listing::{Token, TokenKind};

/// Appends the tokens of `source[line]`. Words, with any sigil, come out as `Keyword`, for the
/// language's reader to tell apart.
pub fn lex(source: &str, line: Range<usize>, comment_mark: Option<&str>, tokens: &mut Vec<Token>) {
    let text = &source[..line.end];
    let bytes = text.as_bytes();
    let mut start = line.start;
    while let Some(&first) = bytes.get(start) {
        if first.is_ascii_whitespace() {
            start += 1;
            continue;
        }
        let (end, kind) = match comment_mark {
            Some(mark) if first == mark.as_bytes()[0] && text[start..].starts_with(mark) => {
                (text.trim_ascii_end().len(), TokenKind::Comment)
            }
            _ => next_token(text, start),
        };
        tokens.push(Token::new(start, end, kind));
        start = end;
    }
}

fn next_token(text: &str, start: usize) -> (usize, TokenKind) {
    let bytes = text.as_bytes();
    let second = bytes.get(start + 1).copied().unwrap_or(b' ');
    match (bytes[start], second) {
        (b'"', _) => (string_end(bytes, start), TokenKind::String),
        (b'/', b'*') => {
            let end = text[start + 2..].find("*/").map_or(text.len(), |at| start + at + 4);
            (end, TokenKind::Comment)
        }
        (b':', b':') => (start + 2, TokenKind::Plain),
        (b'0'..=b'9', _) | (b'-', b'0'..=b'9') => (number_end(bytes, start), TokenKind::Immediate),
        (b'%' | b'@' | b'!' | b'$' | b'&' | b'#', b'"') => {
            (string_end(bytes, start + 1), TokenKind::Keyword)
        }
        (b'%' | b'@' | b'!' | b'&' | b'#', _) if is_word_byte(second) => {
            (word_end(bytes, start), TokenKind::Keyword)
        }
        (first, _) if first != b'-' && is_word_byte(first) => {
            (word_end(bytes, start), TokenKind::Keyword)
        }
        _ => (start + 1, TokenKind::Plain),
    }
}

/// Every byte of a character beyond ASCII counts, so that no token ends inside one.
fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-' | 0x80..)
}

/// A word may end in a quoted part, as `%ir."a b"` does.
fn word_end(bytes: &[u8], start: usize) -> usize {
    let length = bytes[start + 1..].iter().take_while(|&&byte| is_word_byte(byte)).count();
    let end = start + 1 + length;
    if bytes[end - 1] == b'.' && bytes.get(end) == Some(&b'"') {
        string_end(bytes, end)
    } else {
        end
    }
}

fn number_end(bytes: &[u8], start: usize) -> usize {
    let end = word_end(bytes, start);
    let has_signed_exponent = bytes[end - 1] == b'e' && bytes.get(end) == Some(&b'+');
    if has_signed_exponent { word_end(bytes, end) } else { end }
}

/// LLVM writes a quote within a string as `\22`, so the next quote ends it.
fn string_end(bytes: &[u8], quote: usize) -> usize {
    let length = bytes[quote + 1..].iter().position(|&byte| byte == b'"');
    length.map_or(bytes.len(), |length| quote + length + 2)
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The digits that `text` starts with, and the rest.
pub fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// How a token changes the depth of brackets.
pub fn nesting(text: &str) -> i32 {
    match text.as_bytes() {
        [b'(' | b'[' | b'<' | b'{'] => 1,
        [b')' | b']' | b'>' | b'}'] => -1,
        _ => 0,
    }
}

/// Numbers the operands among `tokens`, which commas outside brackets part.
pub fn number_operands(source: &str, tokens: &mut [Token]) {
    let (mut depth, mut operand) = (0, 0usize);
    for token in tokens.iter_mut().filter(|token| token.kind != TokenKind::Comment) {
        let text = token.text(source);
        depth += nesting(text);
        if text == "," && depth <= 0 {
            operand += 1;
        } else {
            token.operand = u16::try_from(operand).ok();
        }
    }
}
