//! Diffs, graphs and lineage, computed from a Trace.

mod diff;
mod graph;
mod line;
mod lineage;

pub use diff::{Counts, DiffOptions, DiffOutline, Mentions, Row, RowRange, Selection};
pub use graph::{
    BlockFacts, BlockLine, EdgeFacts, GraphBlock, GraphEdge, GraphLoop, GraphOptions, GraphView,
    Shown,
};
pub use line::{Change, LineView, Side, Span};
pub use lineage::{EventKind, Lineage, LineageEvent, Place, Quote, SourceLine};
