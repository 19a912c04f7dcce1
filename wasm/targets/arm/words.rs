//! How reasons name instructions, registers and intrinsics.

use crate::arm::Traits;
use passlens_mir::{BlockId, Function, Inst, InstId, Reg, print_reg};

pub fn name(function: &Function, inst: InstId) -> String {
    format!("`{}`", function.names.opcode(function[inst].opcode))
}

/// For a refusal, which cannot point at an instruction.
pub fn located(function: &Function, inst: InstId) -> String {
    match function[inst].line {
        Some(line) => format!("{} on line {line}", name(function, inst)),
        None => format!("{} in {}", name(function, inst), label(function, function.block_of(inst))),
    }
}

pub fn register(function: &Function, reg: impl Into<Reg>) -> String {
    format!("`{}`", print_reg(function, reg))
}

pub fn label(function: &Function, block: BlockId) -> String {
    format!("`{}`", function[block].label())
}

/// `one instruction`, `3 instructions`.
pub fn counted(count: usize, noun: &str) -> String {
    if count == 1 { format!("one {noun}") } else { format!("{count} {noun}s") }
}

/// Turns a clause into a sentence.
pub fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    let first = letters.next().map(|first| first.to_ascii_uppercase());
    first.into_iter().chain(letters).chain(['.']).collect()
}

/// The predicated form of the instruction, as a C programmer would write it.
pub fn predicated_intrinsic(inst: &Inst) -> String {
    let suffix = if Traits::of(inst.opcode).is_horizontal_reduction() { "_p" } else { "_m" };
    match intrinsic_stem(inst.opcode.name()) {
        Some(stem) => format!("`{stem}q{suffix}`"),
        None => format!("the `{suffix}` form of its intrinsic"),
    }
}

/// `MVE_VQMOVNs32th` is `vqmovnt`. `None` where the name does not follow from the opcode's.
fn intrinsic_stem(opcode: &str) -> Option<String> {
    let name = opcode.strip_prefix("MVE_")?;
    let (stem, rest) = name.split_at(name.find(|letter: char| !letter.is_ascii_uppercase())?);
    let variant = match stem {
        "VREV" => rest.get(..2)?,
        "VADDV" | "VADDLV" if rest.ends_with("no_acc") => "",
        "VADDV" | "VADDLV" => "a",
        "VCADD" | "VHCADD" | "VMULLB" | "VMULLT" => return None,
        _ if stem.contains("DAV") => &rest[..rest.find(['s', 'u'])?],
        _ if rest.contains("bh") => "b",
        _ if rest.contains("th") => "t",
        _ => "",
    };
    Some(stem.to_ascii_lowercase() + variant)
}

#[cfg(test)]
mod tests {
    use crate::arm::op;

    use super::*;

    #[test]
    fn remedies_name_the_intrinsics_of_arm_mve_h() {
        crate::install();
        let known = [
            (op::MVE_VADDVu32acc, "`vaddvaq_p`"),
            (op::MVE_VADDVs8no_acc, "`vaddvq_p`"),
            (op::MVE_VMLADAVaxs16, "`vmladavaxq_p`"),
            (op::MVE_VREV64_32, "`vrev64q_m`"),
            (op::MVE_VQMOVNs32th, "`vqmovntq_m`"),
            (op::MVE_VQSHRNbhs16, "`vqshrnbq_m`"),
            (op::MVE_VCADDi8, "the `_m` form of its intrinsic"),
        ];
        for (opcode, expected) in known {
            assert_eq!(predicated_intrinsic(&Inst::new(opcode)), expected);
        }
    }
}
