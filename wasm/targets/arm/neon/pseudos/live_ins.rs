//! The live-ins of new blocks, in the order in which LLVM lists them.
//!
//! A quirk of LLVM's `computeAndAddLiveIns`: it does not sort. A register is appended when it
//! becomes live, and when one dies the last takes its place.

use passlens_analysis::{LiveRegs, Reserved};
use passlens_isa::PhysReg;
use passlens_mir::{BlockId, Function, LiveIn, Operand};

#[derive(Default)]
struct Ordered(Vec<PhysReg>);

impl Ordered {
    fn add(&mut self, reg: PhysReg) {
        for part in [reg].iter().chain(reg.sub_regs()) {
            if !self.0.contains(part) {
                self.0.push(*part);
            }
        }
    }

    fn remove(&mut self, reg: PhysReg) {
        for alias in reg.aliases().iter().chain([&reg]) {
            if let Some(position) = self.0.iter().position(|live| live == alias) {
                self.0.swap_remove(position);
            }
        }
    }

    fn remove_clobbered(&mut self, mask: &Operand) {
        while let Some(position) = self.0.iter().position(|&reg| mask.clobbers(reg)) {
            self.0.swap_remove(position);
        }
    }

    fn at_end_of(function: &Function, block: BlockId) -> Self {
        let mut live = Self::default();
        for successor in function[block].successors() {
            for &LiveIn { reg, lanes } in &function[successor].live_ins {
                if lanes == u64::MAX || reg.sub_regs().is_empty() {
                    live.add(reg);
                    continue;
                }
                let parts = reg.indexed_sub_regs().filter(|it| it.0.lane_mask() & lanes != 0);
                parts.for_each(|(_, part)| live.add(part));
            }
        }
        // What remains is what a return hands back, in the order in which it was saved.
        let all = LiveRegs::at_end_of(function, block).largest(|_| true);
        let mut saved: Vec<_> = function.frame.saved_registers().map(|it| it.0).collect();
        saved.retain(|&reg| all.iter().any(|whole| whole.covers(reg)));
        saved.into_iter().for_each(|reg| live.add(reg));
        live
    }
}

pub fn compute(function: &mut Function, reserved: &Reserved, block: BlockId) {
    function[block].live_ins.clear();
    let mut live = Ordered::at_end_of(function, block);
    for head in function.insts_backwards(block).filter(|&inst| !function.is_inside_bundle(inst)) {
        let insts = || function.bundle(head).map(|id| &function[id]).filter(|it| !it.is_debug());
        for operand in insts().flat_map(|inst| &inst.operands) {
            if operand.is_reg_mask() {
                live.remove_clobbered(operand);
            } else if let Some(def) = operand.as_reg().filter(|it| it.is_def()) {
                def.reg.phys().into_iter().for_each(|reg| live.remove(reg));
            }
        }
        let reads = insts().flat_map(|inst| inst.reg_operands()).filter(|it| it.reads());
        reads.filter_map(|operand| operand.reg.phys()).for_each(|reg| live.add(reg));
    }
    let is_listed = |reg: &PhysReg| live.0.contains(reg) && !reserved.contains(*reg);
    let largest =
        live.0.iter().filter(|reg| is_listed(reg) && !reg.super_regs().iter().any(is_listed));
    function[block].live_ins = largest.map(|&reg| LiveIn::from(reg)).collect();
}
