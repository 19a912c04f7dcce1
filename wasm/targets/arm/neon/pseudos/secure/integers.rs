//! Saving, clearing and restoring the core registers.

use crate::arm::ArmSubtarget;
use crate::arm::op;
use crate::arm::reg::{APSR, CPSR, R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12};
use passlens_isa::PhysReg;
use passlens_mir::RegFlags;

use super::{LiveBefore, is_v8_1, on_stack};
use crate::arm::neon::expansion::{ArmOperands, Expansion};
use crate::arm::neon::pseudos::structure::with_list;

pub const ALL: [PhysReg; 13] = [R0, R1, R2, R3, R4, R5, R6, R7, R8, R9, R10, R11, R12];
/// The callee-saved registers that Thumb1 can push, and those that it cannot.
const LOW: [PhysReg; 4] = [R4, R5, R6, R7];
const HIGH: [PhysReg; 4] = [R8, R9, R10, R11];
/// What `MSR` is told to write: the condition flags, and with them the DSP's.
const FLAGS: i64 = 0x800;
const FLAGS_AND_DSP: i64 = 0xc00;

/// Also clears the flags. Without `CLRM`, they all get the value of `harmless`, which the other side
/// knows anyway.
pub fn clear(x: &mut Expansion, regs: &[PhysReg], harmless: PhysReg) {
    if is_v8_1(x) {
        let clear = with_list(x.start(op::t2CLRM).always(), regs, RegFlags::DEF);
        x.emit(clear.def(APSR).implicit_def(CPSR));
        return;
    }
    for &reg in regs {
        x.emit(x.start(op::tMOVr).def(reg).reg(harmless).always());
    }
    let flags = if x.subtarget.has("dsp") { FLAGS_AND_DSP } else { FLAGS };
    x.emit(x.start(op::t2MSR_M).imm(flags).reg(harmless).always());
}

pub fn save(x: &mut Expansion, callee: PhysReg, live: &LiveBefore) {
    let reads = |regs: [PhysReg; 4]| regs.map(|reg| live.read(reg));
    if !x.subtarget.is_thumb1_only() {
        x.emit(on_stack(x, op::t2STMDB_UPD).always().operands(reads(LOW)).operands(reads(HIGH)));
        return;
    }
    x.emit(x.start(op::tPUSH).always().operands(reads(LOW)));
    // The high registers pass through the low ones, highest first. If one of those holds the callee,
    // `r8` is left for a round of its own.
    let carriers: Vec<_> = LOW.into_iter().filter(|&reg| reg != callee).collect();
    for round in HIGH.rchunks(carriers.len()) {
        let carriers = &carriers[..round.len()];
        for (&carrier, &high) in carriers.iter().zip(round).rev() {
            x.emit(x.start(op::tMOVr).def(carrier).operand(live.read(high)).always());
        }
        x.emit(with_list(x.start(op::tPUSH).always(), carriers, RegFlags::KILL));
    }
}

pub fn restore(x: &mut Expansion) {
    if !x.subtarget.is_thumb1_only() {
        let pop = on_stack(x, op::t2LDMIA_UPD).always();
        x.emit(with_list(pop, &[LOW, HIGH].concat(), RegFlags::DEF));
        return;
    }
    let pop = with_list(x.start(op::tPOP).always(), &LOW, RegFlags::DEF);
    x.emit(pop.clone());
    for (high, carrier) in HIGH.into_iter().zip(LOW) {
        x.emit(x.start(op::tMOVr).def(high).reg_with(carrier, RegFlags::KILL).always());
    }
    x.emit(pop);
}
