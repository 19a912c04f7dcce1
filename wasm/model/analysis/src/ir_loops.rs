//! The loops and dominators of an IR function, in terms of its blocks.

use passlens_base::graph::{Cfg, Dominators, LoopId, Loops};
use passlens_ir::{BlockId, Function};

/// It stays true while instructions change, as long as no branch does.
pub struct IrLoops {
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
}

impl IrLoops {
    pub fn new(function: &Function) -> Self {
        let cfg = function.cfg();
        let dominators = Dominators::new(&cfg);
        Self { loops: Loops::new(&cfg, &dominators), cfg, dominators }
    }

    /// All loops, each before those in it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = LoopId> + use<> {
        self.loops.iter()
    }

    pub fn innermost(&self, block: BlockId) -> Option<LoopId> {
        self.loops.innermost(block.node())
    }

    /// The loop that starts with `block`.
    pub fn headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.innermost(block).filter(|&id| self.header(id) == block)
    }

    /// How many loops `block` is in.
    pub fn depth(&self, block: BlockId) -> u32 {
        self.loops.depth(block.node())
    }

    pub fn header(&self, id: LoopId) -> BlockId {
        self.loops.header(id).into()
    }

    pub fn parent(&self, id: LoopId) -> Option<LoopId> {
        self.loops.parent(id)
    }

    pub fn children(&self, id: LoopId) -> &[LoopId] {
        self.loops.children(id)
    }

    /// Whether `block` is in the loop, or in one nested in it.
    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.loops.contains(id, block.node())
    }

    /// With those of inner loops, in reverse post-order: the header is first.
    pub fn blocks(&self, id: LoopId) -> Vec<BlockId> {
        self.loops.nodes(id).into_iter().map(BlockId::from).collect()
    }

    /// The block that branches back to the header, if there is just one.
    pub fn latch(&self, id: LoopId) -> Option<BlockId> {
        if let [only] = *self.loops.latches(id) { Some(only.into()) } else { None }
    }

    /// The block outside the loop that branches to the header, if there is just one.
    pub fn predecessor(&self, id: LoopId) -> Option<BlockId> {
        self.loops.predecessor(&self.cfg, id).map(BlockId::from)
    }

    /// The loop's predecessor, if it branches nowhere else.
    pub fn preheader(&self, id: LoopId) -> Option<BlockId> {
        self.loops.preheader(&self.cfg, id).map(BlockId::from)
    }

    /// The blocks of the loop that can leave it, in reverse post-order.
    pub fn exiting(&self, id: LoopId) -> Vec<BlockId> {
        let edges = self.loops.exit_edges(&self.cfg, id);
        let mut blocks: Vec<_> = edges.into_iter().map(|(inside, _)| inside.into()).collect();
        blocks.dedup();
        blocks
    }

    /// The blocks outside the loop that it branches to.
    pub fn exits(&self, id: LoopId) -> Vec<BlockId> {
        self.loops.exits(&self.cfg, id).into_iter().map(BlockId::from).collect()
    }

    /// Once for each edge.
    pub fn predecessors(&self, block: BlockId) -> impl ExactSizeIterator<Item = BlockId> {
        self.cfg.predecessors(block.node()).iter().map(|&node| node.into())
    }

    /// The source of the only edge into `block`.
    pub fn only_predecessor(&self, block: BlockId) -> Option<BlockId> {
        if let [only] = *self.cfg.predecessors(block.node()) { Some(only.into()) } else { None }
    }

    /// A block dominates itself.
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.dominators.dominates(dominator.node(), block.node())
    }

    pub fn immediate_dominator(&self, block: BlockId) -> Option<BlockId> {
        self.dominators.immediate(block.node()).map(BlockId::from)
    }

    /// The blocks that can be reached, each after those that dominate it.
    pub fn reverse_post_order(&self) -> Vec<BlockId> {
        self.cfg.reverse_post_order().into_iter().map(BlockId::from).collect()
    }
}
