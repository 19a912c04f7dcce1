//! The order of blocks and of instructions, and bundles.

use std::iter::successors;

use cranelift_entity::SecondaryMap;
use passlens_base::trace::InstId;

use super::{Block, BlockId, Function, Inst};

/// A place for an instruction. One that lands inside a bundle joins it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum At {
    Before(InstId),
    After(InstId),
    Start(BlockId),
    End(BlockId),
    /// Before the first terminator, or else at the end.
    BeforeTerminators(BlockId),
}

#[derive(Clone, Debug, Default)]
pub(super) struct Layout {
    order: Vec<BlockId>,
    blocks: SecondaryMap<BlockId, BlockLinks>,
    insts: SecondaryMap<InstId, InstLinks>,
    next_block_number: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct BlockLinks {
    position: usize,
    first: Option<InstId>,
    last: Option<InstId>,
}

#[derive(Clone, Copy, Debug, Default)]
struct InstLinks {
    /// Stays after a removal.
    block: Option<BlockId>,
    placed: bool,
    previous: Option<InstId>,
    next: Option<InstId>,
    bundled_with_previous: bool,
}

impl Layout {
    fn link(&mut self, block: BlockId, previous: Option<InstId>, next: Option<InstId>) {
        match previous {
            Some(previous) => self.insts[previous].next = next,
            None => self.blocks[block].first = next,
        }
        match next {
            Some(next) => self.insts[next].previous = previous,
            None => self.blocks[block].last = previous,
        }
    }

    fn record_positions(&mut self, from: usize) {
        for (position, &block) in self.order.iter().enumerate().skip(from) {
            self.blocks[block].position = position;
        }
    }
}

impl Function {
    /// In layout order; the first is the entry.
    pub fn blocks(&self) -> &[BlockId] {
        &self.layout.order
    }

    pub fn block_position(&self, block: BlockId) -> usize {
        self.layout.blocks[block].position
    }

    /// The block that this one would fall into.
    pub fn next_block(&self, block: BlockId) -> Option<BlockId> {
        self.blocks().get(self.block_position(block) + 1).copied()
    }

    /// Appends an empty block, with a number that no block has had.
    pub fn add_block(&mut self) -> BlockId {
        let number = self.layout.next_block_number;
        self.add_numbered_block(number)
    }

    pub(crate) fn add_numbered_block(&mut self, number: u32) -> BlockId {
        let layout = &mut self.layout;
        layout.next_block_number = layout.next_block_number.max(number.saturating_add(1));
        let block = self.block_data.push(Block { number, ..Block::default() });
        layout.blocks[block].position = layout.order.len();
        layout.order.push(block);
        block
    }

    pub fn move_block_after(&mut self, block: BlockId, after: BlockId) {
        let (from, anchor) = (self.block_position(block), self.block_position(after));
        let to = if anchor < from { anchor + 1 } else { anchor };
        self.layout.order.remove(from);
        self.layout.order.insert(to, block);
        self.layout.record_positions(from.min(to));
    }

    pub fn first_inst(&self, block: BlockId) -> Option<InstId> {
        self.layout.blocks[block].first
    }

    pub fn last_inst(&self, block: BlockId) -> Option<InstId> {
        self.layout.blocks[block].last
    }

    /// Within the block.
    pub fn next_inst(&self, inst: InstId) -> Option<InstId> {
        self.layout.insts[inst].next
    }

    pub fn previous_inst(&self, inst: InstId) -> Option<InstId> {
        self.layout.insts[inst].previous
    }

    /// The block that an instruction is in, or was in when it was removed.
    pub fn block_of(&self, inst: InstId) -> BlockId {
        self.layout.insts[inst].block.expect("an instruction is made by inserting it")
    }

    /// Whether the instruction has not been removed.
    pub fn contains(&self, inst: InstId) -> bool {
        self.layout.insts[inst].placed
    }

    /// Every instruction of a block, those inside bundles too.
    pub fn insts(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.first_inst(block), |&inst| self.next_inst(inst))
    }

