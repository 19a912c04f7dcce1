//! Attributes, attribute groups and calling conventions.

use super::lexer::{Kind, Token};
use super::unknown::Before;
use super::{Error, Reader, Result};
use crate::model::{
    AttributeForm, OLD_MEMORY_ATTRIBUTES, attribute_form, canonical_details, convention_name,
};
use crate::{Attribute, Attributes, AttrsId};

/// Conventions whose names do not end in `cc` start so.
const CONVENTION_FAMILIES: [&str; 6] =
    ["aarch64_", "amdgpu_", "ptx_", "spir_", "riscv_", "cheriot_"];

/// Of LLVM 23. It stands among a function's attributes, but may not go into a group.
const PREFERRED_ALIGNMENT: &str = "prefalign";

pub fn is_convention(word: &str) -> bool {
    word.starts_with("cc")
        || word.ends_with("cc")
        || CONVENTION_FAMILIES.iter().any(|family| word.starts_with(family))
}

impl Reader<'_> {
    /// The attributes of a parameter or of a result.
    pub fn value_attributes(&mut self, before: Before) -> Result<AttrsId> {
        let mut all = vec![];
        while let (token, Some(attribute)) = (self.peek(), self.attribute(before)?) {
            if attribute == Attribute::Flag("nocapture") {
                self.source.respell(token.span(), "captures(none)");
                all.push(Attribute::Detailed("captures", "none".into()));
            } else {
                all.push(attribute);
            }
        }
        Ok(self.intern_attributes(all))
    }

    pub fn is_at_known_attribute(&self) -> bool {
        attribute_form(self.word()).is_some()
    }

    pub fn intern_attributes(&mut self, all: Vec<Attribute>) -> AttrsId {
        if all.is_empty() { AttrsId::NONE } else { self.module.attributes.intern(Attributes(all)) }
    }

    /// The attributes of a function, a call or a variable, with those of the groups it names.
    pub fn function_attributes(&mut self) -> Result<Vec<Attribute>> {
        self.attribute_list(Before::EndOfLine)
    }

    fn attribute_list(&mut self, before: Before) -> Result<Vec<Attribute>> {
        let (mut all, mut old_memory) = (vec![], vec![]);
        loop {
            let token = self.peek();
            if self.eat_kind(Kind::Group).is_some() {
                // As in LLVM, a group that is never defined is empty.
                let number = self.parse_number(token, &self.spelling(token)[1..])?;
                all.extend(self.groups.get(&number).into_iter().flatten().cloned());
                continue;
            }
            match self.attribute(before)? {
                Some(Attribute::Flag(word))
                    if OLD_MEMORY_ATTRIBUTES.iter().any(|(old, _)| *old == [word]) =>
                {
                    old_memory.push(token);
                }
                Some(attribute) => all.push(attribute),
                None => break,
            }
        }
        all.extend(self.memory_attribute(&old_memory));
        Ok(all)
    }

    fn memory_attribute(&mut self, old: &[Token]) -> Option<Attribute> {
        let (first, others) = old.split_first()?;
        let has = |word: &&str| old.iter().any(|&token| self.spelling(token) == *word);
        let (_, effects) = OLD_MEMORY_ATTRIBUTES.iter().find(|(words, _)| words.iter().all(has))?;
        self.source.respell(first.span(), format!("memory({effects})"));
        for token in others {
            let start = self.text[..token.span().start].trim_end_matches(' ').len();
            self.source.respell(start..token.span().end, "");
        }
        Some(Attribute::Detailed("memory", (*effects).into()))
    }

    fn attribute(&mut self, before: Before) -> Result<Option<Attribute>> {
        if self.kind() == Kind::String {
            let key = self.string()?;
            let value = if self.eat(b'=') { self.string()? } else { String::new() };
            return Ok(Some(Attribute::Text { key, value }));
        }
        let first = self.peek();
        let known = attribute_form(self.word());
        let is_known = |&(.., form): &(usize, &str, AttributeForm)| {
            form != AttributeForm::Flag || self.ahead(1).kind != Kind::Punct(b'(')
        };
        let Some((_, word, form)) = known.filter(is_known) else {
            if known.is_none()
                && (self.word() == PREFERRED_ALIGNMENT || !self.is_at_unknown(before))
            {
                return Ok(None);
            }
            return Ok(Some(Attribute::Unknown(self.unknown_with_details("attribute", false)?)));
        };
        self.next();
        Ok(Some(match (form, self.is(b'(')) {
            (AttributeForm::Int, true) => Attribute::Int(word, self.parenthesised(Self::number)?),
            (AttributeForm::Int, false) => {
                self.eat(b'=');
                Attribute::Int(word, self.number()?)
            }
            (AttributeForm::Type, true) => Attribute::Type(word, self.parenthesised(Self::ty)?),
            (AttributeForm::Detailed, true) => {
                let comma = if matches!(word, "allocsize" | "vscale_range") { "," } else { ", " };
                let written = self.details(comma)?;
                match canonical_details(word, &written) {
                    Some(details) if details == "async" => Attribute::Flag(word),
                    Some(details) => Attribute::Detailed(word, details),
                    None => {
                        self.note_unknown("attribute", self.span_from(first));
                        Attribute::Unknown(format!("{word}({written})"))
                    }
                }
            }
            _ => Attribute::Flag(word),
        }))
    }

    /// The text in a pair of parentheses, spaced as LLVM prints it.
    pub fn details(&mut self, comma: &str) -> Result<String> {
        self.expect(b'(')?;
        let (mut text, mut depth) = (String::new(), 1);
        loop {
            match self.kind() {
                Kind::End => return Err(self.expected("`)`")),
                Kind::Punct(b')') => depth -= 1,
                Kind::Punct(b'(') => depth += 1,
                Kind::Punct(_) => {}
                _ if !text.is_empty() && !text.ends_with([' ', '(', ',', '|', '=']) => {
                    text.push(' ')
                }
                _ => {}
            }
            let token = self.next();
            if depth == 0 {
                return Ok(text);
            }
            text.push_str(if token.kind == Kind::Punct(b',') {
                comma
            } else {
                self.spelling(token)
            });
        }
    }

    pub fn group_definition(&mut self) -> Result<()> {
        self.next();
        let token = self.expect_kind(Kind::Group, "a group, such as `#0`")?;
        let number = self.parse_number(token, &self.spelling(token)[1..])?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let mut ahead = (self.at..self.end).map(|at| self.tokens[at]);
        if let Some(inner) = ahead.find(|token| token.kind == Kind::Group) {
            return Err(Error::at(inner, "an attribute group cannot name another"));
        }
        let mut all = self.attribute_list(Before::Anything)?;
        if !self.eat(b'}') {
            return Err(self.expected("an attribute or `}`"));
        }
        all.splice(..0, self.groups.remove(&number).unwrap_or_default());
        let set = self.intern_attributes(all);
        self.module.attributes.written_groups.entry(set).or_insert(number);
        self.groups.insert(number, self.module.attributes[set].0.clone());
        Ok(())
    }

    pub fn convention(&mut self) -> Result<Option<String>> {
        let (first, word) = (self.peek(), self.word());
        if !is_convention(word) {
            return Ok(None);
        }
        self.next();
        let written = match word {
            "cc" => format!("cc{}", self.number::<u32>()?),
            _ if self.is(b'(') => format!("{word}({})", self.details(", ")?),
            _ => word.to_owned(),
        };
        if matches!(&*written, "ccc" | "cc0") {
            return Ok(None);
        }
        let known = convention_name(&written).map(str::to_owned);
        if known.is_none() {
            self.note_unknown("calling convention", self.span_from(first));
        }
        Ok(known.or(Some(written)))
    }
}
