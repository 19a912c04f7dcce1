//! Definitions and uses of physical registers, with the answers of LLVM's `ReachingDefInfo`.
//!
//! A search crosses an edge only where the live-in lists say that the register does, and stops at
//! a `killed` use. A write to any part of a register counts as a write to all of it, and a call's
//! register mask does not count.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use passlens_isa::{PhysReg, RegUnit};
use passlens_mir::{BlockId, Function, InstId};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::LiveRegs;
use crate::live_regs::heads_backwards;

/// Larger answers are not kept, so that the memory of all stays linear.
const MOST_CACHED_DEFS: usize = 64;

/// Indexes a block when it is first asked about, so a new one costs nothing.
pub struct ReachingDefs<'f> {
    function: &'f Function,
    blocks: RefCell<FxHashMap<BlockId, Rc<BlockIndex>>>,
    incoming: RefCell<FxHashMap<(BlockId, PhysReg), BTreeSet<InstId>>>,
}

struct BlockIndex {
    insts: Vec<InstId>,
    positions: FxHashMap<InstId, usize>,
    /// The positions that write each unit, in order.
    writes: FxHashMap<RegUnit, Vec<usize>>,
    live_out: LiveRegs,
}

impl BlockIndex {
    fn new(function: &Function, block: BlockId) -> Self {
        let insts: Vec<_> = function.insts(block).filter(|&it| !function[it].is_debug()).collect();
        let mut writes = FxHashMap::<_, Vec<_>>::default();
        for (position, &inst) in insts.iter().enumerate() {
            let regs = function[inst].defs().filter_map(|def| def.reg.phys());
            for &unit in regs.flat_map(PhysReg::units) {
                writes.entry(unit).or_default().push(position);
            }
        }
        let mut live_out = LiveRegs::at_end_of(function, block);
        live_out.add_pristine(function);
        Self { positions: insts.iter().copied().zip(0..).collect(), insts, writes, live_out }
    }

    fn last_write_before(&self, end: usize, reg: PhysReg) -> Option<InstId> {
        let lists = reg.units().iter().filter_map(|unit| self.writes.get(unit));
        let last = lists.filter_map(|list| list[..list.partition_point(|&it| it < end)].last());
        last.max().map(|&position| self.insts[position])
    }
}

impl<'f> ReachingDefs<'f> {
    pub fn new(function: &'f Function) -> Self {
        Self { function, blocks: RefCell::default(), incoming: RefCell::default() }
    }

    fn index(&self, block: BlockId) -> Rc<BlockIndex> {
        let mut blocks = self.blocks.borrow_mut();
        let build = || Rc::new(BlockIndex::new(self.function, block));
        blocks.entry(block).or_insert_with(build).clone()
    }

    /// The last write to `reg` before `inst` in its block. A debug instruction sees none.
    pub fn local_def(&self, inst: InstId, reg: PhysReg) -> Option<InstId> {
        let index = self.index(self.function.block_of(inst));
        index.last_write_before(*index.positions.get(&inst)?, reg)
    }

    /// Whether two instructions of one block see the same value in `reg`.
    pub fn have_same_def(&self, a: InstId, b: InstId, reg: PhysReg) -> bool {
        self.function.block_of(a) == self.function.block_of(b)
            && self.local_def(a, reg) == self.local_def(b, reg)
    }

    pub fn is_live_out(&self, block: BlockId, reg: PhysReg) -> bool {
        self.index(block).live_out.overlaps(reg)
    }

    /// The block's last write to `reg`, if the value is live after the block.
    pub fn live_out_def(&self, block: BlockId, reg: PhysReg) -> Option<InstId> {
        let index = self.index(block);
        index.last_write_before(usize::MAX, reg).filter(|_| index.live_out.overlaps(reg))
    }

    /// Whether the value that `inst` sees in `reg` is still there, and live, after its block.
    pub fn survives_block(&self, inst: InstId, reg: PhysReg) -> bool {
        let block = self.function.block_of(inst);
        self.is_live_out(block, reg) && self.live_out_def(block, reg) == self.local_def(inst, reg)
    }

    /// The one write whose value `inst` sees in `reg`. It may be in another block, but not later
    /// in its own. An argument's value does not count against it.
    pub fn unique_def(&self, inst: InstId, reg: PhysReg) -> Option<InstId> {
        self.local_def(inst, reg).or_else(|| {
            let block = self.function.block_of(inst);
            let incoming = self.incoming(block, reg);
            let only = incoming.first().filter(|_| incoming.len() == 1);
            only.copied().filter(|&def| self.function.block_of(def) != block)
        })
    }

