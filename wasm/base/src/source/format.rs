use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::dialect::has_definition;

/// What a text is written in, judged by its content: pasted text has no file name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Format {
    Mir,
    Ir,
    /// Or C++.
    C,
    Other,
}

impl Format {
    pub fn of(text: &str) -> Self {
        Self::of_lines(text.lines())
    }

    pub(crate) fn of_lines<'a>(lines: impl Iterator<Item = &'a str> + Clone) -> Self {
        let shown = outside_comments(lines.clone()).find_map(Self::shown_by);
        shown.unwrap_or_else(|| if has_definition(lines) { Self::C } else { Self::Other })
    }

    /// The format that no other one could have this line in.
    pub(crate) fn shown_by(line: &str) -> Option<Self> {
        let line = line.trim();
        let (word, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        match word {
            "---" => Some(Self::Mir),
            "name:" if !rest.is_empty() && !rest.trim_start().starts_with(';') => Some(Self::Mir),
            "define" | "declare" if rest.contains('@') || rest.is_empty() => Some(Self::Ir),
            "target" | "source_filename" | "attributes" if rest.contains('=') => {
                Some(if line.ends_with(';') { Self::C } else { Self::Ir })
            }
            "module" if rest.starts_with("asm") => Some(Self::Ir),
            _ if is_block_label(word) => Some(Self::Mir),
            _ if is_name(word) && line.contains('=') => Some(Self::Ir),
            _ if is_include(line) || is_c_function(line) => Some(Self::C),
            _ => None,
        }
    }

    /// Whether a line is code even where prose and other programs' output may stand beside it.
    pub(crate) fn is_surely_code(line: &str) -> bool {
        let line = line.trim();
        match Self::shown_by(line) {
            Some(Self::Ir) => true,
            Some(Self::Mir) => is_block_label(line),
            Some(Self::C) => {
                line.starts_with("#include")
                    || line.ends_with(['{', '}']) && !line.contains(['@', '%', '$'])
            }
            _ => line.strip_prefix("body:").is_some_and(|rest| rest.trim_start() == "|"),
        }
    }
}

/// Whether a line is a test's own RUN line. lit's reports say `RUN: at line 1` of one.
pub fn is_run_line(line: &str) -> bool {
    let command = line.trim_start_matches([';', '#', '/', ' ', '\t']).strip_prefix("RUN:");
    command.is_some_and(|command| !command.starts_with(" at line "))
}

/// A comment at the head of C may hold anything, such as `---` or `@param n = 1`.
fn outside_comments<'a>(lines: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    let mut in_comment = false;
    lines.filter(move |line| {
        let is_comment = in_comment || line.trim_start().starts_with("/*");
        in_comment = is_comment && !line.contains("*/");
        !is_comment
    })
}

fn is_include(line: &str) -> bool {
    let name = line.strip_prefix('#').and_then(|rest| rest.trim_start().strip_prefix("include"));
    name.is_some_and(|name| name.trim_start().starts_with(['<', '"']))
}

/// A `$` or `%` alone is a shell's prompt.
fn is_name(word: &str) -> bool {
    word.strip_prefix(['@', '%', '!', '$', '^']).is_some_and(|name| !name.is_empty())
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
