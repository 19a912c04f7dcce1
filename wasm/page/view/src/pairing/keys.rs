//! Summaries of a line, from the strictest to the loosest. Lines with equal keys are candidates.

use passlens_syntax::listing::{LineKind, Listing, Role, Token, TokenKind};

use crate::hash::{self, mix};

/// How far `Keys::deep` looks up through the definitions of operands.
const DEPTH: usize = 2;

#[derive(Clone, Copy, Default)]
pub struct Keys {
    /// The shape, with those of the instructions that define its numbered operands.
    pub deep: u64,
    /// The shape, with the numbers of its values.
    pub exact: u64,
    /// What Compact shows, but for numbers that a printer gave.
    pub shape: u64,
}

pub fn of_lines(listing: &Listing) -> Vec<Keys> {
    let mut keys: Vec<_> = listing.line_numbers().map(|line| of_line(listing, line)).collect();
    let mut definitions = vec![0; listing.symbols.len()];
    for _ in 0..DEPTH {
        for line in listing.line_numbers().rev() {
            for (position, symbol) in (0..).zip(listing.symbols_of(line, Role::Def)) {
                let is_instruction = listing.line(line).kind == LineKind::Instruction;
                let key = if is_instruction { keys[line as usize].deep } else { 0 };
                definitions[symbol.as_u32() as usize] = mix(key, position);
            }
        }
        for (line, keys) in (0..).zip(&mut keys) {
            let used = listing.symbols_of(line, Role::Use).filter(|&symbol| {
                let symbol = &listing.symbols[symbol];
                symbol.is_numbered && symbol.kind == TokenKind::Value
            });
            keys.deep = used.map(|it| definitions[it.as_u32() as usize]).fold(keys.shape, mix);
        }
    }
    keys
}

fn of_line(listing: &Listing, line: u32) -> Keys {
    let kind = listing.line(line).kind as u64;
    let mut keys = Keys { deep: 0, exact: kind, shape: kind };
    for token in telling_tokens(listing, line) {
        let shape = shape_of(listing, token);
        let is_value = token.kind == TokenKind::Value;
        let exact = if is_value { hash::of_text(listing.text_of(token)) } else { shape };
        (keys.shape, keys.exact) = (mix(keys.shape, shape), mix(keys.exact, exact));
    }
    Keys { deep: keys.shape, ..keys }
}

/// What Compact shows of a line; or all of a line that it hides whole.
pub fn telling_tokens(listing: &Listing, line: u32) -> impl Iterator<Item = &Token> {
    let is_hidden = is_hidden_line(listing, line);
    listing.tokens(line).iter().filter(move |token| is_hidden || token.is_visible())
}

pub fn is_hidden_line(listing: &Listing, line: u32) -> bool {
    matches!(listing.line(line).kind, LineKind::Debug | LineKind::Annotation)
}

/// A token's text, or only its kind where a printer's number is all that it says.
pub fn shape_of(listing: &Listing, token: &Token) -> u64 {
    let is_numbered = token.symbol.is_some_and(|symbol| listing.symbols[symbol].is_numbered);
    if is_numbered || is_numbered_metadata(listing, token) {
        token.kind as u64
    } else {
        hash::of_text(listing.text_of(token))
    }
}

/// `!12` and `#3`, whose definitions are outside the function.
pub fn is_numbered_metadata(listing: &Listing, token: &Token) -> bool {
    token.kind == TokenKind::Metadata && listing.text_of(token).as_bytes()[1].is_ascii_digit()
}