    /// Every write whose value `inst` may see in `reg`.
    pub fn all_defs(&self, inst: InstId, reg: PhysReg) -> BTreeSet<InstId> {
        match self.local_def(inst, reg) {
            Some(def) => BTreeSet::from([def]),
            None => self.incoming(self.function.block_of(inst), reg),
        }
    }

    fn incoming(&self, block: BlockId, reg: PhysReg) -> BTreeSet<InstId> {
        let search = || {
            let mut defs = BTreeSet::new();
            let mut pending = self.function[block].predecessors().to_vec();
            let mut seen = FxHashSet::default();
            while let Some(above) = pending.pop() {
                if seen.insert(above) && self.is_live_out(above, reg) {
                    match self.live_out_def(above, reg) {
                        Some(def) => defs.extend([def]),
                        None => pending.extend(self.function[above].predecessors()),
                    }
                }
            }
            defs
        };
        let mut cache = self.incoming.borrow_mut();
        cache.get(&(block, reg)).cloned().unwrap_or_else(|| {
            let defs = search();
            if defs.len() <= MOST_CACHED_DEFS {
                cache.insert((block, reg), defs.clone());
            }
            defs
        })
    }

    /// The readers of what `def` writes to `reg`, in its own block.
    pub fn local_uses(&self, def: InstId, reg: PhysReg) -> BTreeSet<InstId> {
        let function = self.function;
        let mut uses = BTreeSet::new();
        for inst in function.insts_after(def).filter(|&inst| !function[inst].is_debug()) {
            if function[inst].reads(reg) {
                uses.insert(inst);
            }
            if function[inst].kills(reg) || self.writes(inst, reg) {
                break;
            }
        }
        uses
    }

    /// The readers of what `def` writes to `reg`, in any block.
    pub fn all_uses(&self, def: InstId, reg: PhysReg) -> BTreeSet<InstId> {
        let function = self.function;
        let mut uses = self.local_uses(def, reg);
        let home = function.block_of(def);
        if self.live_out_def(home, reg) != Some(def) {
            return uses;
        }
        let mut pending: Vec<_> = function[home].successors().collect();
        let mut seen = FxHashSet::default();
        while let Some(block) = pending.pop() {
            let is_new = function[block].has_live_in(reg) && seen.insert(block);
            if is_new && self.collect_uses_of_live_in(block, reg, &mut uses) {
                pending.extend(function[block].successors());
            }
        }
        uses
    }

    /// Returns whether LLVM follows the register past the block. It does so even after a write,
    /// unless that is the last instruction or is read within the block.
    fn collect_uses_of_live_in(
        &self,
        block: BlockId,
        reg: PhysReg,
        uses: &mut BTreeSet<InstId>,
    ) -> bool {
        let function = self.function;
        let is_code = |&inst: &InstId| !function[inst].is_debug();
        for inst in function.insts(block).filter(is_code).filter(|&it| function[it].reads(reg)) {
            if self.local_def(inst, reg).is_some() {
                return false;
            }
            uses.insert(inst);
        }
        heads_backwards(function, block).find(is_code).is_none_or(|it| self.survives_block(it, reg))
    }

    fn writes(&self, inst: InstId, reg: PhysReg) -> bool {
        self.function[inst].defs().any(|def| def.reg.overlaps(reg.into()))
    }

    /// Whether `inst` could also write `reg`: nothing else reads the old value, and nothing later
    /// in the block writes a new one. `ignored` may do either.
    pub fn may_also_define(&self, inst: InstId, reg: PhysReg, ignored: Option<InstId>) -> bool {
        let function = self.function;
        let block = function.block_of(inst);
        let def = self.local_def(inst, reg);
        let is_read_later = self.is_live_out(block, reg)
            || function.insts_after(inst).any(|later| {
                let mut reads = function[later].uses().filter(|operand| operand.reads());
                !function[later].is_debug() && reads.any(|it| it.reg.overlaps(reg.into()))
            });
        let is_unread = |def| self.all_uses(def, reg).iter().all(|&it| Some(it) == ignored);
        if is_read_later && !def.is_some_and(is_unread) {
            return false;
        }
        // LLVM overlooks a write by the block's last instruction.
        let last = heads_backwards(function, block).find(|&it| !function[it].is_debug());
        let is_written_later = last.is_some_and(|last| self.local_def(last, reg) != def);
        let mut rest = std::iter::once(inst).chain(function.insts_after(inst));
        !is_written_later || !rest.any(|it| Some(it) != ignored && self.writes(it, reg))
    }
}
