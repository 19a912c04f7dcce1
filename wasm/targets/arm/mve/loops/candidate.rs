//! One loop, and the pseudos that belong to it.

use std::collections::BTreeSet;

use passlens_analysis::{Flow, LoopId, ReachingDefs};
use passlens_mir::{BlockId, Function, Inst, InstId};

use crate::arm::instructions::pseudo;

/// A `t2LoopEndDec` is both the decrement and the end.
#[derive(Clone, Copy)]
pub struct Parts {
    pub start: InstId,
    pub decrement: InstId,
    pub end: InstId,
}

pub struct Candidate<'a> {
    pub function: &'a Function,
    pub defs: ReachingDefs<'a>,
    pub header: BlockId,
    pub blocks: Vec<BlockId>,
    pub exits: Vec<BlockId>,
    /// The only block outside the loop that branches to it.
    pub entry: Option<BlockId>,
    /// A bundle is its head, and debug instructions are left out.
    pub body: Vec<InstId>,
    pub is_innermost: bool,
    pub start: Option<InstId>,
    pub decrement: Option<InstId>,
    pub end: Option<InstId>,
    /// `None` unless the loop has all three, and a single way in.
    pub parts: Option<Parts>,
}

impl<'a> Candidate<'a> {
    pub fn new(function: &'a Function, flow: &Flow, id: LoopId) -> Self {
        let blocks = flow.loop_blocks(id);
        let entry = flow.entering_block(function, id);
        // A quirk of LLVM's `ARMLowOverheadLoops::ProcessLoop`: of several such pseudos, it keeps
        // the last one of the earliest block.
        let find = |is_wanted: fn(&Inst) -> bool| {
            let wanted =
                |&block| function.insts(block).filter(|&it| is_wanted(&function[it])).last();
            blocks.iter().find_map(wanted)
        };
        let start = find(pseudo::is_start).or_else(|| start_before(function, entry?));
        let (decrement, end) = (find(pseudo::is_decrement), find(pseudo::is_end));
        let parts = || Some(Parts { start: entry.and(start)?, decrement: decrement?, end: end? });
        let body = blocks.iter().flat_map(|&block| function.top_level_insts(block));
        Self {
            function,
            defs: ReachingDefs::new(function),
            header: flow.header(id),
            exits: flow.exits(id),
            entry,
            body: body.filter(|&inst| !function[inst].is_debug()).collect(),
            is_innermost: blocks.iter().all(|&block| flow.innermost_loop(block) == Some(id)),
            start,
            decrement,
            end,
            parts: parts(),
            blocks,
        }
    }

    pub fn insts(&self) -> impl DoubleEndedIterator<Item = (InstId, &'a Inst)> {
        let function = self.function;
        self.body.iter().map(move |&id| (id, &function[id]))
    }

    /// Whether nothing asks for a hardware loop. A start alone may be another loop's.
    pub fn is_ordinary(&self) -> bool {
        self.decrement.is_none() && self.end.is_none()
    }

    pub fn pseudos(&self) -> Vec<InstId> {
        let start = self.start.filter(|_| !self.is_ordinary());
        let mut all: Vec<_> = [self.end, self.decrement, start].into_iter().flatten().collect();
        all.dedup();
        all
    }

    /// The instruction that closes the loop, to point at when no other is to blame.
    pub fn closing(&self) -> Option<InstId> {
        let goes_back = |(_, inst): &(_, &Inst)| pseudo::target(inst) == Some(self.header);
        let branch = || self.insts().rfind(goes_back).map(|(id, _)| id);
        self.end.or_else(branch).or(self.body.last().copied())
    }
}

/// `block`, and the blocks above it for as long as each has a single predecessor.
pub fn straight_way_to(function: &Function, block: BlockId) -> impl Iterator<Item = BlockId> {
    let only_predecessor = |&block: &BlockId| match function[block].predecessors() {
        [only] => Some(*only),
        _ => None,
    };
    let mut seen = BTreeSet::new();
    std::iter::successors(Some(block), only_predecessor).take_while(move |&it| seen.insert(it))
}

fn start_before(function: &Function, entry: BlockId) -> Option<InstId> {
    let mut insts = straight_way_to(function, entry).flat_map(|block| function.insts(block));
    insts.find(|&inst| pseudo::is_start(&function[inst]))
}
