//! The physical registers that are live at one point.

use passlens_isa::PhysReg;
use passlens_mir::{BlockId, Function, InstId, LiveIn, Operand};

use crate::reg_set::RegSet;

/// Holds each live register with all its parts. Writing a part leaves only the other parts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LiveRegs(RegSet);

pub(crate) fn is_return_block(function: &Function, block: BlockId) -> bool {
    let last = heads_backwards(function, block).next();
    last.is_some_and(|head| function.bundle(head).any(|inst| function[inst].opcode.is_return()))
}

impl LiveRegs {
    /// What the successors list as live-ins, and what a return hands back to the caller.
    pub fn at_end_of(function: &Function, block: BlockId) -> Self {
        let mut live = Self::restored_by(function, block);
        for successor in function[block].successors() {
            function[successor].live_ins.iter().for_each(|&live_in| live.add_live_in(live_in));
        }
        live
    }

    /// The saved registers that hold the caller's values again when `block` returns.
    pub(crate) fn restored_by(function: &Function, block: BlockId) -> Self {
        let mut live = Self::default();
        if function.frame.callee_saved_info_valid && is_return_block(function, block) {
            let saved = function.frame.saved_registers();
            saved.filter(|(_, slot)| !slot.callee_saved_not_restored).for_each(|it| live.add(it.0));
        }
        live
    }

    /// Adds the callee-saved registers that the function never saves: they are live throughout.
    pub fn add_pristine(&mut self, function: &Function) {
        if !function.frame.callee_saved_info_valid {
            return;
        }
        let by_convention = function.target.map_or(&[][..], |target| target.callee_saved());
        let mut pristine = Self::default();
        for &reg in function.callee_saved.as_deref().unwrap_or(by_convention) {
            pristine.add(reg);
        }
        function.frame.saved_registers().for_each(|(reg, _)| pristine.remove(reg));
        self.add_all(&pristine);
    }

    /// Of a landing pad's, those that `block` has to provide. The unwinder sets the others.
    pub(crate) fn kept_by_unwinding(&self, function: &Function, block: BlockId) -> Self {
        let mut all = heads_backwards(function, block).flat_map(|head| operands(function, head));
        let mask = all.find(|operand| operand.is_reg_mask());
        let saved = function.target.map_or(&[][..], |target| target.callee_saved());
        let is_kept = |&reg: &PhysReg| match mask {
            Some(mask) => !mask.clobbers(reg),
            None => saved.iter().any(|it| it.overlaps(reg)),
        };
        let mut kept = Self::default();
        self.0.iter().filter(is_kept).for_each(|reg| _ = kept.0.insert(reg));
        kept
    }

    pub fn add_live_in(&mut self, LiveIn { reg, lanes }: LiveIn) {
        if lanes == u64::MAX || reg.sub_regs().is_empty() {
            return self.add(reg);
        }
        let parts = reg.indexed_sub_regs().filter(|(index, _)| index.lane_mask() & lanes != 0);
        parts.for_each(|(_, part)| self.add(part));
    }

    pub fn add(&mut self, reg: PhysReg) {
        if self.0.insert(reg) {
            reg.sub_regs().iter().for_each(|&part| _ = self.0.insert(part));
        }
    }

    pub fn add_all(&mut self, other: &Self) {
        self.0.insert_all(&other.0);
    }

    pub(crate) fn count(&self) -> usize {
        self.0.iter().count()
    }

    /// Removes all that overlaps `reg`.
    pub fn remove(&mut self, reg: PhysReg) {
        for &overlapping in reg.aliases().iter().chain([&reg]) {
            self.0.remove(overlapping);
        }
    }

    /// Whether any part of `reg` is live.
    pub fn overlaps(&self, reg: PhysReg) -> bool {
        self.0.contains(reg) || reg.aliases().iter().any(|&alias| self.0.contains(alias))
    }

    /// The live registers that `is_wanted` accepts, without those that lie inside another such.
    pub fn largest(&self, is_wanted: impl Fn(PhysReg) -> bool) -> Vec<PhysReg> {
        let is_listed = |reg: &PhysReg| self.0.contains(*reg) && is_wanted(*reg);
        let largest = |reg: &PhysReg| is_listed(reg) && !reg.super_regs().iter().any(is_listed);
        self.0.iter().filter(largest).collect()
    }

    /// Moves from after an instruction, or the bundle that it heads, to before it.
    pub fn step_back(&mut self, function: &Function, head: InstId) {
        self.remove_defs(function, head);
        self.add_uses(function, head);
    }

    pub fn remove_defs(&mut self, function: &Function, head: InstId) {
        for operand in operands(function, head) {
            if operand.is_reg_mask() {
                let old = self.0.clone();
                old.iter().filter(|&reg| operand.clobbers(reg)).for_each(|reg| self.0.remove(reg));
            } else if let Some(reg) = operand.as_reg().filter(|it| it.is_def()) {
                reg.reg.phys().into_iter().for_each(|reg| self.remove(reg));
            }
        }
    }

    pub fn add_uses(&mut self, function: &Function, head: InstId) {
        let reads = operands(function, head).filter_map(Operand::as_reg).filter(|it| it.reads());
        reads.filter_map(|operand| operand.reg.phys()).for_each(|reg| self.add(reg));
    }
}

fn operands(function: &Function, head: InstId) -> impl Iterator<Item = &Operand> {
    let insts = function.bundle(head).map(|inst| &function[inst]);
    insts.filter(|inst| !inst.is_debug()).flat_map(|inst| &inst.operands)
}

/// The instructions of a block from the last to the first; a bundle is its head.
pub(crate) fn heads_backwards(function: &Function, block: BlockId) -> impl Iterator<Item = InstId> {
    function.insts_backwards(block).filter(|&inst| !function.is_inside_bundle(inst))
}
