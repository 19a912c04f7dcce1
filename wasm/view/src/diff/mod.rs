//! The difference between two snapshots.

mod model;

use passlens_trace::Snapshot;

pub use model::{Counts, DiffOptions, DiffOutline, Mentions, Row, RowRange, Selection};

use crate::{BlockLine, GraphOptions, GraphView, Shown, Side};

pub struct Diff {}

impl Diff {
    pub fn new(_before: &Snapshot, _after: &Snapshot, _options: DiffOptions) -> Self {
        Self {}
    }

    pub fn across_traces(_before: &Snapshot, _after: &Snapshot, _options: DiffOptions) -> Self {
        Self {}
    }

    pub fn counts(&self) -> Counts {
        Counts::default()
    }

    pub fn outline(&self) -> DiffOutline {
        DiffOutline { counts: self.counts(), widths: vec![], changes: vec![], folds: vec![] }
    }

    pub fn rows(&self, _range: RowRange) -> Vec<Row> {
        vec![]
    }

    pub fn find(&self, _selection: &Selection) -> Vec<u32> {
        vec![]
    }

    pub fn mentions(&self, _side: Side, _symbol: &str) -> Mentions {
        Mentions::default()
    }

    pub fn to_text(&self) -> String {
        String::new()
    }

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
