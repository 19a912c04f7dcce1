//! Attributes and their groups.

use super::Printer;
use crate::model::OLD_MEMORY_ATTRIBUTES;
use crate::{Attribute, AttrsId};

impl Printer<'_> {
    /// Each attribute with a space before it.
    pub(super) fn attributes(&mut self, set: AttrsId) {
        self.attribute_list(set, false);
    }

    /// The attributes of a function or a call: as a group where they have a number.
    pub(super) fn function_attributes(&mut self, set: AttrsId) {
        let number = match &self.renumbering {
            Some(renumbering) => renumbering.group_numbers.get(&set).copied(),
            None => self.module.attributes.written_groups.get(&set).map(|&number| number as usize),
        };
        match number.filter(|_| set != AttrsId::NONE) {
            Some(number) => put!(self, " #{number}"),
            None => self.attributes(set),
        }
    }

    pub(super) fn groups(&mut self) {
        let groups = self.renumbering.as_ref().map_or(vec![], |numbers| numbers.groups.clone());
        for (number, set) in groups.into_iter().enumerate() {
            put!(self, "attributes #{number} = {{");
            self.attribute_list(set, true);
            self.put(" }\n");
        }
    }

    fn attribute_list(&mut self, set: AttrsId, in_group: bool) {
        for attribute in &self.module.attributes[set].0 {
            self.put(" ");
            match attribute {
                Attribute::Flag(word) => self.put(word),
                Attribute::Type(word, ty) => self.list((&format!("{word}("), ")"), [*ty], Self::ty),
                Attribute::Int(word @ ("align" | "alignstack"), value) if in_group => {
                    put!(self, "{word}={value}");
                }
                Attribute::Int("align", value) => put!(self, "align {value}"),
                Attribute::Int(word, value) => put!(self, "{word}({value})"),
                Attribute::Detailed(word, details) => match old_spelling(word, details) {
                    Some(words) if self.is_old() => self.put(&words.join(" ")),
                    _ => put!(self, "{word}({details})"),
                },
                Attribute::Unknown(text) => self.put(text),
                Attribute::Text { key, value } if value.is_empty() => put!(self, "\"{key}\""),
                Attribute::Text { key, value } => put!(self, "\"{key}\"=\"{value}\""),
            }
        }
    }
}

fn old_spelling(word: &str, details: &str) -> Option<&'static [&'static str]> {
    match (word, details) {
        ("captures", "none") => Some(&["nocapture"]),
        ("memory", _) => OLD_MEMORY_ATTRIBUTES.iter().find(|old| old.1 == details).map(|old| old.0),
        _ => None,
    }
}
