use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A stretch of one line. Lines and columns count from 1; columns count characters, not bytes.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub length: u32,
}

impl Location {
    /// The place of the bytes `start..end` of `line_text`, which is line number `line`.
    pub fn in_line(line: u32, line_text: &str, start: usize, end: usize) -> Self {
        let characters_before =
            |offset| line_text[..line_text.floor_char_boundary(offset)].chars().count() as u32;
        let before = characters_before(start);
        Self { line, column: before + 1, length: characters_before(end).saturating_sub(before) }
    }

    /// All of a line but its indentation.
    pub fn whole_line(line: u32, line_text: &str) -> Self {
        let indentation = line_text.len() - line_text.trim_start().len();
        Self::in_line(line, line_text, indentation, line_text.trim_end().len())
    }
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

/// A message about the user's input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub location: Option<Location>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), location: None }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, message: message.into(), location: None }
    }

    pub fn note(message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, message: message.into(), location: None }
    }

    #[must_use]
    pub fn at(self, location: impl Into<Option<Location>>) -> Self {
        Self { location: location.into(), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// As LLVM's tools print it: the place, the message, and the line with a mark under it.
    pub fn render(&self, file_name: &str, text: &str) -> String {
        const CONTEXT: usize = 200;
        let Some(place) = self.location else { return format!("{file_name}: {self}\n") };
        // A bare CR ends a line too.
        let mut lines = text.lines().flat_map(|line| line.split('\r'));
        let line = lines.nth(place.line.saturating_sub(1) as usize).unwrap_or("");
        let column = place.column.saturating_sub(1) as usize;
        let skipped = column.saturating_sub(CONTEXT);
        let visible = |c: char| if c.is_control() { ' ' } else { c };
        let shown: String = line.chars().skip(skipped).take(2 * CONTEXT).map(visible).collect();
        let margin = " ".repeat(column - skipped);
        let tail = "~".repeat((place.length.saturating_sub(1) as usize).min(CONTEXT));
        format!("{file_name}:{self}\n{shown}\n{margin}^{tail}\n")
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(Location { line, column, .. }) = self.location {
            write!(f, "{line}:{column}: ")?;
        }
        write!(f, "{}: {}", self.severity, self.message)
    }
}

impl std::error::Error for Diagnostic {}
