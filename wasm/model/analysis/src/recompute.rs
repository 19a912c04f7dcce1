//! Brings live-in lists and `killed` and `dead` flags up to date, as LLVM's passes do.

use passlens_isa::PhysReg;
use passlens_mir::{BlockId, Function, InstId, LiveIn, RegFlags, RegOperand};

use crate::live_regs::heads_backwards;
use crate::{LiveRegs, Reserved};

/// Recomputes the live-ins of `blocks`, in this order, until they settle.
///
/// Each starts from the other blocks' old lists, so a register that a loop of several blocks lists
/// without need stays listed.
pub fn recompute_live_ins(function: &mut Function, reserved: &Reserved, blocks: &[BlockId]) {
    // Wrong lists could chase each other round a cycle for ever; right ones travel a block a round.
    for _ in 0..=blocks.len() + 1 {
        let mut has_changed = false;
        for &block in blocks {
            let old = std::mem::take(&mut function[block].live_ins);
            function[block].live_ins = live_ins(function, reserved, block);
            has_changed |= function[block].live_ins != old;
        }
        if !has_changed {
            return;
        }
    }
}

fn live_ins(function: &Function, reserved: &Reserved, block: BlockId) -> Vec<LiveIn> {
    let mut live = LiveRegs::at_end_of(function, block);
    heads_backwards(function, block).for_each(|head| live.step_back(function, head));
    live.largest(|reg| !reserved.contains(reg)).into_iter().map(LiveIn::from).collect()
}

/// Recomputes the flags of a block's physical registers from its successors' live-ins.
pub fn recompute_flags(function: &mut Function, reserved: &Reserved, block: BlockId) {
    let mut live = LiveRegs::at_end_of(function, block);
    let is_free = |live: &LiveRegs, reg| !live.overlaps(reg) && !reserved.contains(reg);
    for head in heads_backwards(function, block).collect::<Vec<_>>() {
        let handed_back = handed_back(function, head);
        set_flag(function, head, RegFlags::DEAD, RegOperand::is_def, |reg| {
            let saved = handed_back.iter().find(|(saved, _)| *saved == reg);
            saved.map_or_else(|| is_free(&live, reg), |(_, is_restored)| !is_restored)
        });
        live.remove_defs(function, head);
        set_flag(function, head, RegFlags::KILL, RegOperand::reads, |reg| is_free(&live, reg));
        live.add_uses(function, head);
    }
}

/// For a return, which may be a conditional one, each saved register and whether it is restored.
fn handed_back(function: &Function, head: InstId) -> Vec<(PhysReg, bool)> {
    let is_return = function.bundle(head).any(|inst| function[inst].opcode.is_return());
    if !is_return || !function.frame.callee_saved_info_valid {
        return vec![];
    }
    let saved = function.frame.saved_registers();
    saved.map(|(reg, slot)| (reg, !slot.callee_saved_not_restored)).collect()
}

fn set_flag(
    function: &mut Function,
    head: InstId,
    flag: RegFlags,
    applies: fn(&RegOperand) -> bool,
    value: impl Fn(PhysReg) -> bool,
) {
    let insts = function.bundle(head).filter(|&inst| !function[inst].is_debug());
    for inst in insts.collect::<Vec<_>>() {
        for operand in function[inst].reg_operands_mut().filter(|operand| applies(operand)) {
            if let Some(reg) = operand.reg.phys() {
                operand.flags.set(flag, value(reg));
            }
        }
    }
}
