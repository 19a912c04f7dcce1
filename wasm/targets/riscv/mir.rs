//! RISC-V's MIR beyond its tables.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use passlens_isa::{Opcode, PhysReg, Subtarget};
use passlens_mir::{Function, Inst, MirRules};

use super::operands::{self, kind};
use super::{RiscV, reg};

const POLICIES: [&str; 4] = ["tu, mu", "ta, mu", "tu, ma", "ta, ma"];
const GROUPS: [&str; 8] = ["m1", "m2", "m4", "m8", "", "mf8", "mf4", "mf2"];

impl MirRules for RiscV {
    fn reserved_pointers(
        &self,
        function: &Function,
        subtarget: &Subtarget,
    ) -> [Option<PhysReg>; 2] {
        let is_embedded = subtarget.abi().map_or(subtarget.has("e"), |abi| abi.ends_with('e'));
        let stack_alignment = if is_embedded { subtarget.pointer_bits() / 8 } else { 16 }.into();
        let frame = &function.frame;
        // With vectors, the room for a call's arguments is made at the call.
        let stack_pointer_moves = frame.has_variable_sized_objects()
            || (subtarget.has("zve32x") && frame.max_call_frame_size != Some(0));
        let has_base_pointer = stack_pointer_moves && function.realigns_stack(stack_alignment);
        [
            function.needs_frame_pointer(stack_alignment).then_some(reg::X8_H),
            has_base_pointer.then_some(reg::X9_H),
        ]
    }

    fn plain_branch_is_conditional(&self, inst: &Inst) -> Option<bool> {
        match inst.opcode.name() {
            "PseudoBR" => Some(false),
            "BEQ" | "BNE" | "BLT" | "BGE" | "BLTU" | "BGEU" => Some(true),
            _ => None,
        }
    }

    fn verify(&self, inst: &Inst, subtarget: &Subtarget) -> Result<(), String> {
        for index in 0..inst.opcode.operands().len() {
            let Some(kind) = kind(inst.opcode, index) else { continue };
            let Some(range) = values(kind, subtarget) else { continue };
            if inst.reg_operand(index).is_some() {
                return Err(format!("operand {index} cannot be a register"));
            }
            match inst.imm_at(index) {
                Some(5 | 6) if kind == operands::ROUNDING => {
                    return Err(format!("operand {index} is no rounding mode"));
                }
                Some(value) if !range.contains(&value) => {
                    let (least, most) = range.into_inner();
                    return Err(format!("operand {index} has to be from {least} to {most}"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn banks(&self) -> &'static [&'static str] {
        &["gprb", "fprb", "vrb"]
    }

    fn comment(&self, opcode: Opcode, index: usize, value: i64) -> Option<Cow<'static, str>> {
        let field = |low: u32, bits: u32| (value >> low) as usize & ((1 << bits) - 1);
        let width = 8 << field(3, 3);
        Some(match kind(opcode, index)? {
            operands::POLICY => POLICIES[field(0, 2)].into(),
            operands::WIDTH | operands::MASK_WIDTH => {
                format!("e{}", 8.max(1 << field(0, 3))).into()
            }
            operands::SHORT_TYPE | operands::TYPE => {
                let format = ["", "alt"][field(8, 1)];
                format!("e{width}{format}, {}, {}", GROUPS[field(0, 3)], POLICIES[field(6, 2)])
                    .into()
            }
            operands::MATRIX_TYPE => format!("e{width}, w{}", 1 << field(9, 2) >> 1).into(),
            operands::MATRIX_WIDENING => format!("w{value}").into(),
            _ => return None,
        })
    }

    fn info_keys(&self) -> &'static [&'static str] {
        &["varArgsFrameIndex", "varArgsSaveSize"]
    }

    fn info<'f>(&self, function: &'f Function, key: &str) -> Option<&'f str> {
        function.stated_info(key).or(Some("0"))
    }
}

/// What an immediate of the base and the vector instructions can hold.
fn values(kind: u8, subtarget: &Subtarget) -> Option<RangeInclusive<i64>> {
    Some(match kind {
        operands::UNSIGNED_5 => 0..=31,
        operands::SIGNED_5 => -16..=15,
        operands::SIGNED_12 => -2048..=2047,
        operands::UPPER_20 => 0..=0xf_ffff,
        operands::SHIFT => 0..=i64::from(subtarget.pointer_bits()) - 1,
        operands::SHORT_TYPE => 0..=0x3ff,
        operands::TYPE => 0..=0x7ff,
        operands::ROUNDING => 0..=7,
        operands::POLICY => 0..=3,
        operands::WIDTH => 3..=6,
        operands::MASK_WIDTH => 0..=0,
        _ => return None,
    })
}
