//! MIR of any dialect and target, and the machine dumps of `-print-after`.

pub mod conditions;
mod edges;
mod instruction;
pub mod operands;
mod words;

use crate::lexer::{is_number, split_number};
use crate::listing::builder::Builder;
use crate::listing::token::hide;
use crate::listing::{Detail, LineKind, Listing, Role, Syntax, TokenKind};

pub fn read(text: &str, is_dump: bool) -> Listing {
    let mut builder = Builder::new(Syntax::Machine, text);
    let mut words = words::Classifier::new(text);
    for line in Builder::lines_of(text) {
        builder.lex(line.clone(), Some(";"));
        let first = usize::from(builder.word(0).strip_suffix('B').is_some_and(is_number));
        hide(&mut builder.tokens[..first], Detail::Annotation);
        words.classify(&mut builder);
        let kind = read_line(&mut builder, first, is_dump);
        builder.end_line(line, kind);
    }
    let mut listing = builder.finish();
    listing.set_edges(edges::find(&listing));
    listing
}

/// `first` is the first token after any slot index.
fn read_line(builder: &mut Builder, first: usize, is_dump: bool) -> LineKind {
    let word = builder.word(first);
    match (word, builder.word(first + 1)) {
        ("#", "End") => {
            builder.leave_block();
            LineKind::Annotation
        }
        ("save", _) | ("restore", "points") if is_empty_save_point(builder) => LineKind::Annotation,
        _ if word.starts_with("bb.") && builder.tokens[first].kind == TokenKind::Block => {
            read_label(builder, first)
        }
        _ if word.starts_with(';') => LineKind::Annotation,
        _ if !builder.is_in_block() => read_header(builder),
        ("successors", ":") => read_list(builder, LineKind::Successors),
        ("liveins", ":") => read_list(builder, LineKind::LiveIns),
        ("}", _) => LineKind::Other,
        _ => instruction::read(builder, first, is_dump),
    }
}

/// LLVM 22 spends three lines of each dump on saying that there are none.
fn is_empty_save_point(builder: &Builder) -> bool {
    !builder.is_in_block() && (builder.word(1) == "/" || builder.word(3) == "empty")
}

fn read_label(builder: &mut Builder, first: usize) -> LineKind {
    let words = || (first + 1..builder.tokens.len()).map(|index| builder.word(index));
    let ir_block = words().find_map(|word| word.strip_prefix("%ir-block."));
    let ir_block = builder.word(first + 1).strip_prefix('.').or(ir_block);
    let number = split_number(&builder.word(first)["bb.".len()..]).0.parse().ok();
    let label = &mut builder.tokens[first];
    label.role = Some(Role::Def);
    if let Some(symbol) = label.symbol {
        builder.start_block(symbol, ir_block, number);
    }
    hide_comment(builder);
    LineKind::Label
}

/// A dump's properties, frame objects, jump tables, constants and live-ins.
fn read_header(builder: &mut Builder) -> LineKind {
    for token in builder.tokens.iter_mut().filter(|token| token.kind == TokenKind::Keyword) {
        token.kind = TokenKind::Comment;
    }
    LineKind::Other
}

fn read_list(builder: &mut Builder, kind: LineKind) -> LineKind {
    for token in builder.tokens.iter_mut().filter(|token| token.symbol.is_some()) {
        token.role = Some(Role::Use);
    }
    hide_comment(builder);
    kind
}

fn hide_comment(builder: &mut Builder) {
    if let Some(last) = builder.tokens.last_mut().filter(|it| it.kind == TokenKind::Comment) {
        last.detail = Some(Detail::Annotation);
    }
}
