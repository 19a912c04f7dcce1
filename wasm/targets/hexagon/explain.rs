//! What an operand of a Hexagon instruction is for.

use crate::hexagon::{Traits, class, op, reg, sub};
use passlens_isa::PhysReg;
use passlens_mir::{Function, Inst, InstId, RegOperand};

/// A sentence or two on an operand, where Hexagon gives it a meaning of its own.
pub fn explain_operand(function: &Function, inst: InstId, index: usize) -> Option<String> {
    let inst = &function[inst];
    let role =
        guard(inst, index).or_else(|| address_role(inst, index)).or_else(|| role(inst, index));
    let register = inst.reg_operand(index).and_then(describe_register);
    let sentences =
        [role, register].into_iter().flatten().map(String::from).chain(extender(inst, index));
    sentences.reduce(|text, sentence| format!("{text} {sentence}"))
}

/// The predicate of a conditional instruction is its first use.
fn guard(inst: &Inst, index: usize) -> Option<&'static str> {
    let (traits, info) = (Traits::of(inst.opcode), inst.opcode.operands().get(index)?);
    let is_guard = index == inst.opcode.def_count() && info.class() == Some(class::PredRegs);
    Some(match (traits.predicate_sense().filter(|_| is_guard)?, traits.reads_new_predicate()) {
        (true, false) => "The instruction runs only if this predicate is true.",
        (false, false) => "The instruction runs only if this predicate is false.",
        (true, true) => {
            "The instruction runs only if this predicate, as set in the same packet, \
            is true."
        }
        (false, true) => {
            "The instruction runs only if this predicate, as set in the same packet, \
            is false."
        }
    })
}

/// The end of a load's or store's name gives its addressing mode.
fn address_role(inst: &Inst, index: usize) -> Option<&'static str> {
    const BASE: &str = "The base of the address.";
    let opcode = inst.opcode;
    let (_, mode) =
        opcode.name().rsplit_once('_').filter(|_| opcode.may_load() || opcode.may_store())?;
    let roles: &[&str] = match mode {
        "io" | "ai" => &[BASE, "The offset, in bytes."],
        "pi" => &["The address, before it is incremented.", "The increment, in bytes."],
        "rr" => &[BASE, "The index.", "How far the index is shifted left."],
        "ur" => &["The index.", "How far the index is shifted left.", BASE],
        _ => return None,
    };
    let uses = opcode.operands().iter().enumerate().skip(opcode.def_count());
    let mut address =
        uses.filter(|(_, info)| info.class() != Some(class::PredRegs)).map(|(index, _)| index);
    let is_stored =
        opcode.may_store() && !opcode.may_load() && index + 1 == opcode.operands().len();
    match address.position(|position| position == index) {
        _ if is_stored => Some("The value that is stored."),
        Some(position) if opcode.operands().len() - opcode.def_count() >= roles.len() => {
            roles.get(position).copied()
        }
        _ => {
            (mode == "pi" && index + 1 == opcode.def_count()).then_some("The incremented address.")
        }
    }
}

fn role(inst: &Inst, index: usize) -> Option<&'static str> {
    let roles: &[&str] = match inst.opcode {
        op::C2_mux | op::C2_muxir | op::C2_muxri | op::C2_muxii => &[
            "The predicate that chooses.",
            "The result when the predicate is true.",
            "The result when the predicate is false.",
        ],
        op::A2_combineii
        | op::A4_combineii
        | op::A4_combineir
        | op::A4_combineri
        | op::A2_combinew => &["The upper word of the pair.", "The lower word of the pair."],
        op::S4_extract | op::S4_extractp | op::S2_extractu | op::S2_extractup => {
            &["The source of the field.", "The field's width, in bits.", "The field's lowest bit."]
        }
        op::S2_insert | op::S2_insertp => &[
            "The value whose field is replaced.",
            "The new field, in its low bits.",
            "The field's width, in bits.",
            "The field's lowest bit.",
        ],
        op::S2_setbit_i | op::S2_clrbit_i | op::S2_togglebit_i | op::S2_tstbit_i => {
            &["The word that holds the bit.", "The bit's position, from the lowest."]
        }
        op::M2_maci | op::M2_macsip => {
            &["The sum to which the product is added.", "A factor.", "A factor."]
        }
        op::M2_macsin => &["The sum from which the product is taken.", "A factor.", "A factor."],
        op::J2_loop0i | op::J2_loop0r | op::J2_loop1i | op::J2_loop1r => {
            &["The first block of the hardware loop.", "How many times the loop runs."]
        }
        op::C2_cmpgt | op::C2_cmpgti | op::C2_cmpgtp => {
            &["The left side of a signed `>`.", "The right side of a signed `>`."]
        }
        op::C2_cmpgtu | op::C2_cmpgtui | op::C2_cmpgtup => {
            &["The left side of an unsigned `>`.", "The right side of an unsigned `>`."]
        }
        _ => return None,
    };
    roles.get(index.checked_sub(inst.opcode.def_count())?).copied()
}

fn extender(inst: &Inst, index: usize) -> Option<String> {
    let field =
        Traits::of(inst.opcode).extendable_field().filter(|field| field.operand == index)?;
    let (value, (least, most)) = (inst.imm_at(index)?, field.range.clone().into_inner());
    let steps =
        if field.step > 1 { format!(", in steps of {}", field.step) } else { String::new() };
    let fits = field.range.contains(&value) && value % field.step == 0;
    let verdict = if fits {
        "this one fits"
    } else {
        "this one takes a constant extender, an extra word in the packet"
    };
    Some(format!("The encoding holds {least} to {most}{steps}; {verdict}."))
}

fn describe_register(operand: &RegOperand) -> Option<&'static str> {
    match operand.sub_reg {
        Some(sub::isub_lo) => Some("`isub_lo` is the lower word of the pair."),
        Some(sub::isub_hi) => Some("`isub_hi` is the upper word of the pair."),
        Some(sub::vsub_lo) => Some("`vsub_lo` is the lower vector of the pair."),
        Some(sub::vsub_hi) => Some("`vsub_hi` is the upper vector of the pair."),
        _ => purpose(operand.reg.phys()?),
    }
}

fn purpose(register: PhysReg) -> Option<&'static str> {
    Some(match register {
        reg::R29 => "`r29` is the stack pointer.",
        reg::R30 => "`r30` is the frame pointer.",
        reg::R31 => "`r31` holds the return address.",
        reg::SA0 | reg::SA1 => "It holds the start address of a hardware loop.",
        reg::LC0 | reg::LC1 => "It counts the iterations that a hardware loop has left.",
        reg::USR_OVF => "`usr_ovf` is the sticky flag that saturation sets.",
        _ => return None,
    })
}