    pub fn insts_backwards(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.last_inst(block), |&inst| self.previous_inst(inst))
    }

    /// The rest of the block.
    pub fn insts_after(&self, inst: InstId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.next_inst(inst), |&inst| self.next_inst(inst))
    }

    /// Back to the start of the block, the nearest first.
    pub fn insts_before(&self, inst: InstId) -> impl Iterator<Item = InstId> + Clone {
        successors(self.previous_inst(inst), |&inst| self.previous_inst(inst))
    }

    pub fn all_insts(&self) -> impl Iterator<Item = InstId> + Clone {
        self.blocks().iter().flat_map(|&block| self.insts(block))
    }

    /// A block as LLVM's passes iterate over it: a bundle is its first instruction.
    pub fn top_level_insts(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone {
        self.insts(block).filter(|&inst| !self.is_inside_bundle(inst))
    }

    /// The instruction, and all that are bundled after it.
    pub fn bundle(&self, head: InstId) -> impl Iterator<Item = InstId> + Clone {
        let inside = |&inst: &InstId| self.next_inst(inst).filter(|&n| self.is_inside_bundle(n));
        successors(Some(head), inside)
    }

    /// Whether it is bundled with the instruction before it.
    pub fn is_inside_bundle(&self, inst: InstId) -> bool {
        self.layout.insts[inst].bundled_with_previous
    }

    pub fn set_inside_bundle(&mut self, inst: InstId, inside: bool) {
        let links = &mut self.layout.insts[inst];
        links.bundled_with_previous = inside && links.previous.is_some();
    }

    /// The first of the terminators that end a block; a bundle that holds one counts as one.
    pub fn first_terminator(&self, block: BlockId) -> Option<InstId> {
        let terminates = |head| self.bundle(head).any(|inst| self[inst].opcode.is_terminator());
        let heads = self.insts_backwards(block).filter(|&inst| !self.is_inside_bundle(inst));
        heads.filter(|&head| !self[head].is_debug()).take_while(|&head| terminates(head)).last()
    }

    pub fn insert(&mut self, at: At, inst: Inst) -> InstId {
        let id = self.inst_data.push(inst);
        self.place(id, at);
        id
    }

    /// Puts a new instruction in the place of `old`, and records that it came from it.
    pub fn replace(&mut self, old: InstId, mut new: Inst) -> InstId {
        if !new.origins.contains(&old) {
            new.origins.push(old);
        }
        let new = self.insert(At::After(old), new);
        self.set_inside_bundle(new, self.is_inside_bundle(old));
        self.remove(old);
        new
    }

    /// Takes one instruction out of its block and bundle. It can still be read, and moved back in.
    pub fn remove(&mut self, inst: InstId) {
        let InstLinks { block, placed, previous, next, bundled_with_previous } =
            self.layout.insts[inst];
        let Some(block) = block.filter(|_| placed) else { return };
        self.layout.link(block, previous, next);
        if let Some(next) = next {
            self.layout.insts[next].bundled_with_previous &= bundled_with_previous;
        }
        self.layout.insts[inst] = InstLinks { block: Some(block), ..InstLinks::default() };
        self.def_use.get_mut().invalidate(inst);
    }

    /// Moves one instruction; it keeps its id.
    pub fn move_inst(&mut self, inst: InstId, to: At) {
        if to != At::Before(inst) && to != At::After(inst) {
            self.remove(inst);
            self.place(inst, to);
        }
    }

    fn place(&mut self, inst: InstId, at: At) {
        let (block, next) = match at {
            At::Before(next) => (self.block_of(next), Some(next)),
            At::After(previous) => (self.block_of(previous), self.next_inst(previous)),
            At::Start(block) => (block, self.first_inst(block)),
            At::End(block) => (block, None),
            At::BeforeTerminators(block) => (block, self.first_terminator(block)),
        };
        debug_assert!(!matches!(at, At::Before(i) | At::After(i) if !self.contains(i)));
        let previous = next.map_or(self.last_inst(block), |next| self.previous_inst(next));
        self.layout.insts[inst] = InstLinks {
            block: Some(block),
            placed: true,
            previous,
            next,
            bundled_with_previous: next.is_some_and(|next| self.is_inside_bundle(next)),
        };
        self.layout.link(block, previous, Some(inst));
        self.layout.link(block, Some(inst), next);
        self.def_use.get_mut().invalidate(inst);
    }
}
