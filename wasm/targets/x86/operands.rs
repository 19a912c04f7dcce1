//! Finds the operands of x86 that `guide.txt` explains, and spells out an address.

use passlens_isa::{Opcode, OperandInfo, OperandKind};
use passlens_mir::{Function, Inst, Operand, Reg, print_operand};

use super::class;

const ADDRESS: [&str; 5] = ["base", "scale", "index", "displacement", "segment"];
const ROUNDING: OperandKind = OperandKind::OfTarget(0);
const CONDITION: OperandKind = OperandKind::OfTarget(1);

/// The position of the first of an address's five operands.
pub fn address_start(opcode: Opcode) -> Option<usize> {
    opcode.operands().windows(ADDRESS.len()).position(|operands| {
        let has_class = |at: usize| OperandInfo::class(operands[at]).is_some();
        operands[4].class() == Some(class::SEGMENT_REG)
            && (0..4).all(|at| has_class(at) == at.is_multiple_of(2))
    })
}

pub fn role(inst: &Inst, index: usize) -> Option<&'static str> {
    match inst.opcode.operands().get(index)?.kind() {
        ROUNDING => Some("rounding"),
        CONDITION => Some("condition"),
        _ => ADDRESS.get(index.checked_sub(address_start(inst.opcode)?)?).copied(),
    }
}

/// `address` gives `$fs:[$rdi + 4*$rcx - 8]`.
pub fn decode(how: &str, function: &Function, inst: &Inst, _index: usize) -> Option<String> {
    let start = address_start(inst.opcode).filter(|_| how == "address")?;
    let [base, scale, index, displacement, segment] = inst.operands.get(start..start + 5)? else {
        return None;
    };
    let text = |operand: &Operand| {
        let is_absent = operand.reg() == Some(Reg::None) || operand.imm() == Some(0);
        (!is_absent).then(|| print_operand(function, operand))
    };
    let scaled = text(index).map(|index| match scale.imm() {
        Some(scale) if scale != 1 => format!("{scale}*{index}"),
        _ => index,
    });
    let terms = [text(base), scaled, text(displacement)].into_iter().flatten();
    let sum = terms.reduce(|sum, term| match term.strip_prefix('-') {
        Some(magnitude) => format!("{sum} - {magnitude}"),
        None => format!("{sum} + {term}"),
    });
    let segment = text(segment).map(|segment| segment + ":").unwrap_or_default();
    Some(format!("{segment}[{}]", sum.as_deref().unwrap_or("0")))
}
