//! Diffs, graphs and lineage, computed from a Trace.

mod align;
mod assembly;
mod compare;
mod diff;
mod graph;
mod hash;
mod limits;
mod line;
mod lineage;
mod pairing;
mod search;
mod sides;
mod sizes;
#[cfg(test)]
mod testing;
mod timeline;

pub use assembly::{Assembly, AssemblyRow, AssemblyRowKind, assembly};
pub use compare::{FunctionComparison, Level, Parting, StepPair, compare};
pub use diff::{Counts, Diff, DiffOptions, DiffOutline, Mentions, Row, RowRange, Selection};
pub use graph::{
    BlockFacts, BlockLine, EdgeFacts, Folding, GraphBlock, GraphEdge, GraphFold, GraphLoop,
    GraphOptions, GraphView, Shown,
};
pub use limits::{TooLarge, check_size};
pub use line::{Change, LineView, Side, Span};
pub use lineage::{EventKind, Lineage, LineageEvent, Place, Quote, SourceLine, follow, lineage};
pub use search::first_appearance;
pub use sizes::sizes;
pub use timeline::{Stage, Timeline, timelines};
