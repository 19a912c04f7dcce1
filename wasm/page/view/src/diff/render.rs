//! A line as it is drawn: whole, or as Compact leaves it.

use std::borrow::Cow;

use passlens_syntax::listing::{LineKind, Listing, Token, TokenKind};

use super::readable::Names;
use super::{Diff, DiffOptions};
use crate::{Change, LineView, Side, Span};

const TAB_STOP: u32 = 8;

/// A token that is drawn.
struct Piece<'a> {
    /// Its position among the line's tokens.
    index: usize,
    token: &'a Token,
    text: Cow<'a, str>,
    mangled: Option<&'a str>,
    spaces_before: u32,
    /// In the snapshot's own line, in characters from 1.
    column: u32,
}

fn pieces(listing: &Listing, line: u32, options: DiffOptions) -> impl Iterator<Item = Piece<'_>> {
    let mut names = if options.readable { Names::on(listing, line) } else { Names::default() };
    let (mut offset, mut column, mut drawn) = (listing.line_start(line), 1, 0);
    listing.tokens(line).iter().enumerate().filter_map(move |(index, token)| {
        let gap = listing.slice(offset..token.start);
        let length = listing.text_of(token).chars().count() as u32;
        offset = token.end;
        column += gap.len() as u32 + length;
        let advance = |at: u32, byte| {
            if byte == b'\t' { (at + 1).next_multiple_of(TAB_STOP) } else { at + 1 }
        };
        let spaces_before = match options.compact {
            true if !token.is_visible() => return None,
            true if drawn == 0 => listing.line(line).indent.into(),
            true => u32::from(!gap.is_empty()),
            false => gap.bytes().fold(drawn, advance) - drawn,
        };
        let (text, mangled) = names.draw(listing, token)?;
        drawn += spaces_before + text.chars().count() as u32;
        Some(Piece { index, token, text, mangled, spaces_before, column: column - length })
    })
}

/// In characters.
pub fn width(listing: &Listing, line: u32, options: DiffOptions) -> u32 {
    pieces(listing, line, options).map(|it| it.spaces_before + it.text.chars().count() as u32).sum()
}

pub fn plain_text(listing: &Listing, line: u32, options: DiffOptions) -> String {
    let mut text = String::new();
    for piece in pieces(listing, line, options) {
        text.extend(std::iter::repeat_n(' ', piece.spaces_before as usize));
        text.push_str(&piece.text);
    }
    text
}

impl Diff {
    pub(crate) fn line_view(&self, side: Side, line: u32, change: Change) -> LineView {
        let listing = &self.listings[side];
        let facts = listing.line(line);
        LineView {
            side,
            line,
            change,
            partner: self.pairing.lines.partner(side, line),
            instruction: facts.id,
            is_instruction: facts.kind == LineKind::Instruction,
            block: facts.block.map(|block| listing.label(block).to_owned()),
            spans: self.spans(side, line),
        }
    }

    fn spans(&self, side: Side, line: u32) -> Vec<Span> {
        let listing = &self.listings[side];
        let changed = self.changed_tokens(side, line);
        let mut spans: Vec<Span> = vec![];
        for Piece { index, token, text, mangled, spaces_before, column } in
            pieces(listing, line, self.options)
        {
            // To the lexer, MSVC's symbols start with punctuation, and assembly's are mere words.
            let is_bare =
                matches!(token.kind, TokenKind::Plain | TokenKind::Keyword | TokenKind::String);
            let span = Span {
                text: text.into_owned(),
                kind: if mangled.is_some() && is_bare { TokenKind::Global } else { token.kind },
                symbol: token.symbol.map(|symbol| listing.symbols[symbol].name.to_string()),
                role: token.role,
                operand: token.operand,
                detail: token.detail,
                changed: changed[index],
                mangled: mangled.map(str::to_owned),
                column,
            };
            if spaces_before > 0 {
                let space = space_between(spans.last(), &span, spaces_before);
                push_joined(&mut spans, space);
            }
            push_joined(&mut spans, span);
        }
        spans
    }
}

/// A space has the marks that both its neighbours have, so that they are drawn as one.
fn space_between(previous: Option<&Span>, next: &Span, length: u32) -> Span {
    Span {
        text: " ".repeat(length as usize),
        kind: TokenKind::Plain,
        symbol: None,
        role: None,
        operand: next.operand.filter(|_| previous.is_some_and(|it| it.operand == next.operand)),
        detail: next.detail,
        changed: next.changed && previous.is_some_and(|it| it.changed),
        mangled: None,
        column: next.column.saturating_sub(length).max(1),
    }
}

fn push_joined(spans: &mut Vec<Span>, span: Span) {
    let marks = |span: &Span| (span.kind, span.operand, span.detail, span.changed);
    match spans.last_mut() {
        Some(last) if span.kind == TokenKind::Plain && marks(last) == marks(&span) => {
            last.text.push_str(&span.text);
        }
        _ => spans.push(span),
    }
}
