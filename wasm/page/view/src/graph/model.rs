//! A drawn graph. Lengths are pixels, from the top left.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Change, LineView};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct GraphOptions {
    /// The size of one character of the page's monospace font.
    pub cell_width: f32,
    pub line_height: f32,
    /// Between a block's border and its text.
    pub padding: f32,
    /// Longer lines end in an ellipsis.
    pub max_columns: u32,
    /// Longer blocks skip lines, unchanged ones first. 1 leaves only the labels.
    pub max_lines: u32,
    /// Extra width in every block, for notes beside its lines.
    pub note_columns: u32,
}

impl Default for GraphOptions {
    fn default() -> Self {
        Self {
            cell_width: 7.2,
            line_height: 16.0,
            padding: 8.0,
            max_columns: 72,
            max_lines: 32,
            note_columns: 0,
        }
    }
}

/// One layout for both sides of a diff, so that a block keeps its place.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct GraphView {
    pub width: f32,
    pub height: f32,
    pub blocks: Vec<GraphBlock>,
    pub edges: Vec<GraphEdge>,
    /// Outer loops come first.
    pub loops: Vec<GraphLoop>,
    pub folds: Vec<GraphFold>,
}

/// A box that stands for several blocks. Those have its place, and the edges among them are left out.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct GraphFold {
    /// Indexes into the graph's blocks.
    pub blocks: Vec<u32>,
    /// For a loop. Otherwise the blocks are a region without changes.
    pub header: Option<u32>,
}

/// A box that fits the block's lines as `Shown::Both` gives them, with two columns for a mark.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct GraphBlock {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
    pub change: Change,
    pub before: Option<BlockFacts>,
    pub after: Option<BlockFacts>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BlockFacts {
    /// The short label: `bb.2`, `for.body`.
    pub label: String,
    /// The block's lines in its snapshot.
    pub first_line: u32,
    pub line_count: u32,
    /// The immediate dominator, as an index into the graph's blocks.
    pub dominator: Option<u32>,
    pub loop_depth: u32,
    pub reachable: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GraphEdge {
    /// Indexes into the graph's blocks.
    pub from: u32,
    pub to: u32,
    /// The corners of a path of horizontal and vertical lines. It ends downwards, on top of `to`.
    pub points: Vec<[f32; 2]>,
    /// Whether it runs upwards, closing a cycle.
    pub back: bool,
    /// Where the label's text starts, at the middle of its height. Room is left for it.
    pub label_at: [f32; 2],
    pub change: Change,
    pub before: Option<EdgeFacts>,
    pub after: Option<EdgeFacts>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct EdgeFacts {
    /// When the edge is taken: `true`, `ne`, `1, 2`, `default`, `unwind`.
    pub condition: Option<String>,
    /// From 0 to 1, where the text gives weights.
    pub probability: Option<f32>,
    /// Condition and probability as drawn: `ne 97%`. It may be empty.
    pub label: String,
}

/// An outline around a loop's blocks, and no others. A line is free at its top for a badge.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct GraphLoop {
    /// An index into the graph's blocks.
    pub header: u32,
    pub depth: u32,
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
    /// `Same`, `Added` or `Removed`, by the sides on which the header heads a loop.
    pub change: Change,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Shown {
    Before,
    After,
    Both,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum BlockLine {
    Line(LineView),
    Skipped { count: u32 },
}
