use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trace::InstId;

/// One move of a data-flow solver. Any prefix of a step's moves gives the solver's state then.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum SolverMove {
    /// An edge is found to be executable. Blocks go by their short label; the entry has no `from`.
    Edge { from: Option<String>, to: String, why: String },
    /// A register's cell moves down the lattice.
    Cell { register: String, definition: InstId, cell: Cell, why: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Cell {
    pub kind: CellKind,
    /// As shown beside the definition: `{1, 2}`, `non-zero`.
    pub text: String,
    /// The input register that keeps this from being a constant. The first unknown value has none.
    pub blame: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum CellKind {
    Constant,
    FewConstants,
    Properties,
    Unknown,
}
