//! The control-flow graphs of both sides of a diff, drawn as one.

mod model;

pub use model::{
    BlockFacts, BlockLine, EdgeFacts, GraphBlock, GraphEdge, GraphLoop, GraphOptions, GraphView,
    Shown,
};

impl crate::Diff {
    pub fn graph(&self, _options: GraphOptions) -> GraphView {
        GraphView { width: 0.0, height: 0.0, blocks: vec![], edges: vec![], loops: vec![] }
    }

    pub fn block_lines(
        &self,
        _block: u32,
        _shown: Shown,
        _options: GraphOptions,
    ) -> Vec<BlockLine> {
        vec![]
    }
}
