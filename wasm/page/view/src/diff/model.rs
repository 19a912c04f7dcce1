//! What the page asks of a diff, and what it gets.

use passlens_base::trace::InstId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Change, LineView, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct DiffOptions {
    /// Hide `renamable`, kill flags, default predicates, memory operands and debug data.
    pub compact: bool,
    /// Count renumbering and the order of live-ins as changes.
    pub strict: bool,
    /// One column: each row holds one line, and a changed line takes two rows.
    pub unified: bool,
    /// The unchanged rows that stay unfolded on each side of a change.
    pub context: u32,
    /// Draw the symbols of C++ and Rust as readable names.
    pub readable: bool,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self { compact: true, strict: false, unified: false, context: 3, readable: false }
    }
}

/// Lines, by what became of them. A pair counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Counts {
    pub added: u32,
    pub removed: u32,
    pub changed: u32,
    pub moved: u32,
    pub hidden: u32,
    pub renumbered: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct RowRange {
    pub start: u32,
    pub end: u32,
}

/// All that the page needs to scroll through a diff before it has any row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct DiffOutline {
    pub counts: Counts,
    /// For each row, folded or not, the characters in its longer line.
    pub widths: Vec<u32>,
    /// The runs of rows that differ.
    pub changes: Vec<RowRange>,
    /// The runs of unchanged rows to fold. There are none when nothing changed.
    pub folds: Vec<RowRange>,
}

/// Read downwards, each side's lines are in the order of its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Row {
    pub change: Change,
    pub before: Option<LineView>,
    pub after: Option<LineView>,
    /// For a move, the row of its other end.
    pub other_end: Option<u32>,
}

/// Something to find the rows of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Selection {
    Instruction {
        id: InstId,
    },
    Line {
        side: Side,
        line: u32,
    },
    /// A register, a value or a block's short label. Its definitions are found first.
    Symbol {
        name: String,
    },
    Text {
        text: String,
    },
}

/// Where one side defines and uses a symbol.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Mentions {
    pub definitions: Vec<u32>,
    pub uses: Vec<u32>,
    /// The symbol's name on the other side, which renumbering may have changed.
    pub counterpart: Option<String>,
}
