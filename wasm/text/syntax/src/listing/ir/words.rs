//! Tells IR's words apart.

use crate::listing::builder::Builder;
use crate::listing::token::hide;
use crate::listing::{Detail, Listing, Role, SourceLocation, TokenKind};
use crate::words::ir::{CONSTANTS, is_type};

/// Classifies the current line. Every local that is no block is a value, until
/// `mark_named_types` has seen which are defined.
pub fn classify(builder: &mut Builder, opcode: Option<usize>) {
    let is_phi = opcode.is_some_and(|index| builder.word(index) == "phi");
    for index in 0..builder.tokens.len() {
        if Some(index) == opcode {
            builder.tokens[index].kind = TokenKind::Opcode;
        } else if builder.tokens[index].kind == TokenKind::Keyword {
            classify_word(builder, index, is_phi);
        }
    }
    hide_comment(builder);
}

fn classify_word(builder: &mut Builder, index: usize, is_phi: bool) {
    let word = builder.word(index);
    let previous = index.checked_sub(1).map_or("", |it| builder.word(it));
    let (name, kind) = match word.as_bytes()[0] {
        b'%' if previous == "label"
            || is_phi && previous == "," && builder.word(index + 1) == "]" =>
        {
            (&word[1..], TokenKind::Block)
        }
        b'%' => (word, TokenKind::Value),
        b'@' => (word, TokenKind::Global),
        _ => {
            builder.tokens[index].kind = kind_of(word);
            if matches!(word, "!dbg" | "!DIAssignID") {
                let attachment = index - usize::from(previous == ",")..index + 2;
                hide(builder.tokens.get_mut(attachment).unwrap_or(&mut []), Detail::DebugData);
            }
            return;
        }
    };
    builder.name_token(index, name, kind);
    builder.tokens[index].role = Some(Role::Use);
}

fn kind_of(word: &str) -> TokenKind {
    match word {
        _ if word.starts_with(['!', '#']) => TokenKind::Metadata,
        "x" | "vscale" => TokenKind::Type,
        _ if is_type(word) => TokenKind::Type,
        _ if CONSTANTS.contains(&word) => TokenKind::Immediate,
        _ => TokenKind::Keyword,
    }
}

pub fn hide_comment(builder: &mut Builder) {
    if let Some(last) = builder.tokens.last_mut().filter(|it| it.kind == TokenKind::Comment) {
        let is_location = SourceLocation::in_comment(last.text(builder.source)).is_some();
        last.detail = Some(if is_location { Detail::DebugData } else { Detail::Annotation });
    }
}

/// `%struct.node` looks like a value, but nothing defines it. Without a header, values too are
/// defined out of sight, so the front ends' habits of naming decide.
pub fn mark_named_types(listing: &mut Listing, has_header: bool) {
    let mut is_defined = vec![false; listing.symbols.len()];
    for token in listing.tokens.iter().filter(|token| token.role == Some(Role::Def)) {
        if let Some(symbol) = token.symbol {
            is_defined[symbol.as_u32() as usize] = true;
        }
    }
    for (id, symbol) in listing.symbols.iter_mut() {
        let named_as_a_type =
            ["%struct.", "%class.", "%union.", "%\""].iter().any(|it| symbol.name.starts_with(it));
        if symbol.kind == TokenKind::Value
            && !is_defined[id.as_u32() as usize]
            && (named_as_a_type || has_header && !symbol.is_numbered)
        {
            symbol.kind = TokenKind::Type;
        }
    }
    for token in &mut listing.tokens {
        if token.symbol.is_some_and(|symbol| listing.symbols[symbol].kind == TokenKind::Type) {
            (token.kind, token.symbol, token.role) = (TokenKind::Type, None, None);
        }
    }
}
