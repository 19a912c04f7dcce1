//! The floating-point registers around a non-secure call.
//!
//! `VLSTM` saves and clears all of them, and `VLLDM` brings all back. Arguments and results have to
//! get past those two: in free core registers, or else in the saved area. ARMv8.1-M avoids that,
//! and saves and clears just the others.

use crate::arm::ArmSubtarget;
use crate::arm::class::{DPR, QPR, SPR};
use crate::arm::{op, reg};
use passlens_isa::{Opcode, PhysReg, op as generic};
use passlens_mir::{Inst, Operand, RegFlags, RegOperand, Symbol};

use super::floats::{CALLER_SAVED, clear_ranges, clear_status, test_for_secure_floats};
use super::{LiveBefore, is_v8_1, on_stack};
use crate::arm::neon::expansion::{ArmOperands, Expansion, NOT_EQUAL};
use crate::arm::neon::pseudos::structure::with_list;

/// The size of `VLSTM`'s area, and the place of `FPSCR` in it, in words.
const AREA_WORDS: i64 = 34;
const STATUS_WORD: i64 = 16;
/// The mask of an IT block of one instruction.
const ONE_INSTRUCTION: i64 = 8;
/// `vmov s0, s0`, for an assembler that has been told that there is no such instruction.
const ENCODED_MOVE: &str = ".inst.w 0xeeb00a40";
const HAS_SIDE_EFFECTS: i64 = 1;
const NEEDS_ERRATUM_FIX: &str = "fix-cmse-cve-2021-35465";

fn floats<'a>(operands: impl Iterator<Item = &'a RegOperand>) -> Vec<PhysReg> {
    let is_float = |reg: &PhysReg| [SPR, DPR, QPR].iter().any(|class| class.contains(*reg));
    operands.filter_map(|operand| operand.reg.phys()).filter(is_float).collect()
}

fn saves_lazily(x: &Expansion) -> bool {
    x.subtarget.has("v8m.main") && (!is_v8_1(x) || floats(x.pseudo.reg_operands()).is_empty())
}

/// Takes the core registers that it leaves arguments in out of `free`.
pub fn save(x: &mut Expansion, live: &LiveBefore, free: &mut Vec<PhysReg>, spare: PhysReg) {
    if saves_lazily(x) {
        save_lazily(x, live, free, spare);
    } else if is_v8_1(x) {
        let push = on_stack(x, op::VSTMSDB_UPD).always();
        x.emit(with_list(push, &SPR.members()[CALLER_SAVED..], RegFlags::empty()));
        clear_ranges(x, SPR.members().len());
        x.emit(on_stack(x, op::VSTR_FPCXTS_pre).imm(-8).always());
    }
}

pub fn restore(x: &mut Expansion, free: Vec<PhysReg>) {
    if saves_lazily(x) {
        restore_lazily(x, free);
    } else if is_v8_1(x) {
        x.emit(on_stack(x, op::VLDR_FPCXTS_post).imm(8).always());
        let pop = on_stack(x, op::VLDMSIA_UPD).always();
        x.emit(with_list(pop, &SPR.members()[CALLER_SAVED..], RegFlags::DEF));
    }
}

