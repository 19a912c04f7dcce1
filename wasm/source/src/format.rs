use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a text is written in, judged by its content: pasted text has no file name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Format {
    Mir,
    Ir,
    C,
    Other,
}

impl Format {
    pub fn of(text: &str) -> Self {
        Self::of_lines(text.lines())
    }

    pub(crate) fn of_lines<'a>(mut lines: impl Iterator<Item = &'a str>) -> Self {
        lines.find_map(Self::shown_by).unwrap_or(Self::Other)
    }

    /// The format that no other one could have this line in.
    pub(crate) fn shown_by(line: &str) -> Option<Self> {
        let line = line.trim();
        let (word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        match word {
            "---" => Some(Self::Mir),
            "name:" if !rest.is_empty() && !rest.trim_start().starts_with(';') => Some(Self::Mir),
            "define" | "declare" if rest.contains('@') || rest.is_empty() => Some(Self::Ir),
            "target" | "source_filename" | "attributes" if rest.contains('=') => Some(Self::Ir),
            "module" if rest.starts_with("asm") => Some(Self::Ir),
            _ if is_block_label(word) => Some(Self::Mir),
            _ if word.starts_with(['@', '%', '!', '$', '^']) && line.contains('=') => {
                Some(Self::Ir)
            }
            _ if word.starts_with("#include") || is_c_function(line) => Some(Self::C),
            _ => None,
        }
    }
}

fn is_block_label(word: &str) -> bool {
    word.strip_prefix("bb.").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_c_function(line: &str) -> bool {
    let starts_with_a_type = line.split_once('(').is_some_and(|(head, _)| {
        head.contains([' ', '*']) && head.chars().all(|c| c.is_alphanumeric() || " _*".contains(c))
    });
    starts_with_a_type && line.contains(['{', ';'])
}
