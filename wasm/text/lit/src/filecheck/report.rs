//! What FileCheck found, as data.

use passlens_base::source::{Diagnostic, Location};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CheckReport {
    pub passed: bool,
    /// The path of the file that holds the directives. Usually it is the test itself.
    pub check_file: String,
    /// The text that was checked.
    pub input: String,
    /// In the order of the check file; those of `--implicit-check-not` come first.
    pub directives: Vec<DirectiveReport>,
    /// Faults that kept FileCheck from matching at all, located in the check file.
    pub diagnostics: Vec<Diagnostic>,
}

impl CheckReport {
    /// The first thing that went wrong, in one line.
    pub fn first_failure(&self) -> Option<String> {
        let failures =
            self.directives.iter().map(|directive| (directive.location, &directive.message));
        let faults = self.diagnostics.iter().map(|fault| (fault.location, &fault.message));
        let (location, message) = failures
            .filter_map(|(at, message)| Some((at, message.as_ref()?)))
            .chain(faults)
            .next()?;
        Some(location.map_or_else(|| message.clone(), |at| format!("line {}: {message}", at.line)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DirectiveReport {
    /// The pattern's place in the check file. `--implicit-check-not` has none.
    pub location: Option<Location>,
    /// Prefix and suffix: `CHECK-NEXT`.
    pub name: String,
    pub kind: DirectiveKind,
    pub pattern: String,
    pub status: DirectiveStatus,
    /// What the pattern matched: several ranges for COUNT, the offending text for NOT.
    pub matches: Vec<InputRange>,
    /// Where the pattern was looked for, if it failed or is a NOT.
    pub searched: Option<InputRange>,
    /// The text most like a pattern that was not found.
    pub nearest_miss: Option<InputRange>,
    /// The variables and expressions that the pattern used, with their values at that time.
    pub uses: Vec<Variable>,
    /// The variables that the match defined.
    pub captures: Vec<Variable>,
    /// Why it failed.
    pub message: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum DirectiveKind {
    Plain,
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
    Count,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum DirectiveStatus {
    /// It matched or, for NOT, did not.
    Passed,
    NotFound,
    /// NEXT, SAME or EMPTY matched, but on another line.
    WrongLine,
    /// NOT matched.
    Excluded,
    /// The pattern could not be tried, for instance because it uses an undefined variable.
    Invalid,
    /// An earlier failure kept FileCheck from reaching it.
    Skipped,
}

impl DirectiveStatus {
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Passed | Self::Skipped)
    }
}

/// A place in [`CheckReport::input`]. Both count from 1; columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "InputPosition")]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// From `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct InputRange {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "CheckVariable")]
pub struct Variable {
    pub name: String,
    /// None for a variable that is not defined.
    pub value: Option<String>,
}
