//! What an operand is for, where its value needs no decoding.

use crate::arm::{op, reg};
use passlens_isa::{Opcode, OperandKind};

use super::Site;
use crate::arm::instructions::vector::{self, WIDTHS};

const COUNTER: &str = "The loop counter.";
const ITERATIONS: &str = "The number of iterations.";
const ELEMENTS: &str = "The number of elements; the last iteration may take less than a vector.";
const SKIP: &str = "Where to go if the count is zero.";
const BEFORE: &str = "The loop counter, before it is reduced.";
const REPEAT: &str = "Where to go while the count lasts.";

pub fn explain(site: Site) -> Option<String> {
    let of_loop = loop_roles(site.inst.opcode).get(site.index).copied();
    let fixed = of_loop.or_else(|| of_status_register(site)).or_else(|| of_declared(site));
    of_vctp(site).or(fixed.map(str::to_owned)).or_else(|| of_tie(site))
}

fn loop_roles(opcode: Opcode) -> &'static [&'static str] {
    match opcode {
        op::t2DoLoopStart | op::t2WhileLoopSetup | op::t2DLS => &[COUNTER, ITERATIONS],
        op::t2DoLoopStartTP => &[COUNTER, ITERATIONS, ELEMENTS],
        op::t2WhileLoopStart => &[COUNTER, SKIP],
        op::t2WhileLoopStartLR | op::t2WLS => &[COUNTER, ITERATIONS, SKIP],
        op::t2WhileLoopStartTP => &[COUNTER, ITERATIONS, ELEMENTS, SKIP],
        op::t2LoopDec => &[COUNTER, BEFORE, "What each iteration takes off the counter."],
        op::t2LoopEnd => &[COUNTER, REPEAT],
        op::t2LoopEndDec | op::t2LEUpdate | op::MVE_LETP => &[COUNTER, BEFORE, REPEAT],
        _ if WIDTHS.iter().any(|width| width.dlstp == opcode) => &[COUNTER, ELEMENTS],
        _ if WIDTHS.iter().any(|width| width.wlstp == opcode) => &[COUNTER, ELEMENTS, SKIP],
        _ => &[],
    }
}

fn of_vctp(site: Site) -> Option<String> {
    let lanes = vector::vctp_width(site.inst)?.lanes;
    match site.index {
        0 => Some(format!("The tail mask: of {lanes} lanes, one is on for each element left.")),
        1 => Some("The number of elements left.".into()),
        _ => None,
    }
}

fn of_status_register(site: Site) -> Option<&'static str> {
    let operand = site.inst.reg_operand(site.index)?;
    Some(match (operand.reg.phys()?, operand.is_def()) {
        (reg::CPSR, true) => "Changes the condition flags.",
        (reg::CPSR, false) => "Reads the condition flags.",
        (reg::ITSTATE, true) => "Opens an IT block.",
        (reg::ITSTATE, false) => {
            "Belongs to the IT block above; `killed` marks its last instruction."
        }
        (reg::VPR, true) => "Writes the lane mask; inside a VPT block it can only turn lanes off.",
        (reg::VPR, false) => "Reads the lane mask.",
        (reg::ZR, false) => "Zero.",
        _ => return None,
    })
}

fn of_declared(site: Site) -> Option<&'static str> {
    let opcode = site.inst.opcode;
    let is_listed = opcode.is_variadic()
        && site.index + 1 >= opcode.operands().len()
        && site.index < site.inst.explicit_operands().len();
    let operand = site.inst.reg_operand(site.index);
    if is_listed && operand.is_some() && !opcode.is_generic() && !opcode.is_call() {
        let stored = opcode.may_store().then_some("One of the registers stored.");
        return opcode.may_load().then_some("One of the registers loaded.").or(stored);
    }
    let declared = site.declared()?;
    let partner = operand.and_then(|it| opcode.operands().get(usize::from(it.tied_to?)));
    let is_def = site.index < opcode.def_count();
    let is_data = operand.is_some() && declared.tied_to().is_none() && !opcode.has_side_effects();
    let has_address = opcode.operands().iter().any(|it| it.kind() == OperandKind::Memory);
    match declared.kind() {
        OperandKind::PcRelative if opcode.is_call() => Some("The function that is called."),
        OperandKind::PcRelative => Some("Where it branches."),
        _ if partner.is_some_and(|it| it.kind() == OperandKind::Memory) => {
            Some("The base address, after its update.")
        }
        _ if is_data && is_def && opcode.may_load() => Some("The value loaded."),
        _ if is_data && !is_def && has_address && opcode.may_store() => Some("The value stored."),
        _ => None,
    }
}

fn of_tie(site: Site) -> Option<String> {
    let def = site.declared()?.tied_to()?;
    Some(format!(
        "The old value of the result, `{}`, which shares its register.",
        site.reg_at(def)?
    ))
}
