//! The history of an instruction.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Side;

/// A line of the snapshot on one side of one of a function's steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    pub step: u32,
    pub side: Side,
    pub line: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Lineage {
    /// The steps that touched the instruction, its ancestors or its descendants, in order.
    pub events: Vec<LineageEvent>,
    /// Where it came from in the program's source, by its own or an ancestor's debug location.
    pub source: Option<SourceLine>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct LineageEvent {
    pub step: u32,
    pub kind: EventKind,
    /// Whether the link was worked out from the text, and not recorded by the pass.
    pub inferred: bool,
    pub before: Vec<Quote>,
    pub after: Vec<Quote>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum EventKind {
    /// The step made `after`, out of `before` if that is known.
    Made,
    Changed,
    Moved,
    /// The step turned IR into machine code, or machine code into assembly.
    Lowered,
    Removed,
    /// It differs between two dumps of a log, which does not show the pass that did it; or, with
    /// one side empty, its trail is lost there. The step is one near that gap.
    Unexplained,
}

/// A line, as Compact shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Quote {
    pub line: u32,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct SourceLine {
    pub file: Option<String>,
    pub line: u32,
    pub column: u32,
    pub inferred: bool,
}
