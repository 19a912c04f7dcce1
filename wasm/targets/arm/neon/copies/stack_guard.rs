//! `LOAD_STACK_GUARD`: the address of the stack protector's secret, and a load from there. They are
//! one pseudo until now so that the address is never spilled to the stack that it protects.

use crate::arm::ArmSubtarget;
use crate::arm::op;
use passlens_base::trace::Reason;
use passlens_isa::Opcode;
use passlens_mir::{Address, MemFlags, MemOperand, Pointer, RegFlags, StackGuard, Symbol};
use passlens_pass::Options;

use super::rules;
use crate::arm::neon::expansion::{ArmOperands, Expansion, Outcome};

pub fn expand(x: &mut Expansion, options: Options) -> Outcome {
    let (subtarget, guard, result) = (x.subtarget, x.function.stack_guard, x.reg(0)?.0);
    let model = options.value("relocation-model");
    let model = model.unwrap_or(if subtarget.is_mach_o() { "pic" } else { "static" });
    let builds_bytes = subtarget.has("execute-only") && !subtarget.has("v8m");
    let place = x.pseudo.memory.first().and_then(|access| access.pointer.as_ref());
    let is_usual =
        matches!(place, Some(Pointer::Value(it)) if it.strip_prefix('@') == Some(StackGuard::NAME));
    if guard.is_in_thread_block || subtarget.is_windows() || builds_bytes || !is_usual {
        return Err(x.refusal(
            "is expanded only for the global `__stack_chk_guard`, and not for Windows or for \
             execute-only code without `movw`",
        ));
    }
    let is_indirect = match subtarget.is_mach_o() {
        true if model == "pic" => !guard.is_defined,
        true => model != "static" && !guard.is_defined && !guard.is_local,
        false => !guard.is_local,
    };
    let flag =
        if subtarget.is_mach_o() { Some("arm-nonlazy") } else { is_indirect.then_some("arm-got") };
    let symbol = Symbol::Global(StackGuard::NAME.into());
    let address =
        Address { symbol, offset: 0, flags: flag.into_iter().map(String::from).collect() };

    let load = match (subtarget.is_thumb(), subtarget.is_thumb2()) {
        (false, _) => op::LDRi12,
        (true, false) => op::tLDRi,
        (true, true) => op::t2LDRi12,
    };
    let load = x.start(load).def(result).reg_with(result, RegFlags::KILL).imm(0).always();
    let constant = MemFlags::LOAD | MemFlags::DEREFERENCEABLE | MemFlags::INVARIANT;
    let from_table = [MemOperand::new(constant, 4, Some(Pointer::Got), 4)];
    let opcode = address_opcode(x, model == "pic");
    if is_indirect && opcode == op::MOV_ga_pcrel {
        x.emit(x.start(op::MOV_ga_pcrel_ldr).def(result).operand(address).with_memory(from_table));
    } else {
        x.emit(x.start(opcode).def(result).operand(address));
        x.emit_all(is_indirect.then(|| load.clone().with_memory(from_table)));
    }
    x.emit(x.with_memory(load));
    let how =
        if is_indirect { "is read from the global offset table" } else { "is built in place" };
    let message = format!("The stack guard's address {how}, and then its value is loaded.");
    Ok(Reason::applied(&rules::STACK_GUARD, message))
}

/// The pseudo that gives a global's address, which `arm-pseudo` expands in its turn.
fn address_opcode(x: &Expansion, is_pic: bool) -> Opcode {
    let (subtarget, is_local) = (x.subtarget, x.function.stack_guard.is_local);
    let is_execute_only = subtarget.has("execute-only");
    if subtarget.is_thumb1_only() {
        return match (is_local, is_execute_only) {
            (false, _) => op::tLDRLIT_ga_pcrel,
            (true, true) => op::t2MOVi32imm,
            (true, false) => op::tLDRLIT_ga_abs,
        };
    }
    let needs_table = !subtarget.is_mach_o() && !is_local;
    let may_be_long = is_execute_only || !x.function.attributes.has("minsize");
    let uses_moves = subtarget.has("v8m") && !subtarget.has("no-movt") && may_be_long;
    let [in_arm, in_thumb] = match (uses_moves && !needs_table, is_pic || needs_table) {
        (true, true) => [op::MOV_ga_pcrel, op::t2MOV_ga_pcrel],
        (true, false) => [op::MOVi32imm, op::t2MOVi32imm],
        (false, true) => [op::LDRLIT_ga_pcrel, op::t2LDRLIT_ga_pcrel],
        (false, false) => [op::LDRLIT_ga_abs, op::tLDRLIT_ga_abs],
    };
    if subtarget.is_thumb() { in_thumb } else { in_arm }
}
