//! The machine code of each loop of the optimised IR.
//!
//! A machine block names the block of IR that it came from. That ties the two together even where
//! the back end has merged two loops into one, or has left a cycle with two entries.

use passlens_base::graph::LoopId;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::read::assembly::{Block, Instruction};
use crate::read::outline::Outline;
use crate::units::{Unit, Work};

pub struct Code<'a, 't> {
    pub blocks: &'a [Block<'t>],
    /// Positions in `blocks`, without those of inner loops.
    own: FxHashMap<LoopId, Vec<usize>>,
    /// The tail-predicated loops that the back end made itself, each as its blocks.
    pub made_late: Vec<Vec<usize>>,
}

impl<'a, 't> Code<'a, 't> {
    pub fn new(ir: &Outline, blocks: &'a [Block<'t>], unit: &dyn Unit) -> Self {
        let named = |block: &Block| ir.loops.innermost(ir.node(block.origin?)?);
        let depth = |id: LoopId| ir.loops.depth(ir.loops.header(id));
        let mut members: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
        let mut parents = FxHashMap::default();
        for (at, block) in blocks.iter().enumerate() {
            block.header.into_iter().for_each(|it| members.entry(it).or_default().push(at));
            parents.extend(block.parent.map(|parent| (block.number, parent)));
        }
        let named_in = |header: &u32| {
            let ids = members.get(header)?.iter().filter_map(|&at| named(&blocks[at]));
            ids.min_by_key(|&id| depth(id))
        };
        let mut made_late: Vec<Vec<usize>> = vec![];
        let mut owners = FxHashMap::default();
        for (&header, own) in &members {
            let mut instructions = own.iter().flat_map(|&at| &blocks[at].instructions);
            if named_in(&header).is_none()
                && instructions.any(|it| unit.closes_tail_predicated_loop(it))
            {
                made_late.push(own.clone());
            } else {
                let mut outwards = std::iter::successors(Some(&header), |it| parents.get(*it));
                owners.extend(outwards.find_map(named_in).map(|id| (header, id)));
            }
        }
        made_late.sort();
        let mut own: FxHashMap<LoopId, Vec<usize>> = FxHashMap::default();
        for (at, block) in blocks.iter().enumerate() {
            let id = named(block).or_else(|| owners.get(&block.header?).copied());
            id.into_iter().for_each(|id| own.entry(id).or_default().push(at));
        }
        for (&id, own) in &mut own {
            // The part of a block that runs after the loop keeps the block's name.
            let header = own.iter().filter(|&&at| blocks[at].origin == Some(ir.header_name(id)));
            let least = header.map(|&at| blocks[at].depth).min();
            let deepest = own.iter().map(|&at| blocks[at].depth).max().unwrap_or(0);
            let least = least.unwrap_or(0).max(deepest.min(1));
            own.retain(|&at| blocks[at].depth >= least);
        }
        Self { blocks, own, made_late }
    }

    pub fn own(&self, id: LoopId) -> &[usize] {
        self.own.get(&id).map_or(&[], Vec::as_slice)
    }

    /// With the blocks of inner loops.
    pub fn whole(&self, ir: &Outline, id: LoopId) -> Vec<usize> {
        let (mut all, mut open) = (vec![], vec![id]);
        while let Some(id) = open.pop() {
            all.extend(self.own(id));
            open.extend(ir.loops.children(id));
        }
        all.sort_unstable();
        all
    }

    /// Whether the machine still goes round it.
    pub fn repeats(&self, id: LoopId) -> bool {
        let mut passed = FxHashSet::default();
        self.own(id).iter().map(|&at| &self.blocks[at]).any(|block| {
            passed.insert(block.number);
            let mut targets = block.instructions.iter().filter_map(Instruction::goes_to);
            block.header.is_some() || targets.any(|it| passed.contains(&it))
        })
    }

    pub fn instructions(&self, blocks: &[usize]) -> impl Iterator<Item = &'a Instruction<'t>> {
        blocks.iter().flat_map(|&at| &self.blocks[at].instructions)
    }

    pub fn texts(&self, blocks: &[usize]) -> Vec<String> {
        self.instructions(blocks).map(Instruction::text).collect()
    }

    pub fn does(&self, id: LoopId, unit: &dyn Unit, work: Work) -> bool {
        // A register that is only saved and restored says nothing of the loop's own work.
        let is_own = |it: &&Instruction| work == Work::Arithmetic || !it.is_spill();
        self.instructions(self.own(id)).filter(is_own).any(|it| unit.work(it) == work)
    }

    /// A copy that only puts a register next to another, in the loop or of a value that it leaves.
    pub fn tuple_move(&self, id: LoopId, unit: &dyn Unit) -> Option<TupleMove> {
        let own = self.own(id);
        let last = *own.last()?;
        let is_outside = |at: &usize| self.blocks[*at].depth < self.blocks[last].depth;
        let after: Vec<usize> = (last + 1..self.blocks.len()).take_while(is_outside).collect();
        let first_operands = self.instructions(own).filter_map(|it| it.words().next());
        let written: FxHashSet<_> = first_operands.filter_map(|it| it.split('.').next()).collect();
        own.iter().chain(&after).find_map(|&at| {
            let instructions = &self.blocks[at].instructions;
            instructions.iter().enumerate().find_map(|(index, copy)| {
                let [to, from] = unit.copy(copy)?;
                let is_inside = at <= last;
                let user = instructions[index + 1..].iter().find(|it| {
                    unit.tuple(it).contains(&to)
                        || it.words().any(|it| it.split('.').next() == Some(to))
                })?;
                ((is_inside || written.contains(from)) && unit.tuple(user).contains(&to))
                    .then(|| TupleMove { copy: copy.text(), user: user.text(), is_inside })
            })
        })
    }
}

pub struct TupleMove {
    pub copy: String,
    pub user: String,
    pub is_inside: bool,
}
