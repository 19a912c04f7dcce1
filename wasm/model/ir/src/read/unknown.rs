//! Words that LLVM 22 does not have, in the places where later releases add them.
//!
//! Such a word is told from a mistyped type, value or opcode by what follows it: an attribute or a
//! flag comes before the thing that its place needs, and a typo stands instead of that thing.

use std::ops::Range;

use super::lexer::{Kind, Token};
use super::{Error, Reader, Result, constants, insts, types};
use crate::{Flags, Unknown};

const LONGEST_NAME: usize = 80;

/// Words that go on with the definition or the instruction that they are in.
const GRAMMAR: [&str; 16] = [
    "addrspace",
    "alias",
    "align",
    "comdat",
    "constant",
    "externally_initialized",
    "gc",
    "global",
    "ifunc",
    "partition",
    "personality",
    "prefix",
    "prologue",
    "section",
    "to",
    "uselistorder",
];

/// What has to come after a word for it to be an attribute or a flag.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Before {
    Type,
    Value,
    /// A parameter's attributes, and those in a group, end at punctuation.
    Anything,
    /// The attributes of a function or a call, which the next statement may follow.
    EndOfLine,
}

impl Reader<'_> {
    pub fn note_unknown(&mut self, what: &str, span: Range<usize>) {
        let text = &self.text[span.clone()];
        let shown = text[..text.floor_char_boundary(LONGEST_NAME)].lines().next().unwrap_or("");
        let more = if shown.len() < text.len() { "…" } else { "" };
        self.unknown.push((span, format!("the {what} `{shown}{more}`")));
    }

    /// The first place of each spelling.
    pub fn locate_unknown(&mut self) {
        self.unknown.sort_by(|a, b| (&a.1, a.0.start).cmp(&(&b.1, b.0.start)));
        self.unknown.dedup_by(|a, b| a.1 == b.1);
        self.unknown.sort_by_key(|(span, _)| span.start);
        let all = self.unknown.drain(..);
        self.module.unknown =
            all.map(|(span, name)| Unknown { name, location: self.lines.locate(span) }).collect();
    }

    /// Whether the token `at` places ahead is on the line of the one before it.
    fn continues_line(&self, at: usize) -> bool {
        let start = self.ahead(at).span().start;
        let previous = (self.at + at).checked_sub(1).and_then(|at| self.tokens.get(at));
        previous
            .and_then(|it| self.text.get(it.span().end..start))
            .is_some_and(|gap| !gap.contains('\n'))
    }

    /// How many tokens the next word and its parentheses have.
    fn length_with_details(&self) -> usize {
        let (mut length, mut depth) = (1, 0);
        while depth > 0 || length == 1 && self.ahead(1).kind == Kind::Punct(b'(') {
            match self.ahead(length).kind {
                Kind::Punct(b'(') => depth += 1,
                Kind::Punct(b')') => depth -= 1,
                Kind::End => break,
                _ => {}
            }
            length += 1;
        }
        length
    }

    /// The word after the next one and its parentheses.
    pub fn word_after(&self) -> &str {
        self.spelling(self.ahead(self.length_with_details()))
    }

    pub fn is_at_unknown(&self, before: Before) -> bool {
        let word = self.word();
        let is_taken = word.is_empty()
            || GRAMMAR.contains(&word)
            || word == "uselistorder_bb"
            || types::is_type(word)
            || insts::is_opcode(word)
            || constants::starts_value(word);
        if is_taken {
            return false;
        }
        let length = self.length_with_details();
        let next = self.ahead(length);
        match (before, next.kind) {
            (Before::Anything, _) => true,
            (Before::EndOfLine, Kind::Group | Kind::Punct(b'{')) => true,
            (Before::EndOfLine, _) => self.continues_line(0),
            (Before::Value, kind) => !matches!(kind, Kind::Punct(b',' | b')') | Kind::End),
            (Before::Type, _) => self.continues_line(length) && self.may_start_type(next),
        }
    }

    fn may_start_type(&self, token: Token) -> bool {
        match token.kind {
            Kind::Word => !constants::starts_value(self.spelling(token)),
            Kind::Punct(b'[' | b'{' | b'<') | Kind::String => true,
            Kind::Local => {
                self.name(token).is_ok_and(|it| self.module.named_types.contains_key(&it))
            }
            _ => false,
        }
    }

    /// Takes a word with its arguments, if it has any: `word(…)`, `word=4`, `word 4`, `word "a"`.
    pub fn unknown_with_details(&mut self, what: &str, takes_bare: bool) -> Result<String> {
        let first = self.next();
        let mut text = self.spelling(first).to_owned();
        if self.is(b'(') {
            text += &format!("({})", self.details(", ")?);
        } else if self.is(b'=') || takes_bare && matches!(self.kind(), Kind::Int | Kind::String) {
            text.push(if self.eat(b'=') { '=' } else { ' ' });
            let argument = self.next();
            text += self.spelling(argument);
        }
        self.note_unknown(what, self.span_from(first));
        Ok(text)
    }

    pub fn unknown_flag(&mut self) -> Result<Flags> {
        let first = self.peek();
        // In a constant expression, the last pair of parentheses holds the operands.
        let word = if self.depth > 0 && self.word_after() != "(" {
            self.next();
            self.note_unknown("flag", first.span());
            self.spelling(first).to_owned()
        } else {
            self.unknown_with_details("flag", false)?
        };
        let words = &mut self.module.unknown_flags;
        let index = words.iter().position(|known| *known == word).unwrap_or(words.len());
        let too_many =
            || format!("the unknown flags are over the limit of {}", Flags::MOST_UNKNOWN);
        let flag = Flags::unknown(index).ok_or_else(|| Error::at(first, too_many()))?;
        words.extend((index == words.len()).then_some(word));
        Ok(flag)
    }
}
