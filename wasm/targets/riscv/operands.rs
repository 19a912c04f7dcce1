//! The kinds of RISC-V's operands. The numbers are those of LLVM's `RISCVOp::OperandType`.

use passlens_isa::{Opcode, OperandKind};
use passlens_mir::Inst;

pub const UNSIGNED_5: u8 = 5;
pub const SHIFT: u8 = 30;
pub const SIGNED_5: u8 = 38;
pub const SHORT_TYPE: u8 = 54;
pub const TYPE: u8 = 55;
const REGISTER_LIST: u8 = 60;
pub const ROUNDING: u8 = 63;
const CONDITION: u8 = 65;
const ORDERING: u8 = 66;
pub const POLICY: u8 = 67;
pub const WIDTH: u8 = 68;
pub const MASK_WIDTH: u8 = 69;
const VECTOR_ROUNDING: u8 = 70;
pub const MATRIX_TYPE: u8 = 71;
pub const MATRIX_WIDENING: u8 = 72;
pub const UPPER_20: u8 = 73;
pub const SIGNED_12: u8 = 75;
const LENGTH: u8 = 77;

pub fn kind(opcode: Opcode, index: usize) -> Option<u8> {
    let OperandKind::OfTarget(kind) = opcode.operands().get(index)?.kind() else { return None };
    Some(kind)
}

/// As `guide.txt` names it.
pub fn role(inst: &Inst, index: usize) -> Option<&'static str> {
    let info = inst.opcode.operands().get(index)?;
    let is_vector = inst.opcode.name().starts_with("PseudoV");
    if is_vector && info.tied_to() == Some(0) {
        return Some("merged");
    } else if is_vector && info.class() == Some(super::class::VMV0) {
        return Some("mask");
    }
    Some(match kind(inst.opcode, index)? {
        SHORT_TYPE | TYPE => "type",
        REGISTER_LIST => "list",
        ROUNDING => "rounding",
        VECTOR_ROUNDING => "vector-rounding",
        CONDITION => "condition",
        ORDERING => "ordering",
        POLICY => "policy",
        WIDTH | MASK_WIDTH => "width",
        LENGTH => "length",
        _ => return None,
    })
}
