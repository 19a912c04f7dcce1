//! A function's dominators and loops, in terms of its blocks.

use passlens_base::graph::{Cfg, Dominators, LoopId, Loops, Node};
use passlens_mir::{BlockId, Function, InstId};
use rustc_hash::FxHashMap;

use crate::live_regs::is_return_block;

/// Stays right for as long as no edge changes.
pub struct Flow {
    blocks: Vec<BlockId>,
    nodes: FxHashMap<BlockId, Node>,
    cfg: Cfg,
    dominators: Dominators,
    loops: Loops,
}

impl Flow {
    pub fn new(function: &Function) -> Self {
        let blocks = function.blocks().to_vec();
        let cfg = function.cfg();
        let nodes = blocks.iter().copied().zip(cfg.nodes()).collect();
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        Self { blocks, nodes, cfg, dominators, loops }
    }

    fn node(&self, block: BlockId) -> Node {
        self.nodes[&block]
    }

    fn block(&self, node: Node) -> BlockId {
        self.blocks[node.index()]
    }

    fn to_blocks(&self, nodes: impl IntoIterator<Item = Node>) -> Vec<BlockId> {
        nodes.into_iter().map(|node| self.block(node)).collect()
    }

    /// The reachable blocks.
    pub fn reverse_post_order(&self) -> Vec<BlockId> {
        self.to_blocks(self.cfg.reverse_post_order())
    }

    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        self.dominators.dominates(self.node(dominator), self.node(block))
    }

    /// An instruction dominates itself.
    pub fn inst_dominates(&self, function: &Function, dominator: InstId, inst: InstId) -> bool {
        let (above, below) = (function.block_of(dominator), function.block_of(inst));
        if above != below {
            return self.dominates(above, below);
        }
        dominator == inst || function.insts_after(dominator).any(|later| later == inst)
    }

    /// Each loop before those in it, in program order: LLVM's `getLoopsInPreorder`.
    pub fn loops_outer_first(&self) -> Vec<LoopId> {
        let mut order = vec![];
        let mut stack: Vec<_> = self.loops.outermost().rev().collect();
        while let Some(id) = stack.pop() {
            order.push(id);
            stack.extend(self.loops.children(id).iter().rev());
        }
        order
    }

    /// Each loop after those in it, as a walk of LLVM's `LoopInfo` meets them: the last outermost
    /// loop comes first.
    pub fn loops_inner_first(&self) -> Vec<LoopId> {
        let mut order = vec![];
        let mut stack: Vec<_> = self.loops.outermost().rev().collect();
        while let Some(id) = stack.pop() {
            order.push(id);
            stack.extend(self.loops.children(id));
        }
        order.reverse();
        order
    }

    pub fn innermost_loop(&self, block: BlockId) -> Option<LoopId> {
        self.loops.innermost(self.node(block))
    }

    pub fn header(&self, id: LoopId) -> BlockId {
        self.block(self.loops.header(id))
    }

    /// The block that branches back to the header, if there is just one.
    pub fn latch(&self, id: LoopId) -> Option<BlockId> {
        if let [latch] = self.loops.latches(id) { Some(self.block(*latch)) } else { None }
    }

    pub fn contains(&self, id: LoopId, block: BlockId) -> bool {
        self.loops.contains(id, self.node(block))
    }

    /// With those of inner loops, in reverse post-order.
    pub fn loop_blocks(&self, id: LoopId) -> Vec<BlockId> {
        self.to_blocks(self.loops.nodes(id))
    }

    /// The target of each edge that leaves the loop.
    pub fn exits(&self, id: LoopId) -> Vec<BlockId> {
        self.to_blocks(self.loops.exit_edges(&self.cfg, id).into_iter().map(|(_, exit)| exit))
    }

    /// The block that leads only to the loop, is the only way in, and can take more code.
    pub fn preheader(&self, function: &Function, id: LoopId) -> Option<BlockId> {
        let block = self.block(self.loops.preheader(&self.cfg, id)?);
        let header = &function[self.header(id)].attributes;
        let is_special = header.landing_pad || header.inline_asm_target;
        (!is_special && !is_return_block(function, block)).then_some(block)
    }

    /// The preheader, or else the only way into the loop, though it branches elsewhere too.
    pub fn entering_block(&self, function: &Function, id: LoopId) -> Option<BlockId> {
        self.preheader(function, id).or_else(|| {
            let header = &function[self.header(id)];
            let is_plain = header.predecessors().len() == 2 && !header.is_address_taken();
            self.loops.predecessor(&self.cfg, id).filter(|_| is_plain).map(|node| self.block(node))
        })
    }
}
