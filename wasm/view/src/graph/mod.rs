//! The control-flow graphs of both sides of a diff, drawn as one.

mod model;

pub use model::{
    BlockFacts, BlockLine, EdgeFacts, GraphBlock, GraphEdge, GraphLoop, GraphOptions, GraphView,
    Shown,
};
