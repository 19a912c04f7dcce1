//! Hovers: what the instruction on a line of a snapshot does.
//!
//! It needs only that line, so it serves the snapshots of a dump log as well.

mod intrinsics;
mod opcodes;
mod shuffles;

use crate::intrinsics::without_types;
use crate::read::lexer::{self, Kind};
use crate::{Intrinsic, Tail};

/// A title, and sentences with `backticks` around code. Lines count from 0.
pub fn explain(text: &str, line: u32) -> Option<(String, Vec<String>)> {
    let line = text.lines().nth(line as usize)?;
    let tokens: Vec<_> =
        lexer::tokens(line).into_iter().map(|t| (t.kind, &line[t.span()])).collect();
    let after_name =
        if let [(Kind::Local, _), (_, "="), rest @ ..] = &tokens[..] { rest } else { &tokens[..] };
    let start = after_name.iter().position(|(_, word)| Tail::parse(word).is_none())?;
    let (opcode, operands) = (after_name[start].1, &after_name[start + 1..]);
    let callee = operands
        .iter()
        .find(|(kind, _)| *kind == Kind::Global)
        .filter(|_| matches!(opcode, "call" | "invoke"));
    if let Some(name) = callee.and_then(|(_, name)| name.strip_prefix("@llvm.")) {
        let name = Intrinsic::find(name).map_or_else(|| without_types(name), |known| known.name);
        return Some((format!("llvm.{name}"), intrinsics::describe(name)));
    }
    let mut details = vec![opcodes::describe(opcode)?.to_owned()];
    let words = after_name.iter().filter(|(kind, _)| *kind == Kind::Word).map(|&(_, word)| word);
    details.extend(
        words.take(MOST_MODIFIERS).filter_map(|word| opcodes::describe_modifier(opcode, word)),
    );
    if opcode == "shufflevector" {
        details.extend(shuffles::describe(operands));
    }
    Some((opcode.to_owned(), details))
}

/// Flags and predicates come early; later words belong to operands.
const MOST_MODIFIERS: usize = 10;

/// A line's token, and its text.
type Token<'a> = (Kind, &'a str);

/// The text after a key in a table of `key: text` lines. Keys may share a line: `a b: text`.
fn look_up(table: &'static str, key: &str) -> Option<&'static str> {
    let mut rows = table.lines().filter_map(|line| line.split_once(": "));
    Some(rows.find(|(keys, _)| keys.split(' ').any(|one| one == key))?.1)
}
