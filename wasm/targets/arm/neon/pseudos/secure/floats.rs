//! Clearing the floating-point registers that carry nothing to the other side.

use crate::arm::class::{DPR, SPR};
use crate::arm::{op, reg};
use passlens_isa::PhysReg;
use passlens_mir::{At, Inst, LiveIn, RegFlags};

use crate::arm::neon::expansion::{ArmOperands, EQUAL, Expansion};
use crate::arm::neon::pseudos::structure::with_list;

/// How many S registers a function need not preserve.
pub const CALLER_SAVED: usize = 16;
/// `MRS`'s number for `CONTROL`, and its bit that says that the unit holds secure values.
const CONTROL: i64 = 20;
const SECURE_FLOATS_ACTIVE: i64 = 8;
/// The exception flags and the condition flags of `FPSCR`. Its other bits belong to the program.
const STATUS_BITS: [i64; 2] = [0x9f, 0xf000_0000];

fn carries_nothing(x: &Expansion, single: PhysReg) -> bool {
    x.pseudo.uses().all(|used| !used.reg.covers(single.into()))
}

/// One `VSCCLRM` for each run among the first `count` S registers.
pub fn clear_ranges(x: &mut Expansion, count: usize) {
    let runs = SPR.members()[..count].split(|&single| !carries_nothing(x, single));
    for run in runs.filter(|run| !run.is_empty()).collect::<Vec<_>>() {
        x.emit(with_list(x.start(op::VSCCLRMS).always(), run, RegFlags::DEF).def(reg::VPR));
    }
}

/// Before a return on ARMv8.0-M: `lr` is copied into them.
pub fn clear_with_moves(x: &mut Expansion) {
    if !x.subtarget.has("fpregs") {
        return;
    }
    let mut clearing = vec![];
    for (&double, halves) in DPR.members().iter().zip(SPR.members()[..CALLER_SAVED].chunks(2)) {
        match halves.iter().copied().filter(|&half| carries_nothing(x, half)).collect::<Vec<_>>()[..]
        {
            [] => {}
            [single] => clearing.push(x.start(op::VMOVSR).def(single).reg(reg::LR).always()),
            _ => clearing.push(x.start(op::VMOVDRR).def(double).reg(reg::LR).reg(reg::LR).always()),
        }
    }
    clearing.push(x.start(op::VMRS).def(reg::R12).always());
    clearing.extend(clear_status(x, reg::R12));
    if x.function.attributes.has("minsize") {
        x.emit_all(clearing);
    } else {
        only_if_secure(x, clearing);
    }
}

/// Puts `clearing` in a block that is skipped while the unit holds no secure value. The pseudo, and
/// so what is emitted next, moves to the block after it.
fn only_if_secure(x: &mut Expansion, clearing: Vec<Inst>) {
    let original = x.function.block_of(x.id);
    x.emit_all(test_for_secure_floats(x, reg::R12));
    let [clear, done] = x.split_block();
    x.emit(x.start(op::tBcc).block(done).imm(EQUAL).reg_with(reg::CPSR, RegFlags::KILL));
    x.function.add_successor(original, done, None);
    x.function.add_successor(clear, done, None);
    let first = x.function.first_inst(done);
    x.function.move_inst(x.id, first.map_or(At::End(done), At::Before));
    clearing.into_iter().for_each(|inst| x.append(clear, inst));
    let results =
        x.pseudo.reg_operands().filter_map(|it| it.reg.phys()).filter(|&it| it != reg::LR);
    let live_ins: Vec<_> = results.chain([reg::LR]).map(LiveIn::from).collect();
    x.function[clear].live_ins.clone_from(&live_ins);
    x.function[done].live_ins = live_ins;
}

/// Leaves "not equal" in the flags if the unit holds secure values.
pub fn test_for_secure_floats(x: &Expansion, scratch: PhysReg) -> [Inst; 2] {
    [
        x.start(op::t2MRS_M).def(scratch).imm(CONTROL).always(),
        x.start(op::t2TSTri).reg(scratch).imm(SECURE_FLOATS_ACTIVE).always(),
    ]
}

/// Writes `status` to `FPSCR`, without the bits that tell of past results.
pub fn clear_status(x: &Expansion, status: PhysReg) -> [Inst; 3] {
    let [low, high] = STATUS_BITS.map(|bits| {
        x.start(op::t2BICri).def(status).reg(status).imm(bits).always().keeping_flags()
    });
    [low, high, x.start(op::VMSR).reg(status).always()]
}