fn save_lazily(x: &mut Expansion, live: &LiveBefore, free: &mut Vec<PhysReg>, spare: PhysReg) {
    x.emit(on_stack(x, op::tSUBspi).imm(AREA_WORDS).always());
    let arguments = floats(x.pseudo.uses());
    let (moves_back, in_area) = park(x, &arguments, free);
    // `VLSTM` and `VLLDM` do nothing while the unit is unused. Parking a result uses it, so it has
    // to be in use before the call too.
    if arguments.is_empty() && !floats(x.pseudo.defs()).is_empty() {
        let result = RegFlags::DEF | RegFlags::DEAD.when(!live.has(reg::S0));
        x.emit(x.start(op::VMOVS).reg_with(reg::S0, result).operand(live.read(reg::S0)).always());
    }
    let mut store = x.start(op::VLSTM).reg(reg::SP).always().imm(0);
    for read in store.reg_operands_mut().filter(|it| it.is_use() && it.is_implicit()) {
        read.flags.set(RegFlags::UNDEF, read.reg.phys().is_some_and(|reg| !live.has(reg)));
    }
    let store = x.emit(store);
    if arguments.is_empty() {
        return;
    }
    x.emit_all(moves_back);
    for argument in in_area {
        // A big-endian `VLDRD` would swap the halves.
        let by_halves = DPR.contains(argument) && x.subtarget.is_big_endian();
        for &part in if by_halves { argument.sub_regs() } else { std::slice::from_ref(&argument) } {
            x.emit(access_area(x, [op::VLDRS, op::VLDRD], part, RegFlags::DEF));
        }
    }
    x.emit(x.start(op::tLDRspi).def(spare).reg(reg::SP).imm(STATUS_WORD).always());
    x.emit_all(clear_status(x, spare));
    // The area is written only once a floating-point instruction runs, so the order has to stay.
    x.bundle_from(store);
}

fn restore_lazily(x: &mut Expansion, mut free: Vec<PhysReg>) {
    let scratch = free.pop_if(|_| x.subtarget.has(NEEDS_ERRATUM_FIX));
    let (moves_back, in_area) = park(x, &floats(x.pseudo.defs()), &mut free);
    for result in in_area {
        x.emit(access_area(x, [op::VSTRS, op::VSTRD], result, RegFlags::empty()));
    }
    if let Some(scratch) = scratch {
        create_context(x, scratch);
    }
    x.emit(x.start(op::VLLDM).reg(reg::SP).always().imm(0));
    x.emit_all(moves_back);
    x.emit(on_stack(x, op::tADDspi).imm(AREA_WORDS).always());
}

/// Some cores' `VLLDM` is faulty unless a floating-point instruction has run before it.
fn create_context(x: &mut Expansion, scratch: PhysReg) {
    if is_v8_1(x) {
        x.emit(x.start(op::VSCCLRMS).always().def(reg::VPR));
        return;
    }
    let [read, test] = test_for_secure_floats(x, scratch);
    let harmless = if x.subtarget.has("fpregs") {
        let copy = x.start(op::VMOVS).def(reg::S0).reg_with(reg::S0, RegFlags::UNDEF);
        copy.imm(NOT_EQUAL).operand(Operand::NO_REG)
    } else {
        let text = Operand::symbol(Symbol::External(ENCODED_MOVE.into()));
        x.start(generic::INLINEASM).operand(text).imm(HAS_SIDE_EFFECTS)
    };
    let first = x.emit(read);
    x.emit_all([test, x.start(op::t2IT).imm(NOT_EQUAL).imm(ONE_INSTRUCTION), harmless]);
    x.bundle_from(first);
}

/// Moves each value to the last of the `free` core registers. Returns the moves back, and the values
/// that found no room.
fn park(
    x: &mut Expansion,
    values: &[PhysReg],
    free: &mut Vec<PhysReg>,
) -> (Vec<Inst>, Vec<PhysReg>) {
    let (mut moves_back, mut left) = (vec![], vec![]);
    for &value in values {
        let (words, out, back) = if SPR.contains(value) {
            (1, op::VMOVRS, op::VMOVSR)
        } else {
            (2, op::VMOVRRD, op::VMOVDRR)
        };
        let Some(start) = free.len().checked_sub(words) else {
            left.push(value);
            continue;
        };
        let homes = free.split_off(start);
        x.emit(with_list(x.start(out), &homes, RegFlags::DEF).reg(value).always());
        moves_back.push(with_list(x.start(back).def(value), &homes, RegFlags::empty()).always());
    }
    (moves_back, left)
}

/// Loads or stores a register at its own place in the area.
fn access_area(
    x: &Expansion,
    [single, double]: [Opcode; 2],
    value: PhysReg,
    flags: RegFlags,
) -> Inst {
    let (opcode, words) = if SPR.contains(value) { (single, 1) } else { (double, 2) };
    let word = i64::from(value.encoding()) * words;
    x.start(opcode).reg_with(value, flags).reg(reg::SP).imm(word).always()
}
