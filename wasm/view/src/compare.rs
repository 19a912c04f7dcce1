//! Sets two traces side by side: two versions, two sets of flags, or two engines.

use passlens_trace::{SnapshotId, Trace};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FunctionComparison {
    pub name: String,
    /// Indexes into each trace's functions.
    pub left: Option<u32>,
    pub right: Option<u32>,
    /// The steps of both, in order. Empty unless both traces have the function.
    pub steps: Vec<StepPair>,
    /// An index into `steps`.
    pub first_difference: Option<u32>,
}

/// A pass that one pipeline runs at this point, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StepPair {
    /// Indexes into each function's steps.
    pub left: Option<u32>,
    pub right: Option<u32>,
    /// The function in each trace once this has run, for `Diff::across_traces`.
    pub left_snapshot: SnapshotId,
    pub right_snapshot: SnapshotId,
    /// Whether they differ in more than numbering and what Compact hides.
    pub differs: bool,
}

pub fn compare(_left: &Trace, _right: &Trace) -> Vec<FunctionComparison> {
    vec![]
}
