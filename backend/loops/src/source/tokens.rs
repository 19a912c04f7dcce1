//! The tokens of C and C++, without comments and without the preprocessor's lines.

use std::ops::Range;

/// Those of more than one character that the survey has to tell apart, the longest first.
const OPERATORS: [&str; 20] = [
    "<<=", ">>=", "->", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "==", "!=",
    "<=", ">=", "&&", "||", "::",
];

pub fn of(text: &str) -> Vec<Range<usize>> {
    let (mut tokens, mut at, mut starts_line) = (vec![], 0, true);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let (length, is_token) = match first {
            _ if first.is_whitespace() || first == '\u{feff}' => (first.len_utf8(), false),
            '#' if starts_line => (logical_line(rest), false),
            '/' if rest.starts_with("//") => (logical_line(rest), false),
            '/' if rest.starts_with("/*") => {
                (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), false)
            }
            '"' | '\'' => (quoted(rest, first), true),
            _ if rest.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit()) => {
                (number(rest), true)
            }
            _ if is_in_word(first) => (rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()), true),
            _ => (
                OPERATORS
                    .iter()
                    .find(|it| rest.starts_with(**it))
                    .map_or(first.len_utf8(), |it| it.len()),
                true,
            ),
        };
        if is_token {
            tokens.push(at..at + length);
        }
        starts_line = matches!(first, '\n' | '\r') || starts_line && !is_token;
        at += length;
    }
    tokens
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| is_in_word(c) && !c.is_ascii_digit())
}

fn logical_line(text: &str) -> usize {
    let mut ends = text.match_indices('\n').map(|(at, _)| at);
    ends.find(|&end| !text[..end].trim_end_matches('\r').ends_with('\\')).unwrap_or(text.len())
}

/// A quote that is never closed, as under `#if 0`, ends with its line.
fn quoted(text: &str, quote: char) -> usize {
    let mut characters = text.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => _ = characters.next(),
            '\n' => return at,
            _ if character == quote => return at + 1,
            _ => {}
        }
    }
    text.len()
}

fn number(text: &str) -> usize {
    let is_exponents = |at: usize| text[..at].ends_with(['e', 'E', 'p', 'P']);
    let continues = |&(at, c): &(usize, char)| {
        c.is_ascii_alphanumeric()
            || matches!(c, '.' | '\'')
            || matches!(c, '+' | '-') && is_exponents(at)
    };
    text.char_indices().take_while(continues).count()
}
