//! The flags that a program's help lists, and what sort of value each takes.

use std::collections::BTreeMap;

/// What the help writes for a number, or for one of a list of choices.
const PLAIN_PLACEHOLDERS: [&str; 12] =
    ["int", "uint", "long", "ulong", "number", "N", "n", "offset", "seed", "size", "char", "value"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    None,
    Plain,
    Text,
}

#[derive(Clone, Copy)]
struct Flag {
    value: Value,
    stands_alone: bool,
}

pub struct Listed(BTreeMap<String, Flag>);

impl Listed {
    pub fn in_help(help: &str) -> Self {
        let mut flags = BTreeMap::new();
        // A flag whose value is optional is listed twice.
        for (name, flag) in help.lines().filter_map(entry) {
            let known = flags.entry(name.to_owned()).or_insert(flag);
            known.value = known.value.max(flag.value);
            known.stands_alone |= flag.stands_alone;
        }
        Self(flags)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub(super) fn value_of(&self, name: &str) -> Option<Value> {
        self.0.get(name).map(|flag| flag.value)
    }

    pub(super) fn needs_value(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|flag| !flag.stands_alone)
    }

    /// `-dr` is `-d -r`, in the programs that imitate binutils.
    pub(super) fn has_each_letter_of(&self, name: &str) -> bool {
        let is_switch = |letter: char| self.value_of(&letter.to_string()) == Some(Value::None);
        !self.has("passes") && (2..=3).contains(&name.len()) && name.chars().all(is_switch)
    }
}

/// Reads `  --name=<uint>  - What it does`, `  -o <filename>` and the like.
fn entry(line: &str) -> Option<(&str, Flag)> {
    let indented = line.trim_start_matches(' ');
    let text =
        indented.strip_prefix('-').filter(|_| (2..=6).contains(&(line.len() - indented.len())))?;
    let text = text.strip_prefix('-').unwrap_or(text);
    let (name, rest) = text.split_at(text.find([' ', '=', '[', '<']).unwrap_or(text.len()));
    let placeholder = rest.strip_prefix(" <").or(rest.strip_prefix(['=', '[', '<']));
    let value = placeholder.map_or(Value::None, |text| {
        let word = text.trim_start_matches(['=', '<']).split('>').next().unwrap_or_default();
        if PLAIN_PLACEHOLDERS.contains(&word) { Value::Plain } else { Value::Text }
    });
    let stands_alone = value == Value::None || rest.starts_with('[');
    (!name.is_empty()).then_some((name, Flag { value, stands_alone }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flags_sort_comes_from_its_placeholder() {
        let listed = Listed::in_help(
            "OPTIONS:\n  --a  - A <b>\n  --limit=<uint> - L\n  -o <filename> - O\n  --load=<pluginfilename>\n\
             \x20 --mode - M\n  --mode=<value> - M\n    =x - X\n  --native[=<string>] - N\n  --vma=offset  V",
        );
        let sorts = ["a", "limit", "o", "load", "mode", "native", "vma", "x"]
            .map(|name| (listed.value_of(name), listed.needs_value(name)));
        let (switch, plain, text) = (Some(Value::None), Some(Value::Plain), Some(Value::Text));
        let expected = [
            (switch, false),
            (plain, true),
            (text, true),
            (text, true),
            (plain, false),
            (text, false),
            (text, true),
            (None, false),
        ];
        assert_eq!(sorts, expected);
    }
}
