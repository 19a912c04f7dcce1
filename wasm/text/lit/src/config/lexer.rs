//! Cuts Python into logical lines of tokens.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// A name, a number or an operator.
    Word(&'a str),
    Text {
        inside: &'a str,
        is_raw: bool,
    },
}

/// Brackets and backslashes continue it over several lines of the file.
pub struct Line<'a> {
    pub number: usize,
    pub indentation: usize,
    /// Its first line in the file.
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
}

const OPERATORS: [&str; 5] = ["==", "!=", "+=", "|=", "-="];

pub fn lines(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut number) = (Vec::new(), 1);
    let mut rest = text.trim_start_matches('\u{feff}');
    while let Some(first) = rest.lines().next() {
        let (tokens, after) = logical_line(rest);
        if !tokens.is_empty() {
            let indentation = first.len() - first.trim_start().len();
            lines.push(Line { number, indentation, text: first.trim(), tokens });
        }
        number += rest[..rest.len() - after.len()].matches('\n').count();
        rest = after;
    }
    lines
}

fn logical_line(mut rest: &str) -> (Vec<Token<'_>>, &str) {
    let (mut tokens, mut open) = (Vec::new(), 0);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\n' if open <= 0 => return (tokens, &rest[1..]),
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '\\' => rest.find('\n').map_or(rest.len(), |end| end + 1),
            _ if first.is_whitespace() => first.len_utf8(),
            _ => {
                open += i32::from("([{".contains(first)) - i32::from(")]}".contains(first));
                let (token, length) = text(rest).unwrap_or_else(|| word(rest, first));
                tokens.push(token);
                length
            }
        };
        rest = &rest[length..];
    }
    (tokens, rest)
}

fn word(rest: &str, first: char) -> (Token<'_>, usize) {
    let name = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    let operator = OPERATORS.iter().find(|operator| rest.starts_with(*operator));
    let length = operator.map_or(name.max(first.len_utf8()), |operator| operator.len());
    (Token::Word(&rest[..length]), length)
}

/// A string that is not closed takes the rest of the file, as a word that means nothing.
fn text(rest: &str) -> Option<(Token<'_>, usize)> {
    let is_raw = rest.starts_with('r');
    let quoted = &rest[usize::from(is_raw)..];
    let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|it| quoted.starts_with(it))?;
    let inside = &quoted[quote.len()..];
    let mut characters = inside.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == '\\' {
            characters.next();
        } else if inside[at..].starts_with(quote) {
            let length = rest.len() - inside.len() + at + quote.len();
            return Some((Token::Text { inside: &inside[..at], is_raw }, length));
        }
    }
    Some((Token::Word(rest), rest.len()))
}
