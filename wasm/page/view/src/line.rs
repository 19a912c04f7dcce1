//! A line as the page draws it.

use passlens_base::trace::InstId;
use passlens_syntax::listing::{Detail, Role, TokenKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Side {
    Before,
    After,
}

/// What became of a line, a block or an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Change {
    Same,
    /// Only numbers of values or blocks differ, or the order of live-ins. Drawn as no change.
    Renumbered,
    /// Only parts that Compact hides differ.
    Hidden,
    Changed,
    /// It stands elsewhere on the other side, and may have changed too.
    Moved,
    Added,
    Removed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LineView {
    pub side: Side,
    /// The index of the line in its snapshot's text, from 0.
    pub line: u32,
    pub change: Change,
    /// The line that this is paired with, on the other side.
    pub partner: Option<u32>,
    pub instruction: Option<InstId>,
    /// Whether the line is an instruction, and so has a lineage, with or without an id.
    pub is_instruction: bool,
    /// The short label of the line's block: `bb.2`, `for.body`.
    pub block: Option<String>,
    /// Together, the text to draw, with its indentation.
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Span {
    pub text: String,
    pub kind: TokenKind,
    /// Equal for all mentions of one register (`$r0`), value (`%5`), block (`bb.2`) or global.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// The operand that this is part of. In machine code, definitions come first, as in LLVM.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub operand: Option<u16>,
    /// Set on what Compact would hide.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub changed: bool,
    /// The symbol that the text has a readable name in place of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mangled: Option<String>,
    /// Where the span starts in the snapshot's own line, in characters from 1.
    pub column: u32,
}
