//! Keeps the flags, attributes and keys that LLVM 22 does not have.

use super::Reader;
use crate::FlagPlace;
use crate::fault::{Fault, Parsed, Span};
use crate::yaml::{Entry, Node};

impl Reader<'_, '_> {
    pub(super) fn note_unknown(&mut self, span: Span, what: String, is_significant: bool) {
        let unknown = &mut self.function.unknown;
        unknown.is_present = true;
        if is_significant {
            unknown.significant.get_or_insert_with(|| what.clone());
        }
        self.context.warn(span, format!("LLVM 22 does not have {what}"));
    }

    /// Takes the next word as a flag, if it looks like one and `follows` accepts what is after it.
    pub(super) fn unknown_flag(&mut self, place: FlagPlace, follows: fn(&str) -> bool) -> bool {
        let (start, word) = (self.at, self.peek_word());
        let is_flag = word.starts_with(|c: char| c.is_ascii_lowercase())
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
            && self.rest()[word.len()..].strip_prefix(' ').is_some_and(follows);
        if is_flag {
            self.advance(word.len());
            let line = self.context.lines.number(start);
            self.function.unknown.flags.entry((line, place)).or_default().extend([word, " "]);
            self.note_unknown(start..start + word.len(), format!("the flag `{word}`"), true);
        }
        is_flag
    }

    /// A key that is one slip of the finger from a `known` one is an error.
    pub(super) fn unknown_key<'k>(
        &mut self,
        entry: &Entry,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Parsed<()> {
        let Entry { key, key_span, node, .. } = entry;
        if let Some(meant) = known.into_iter().find(|it| strsim::osa_distance(key, it) == 1) {
            let message = format!("unknown key '{key}'; did you mean '{meant}'?");
            return Err(Fault::new(key_span.clone(), message));
        }
        let is_default = node.is_empty() || matches!(node.text(), Ok("false" | "0"));
        self.note_unknown(key_span.clone(), format!("the key `{key}`"), !is_default);
        Ok(())
    }

    pub(super) fn other_keys(&mut self, node: &Node, known: &[&str]) -> Parsed<()> {
        let mut others = node.entries()?.iter().filter(|entry| !known.contains(&entry.key));
        others.try_for_each(|entry| self.unknown_key(entry, known.iter().copied()))
    }
}

/// After a flag come more flags, which are plain words, and then what `is_subject` accepts.
fn leads_to(rest: &str, is_subject: fn(&str) -> bool) -> bool {
    const MOST_FLAGS: usize = 32;
    let is_plain = |word: &str| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let mut words = rest.split([' ', '\n']).take(MOST_FLAGS);
    words.find(|word| is_subject(word) || !is_plain(word)).is_some_and(is_subject)
}

pub(super) fn leads_to_opcode(rest: &str) -> bool {
    leads_to(rest, |word| {
        word.starts_with(char::is_alphabetic) && word.contains(char::is_uppercase)
    })
}

pub(super) fn leads_to_register(rest: &str) -> bool {
    leads_to(rest, |word| word.starts_with(['$', '%']))
}

pub(super) fn leads_to_access(rest: &str) -> bool {
    leads_to(rest, |word| matches!(word, "load" | "store"))
}
