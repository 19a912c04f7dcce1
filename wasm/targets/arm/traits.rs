//! The meaning of ARM's own opcode flags and kinds of operand.

use passlens_isa::{Opcode, OperandInfo, OperandKind};

/// Part of an MVE predicate that also names the source of the inactive lanes.
pub const VPRED_R: OperandKind = OperandKind::OfTarget(0);
/// Part of an MVE predicate without such a source.
const VPRED_N: OperandKind = OperandKind::OfTarget(1);

bitflags::bitflags! {
    /// The units that can execute an instruction; none for the integer core.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Domain: u8 {
        const VFP = 1;
        const NEON = 2;
        const NEON_A8 = 4;
        const MVE = 8;
    }
}

/// An opcode's `TSFlags`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traits(u64);

impl Traits {
    pub fn of(opcode: Opcode) -> Self {
        Self(opcode.ts_flags())
    }

    fn field(self, shift: u32, width: u32) -> u8 {
        (self.0 >> shift & ((1 << width) - 1)) as u8
    }

    /// LLVM's `ARMII::AddrMode`.
    pub fn addr_mode(self) -> u8 {
        self.field(0, 5)
    }

    pub fn domain(self) -> Domain {
        Domain::from_bits_retain(self.field(15, 4))
    }

    pub fn is_mve(self) -> bool {
        self.domain() == Domain::MVE
    }

    pub fn valid_for_tail_predication(self) -> bool {
        self.field(20, 1) != 0
    }

    /// Writes the top or bottom half of each lane and keeps the other, as `VMOVNT` does.
    pub fn retains_previous_half_element(self) -> bool {
        self.field(21, 1) != 0
    }

    pub fn is_horizontal_reduction(self) -> bool {
        self.field(22, 1) != 0
    }

    pub fn has_double_width_result(self) -> bool {
        self.field(23, 1) != 0
    }

    /// 0 for lanes of one byte, up to 3 for lanes of eight.
    pub fn element_size_log2(self) -> u8 {
        self.field(24, 2)
    }
}

/// The position of the first operand of an MVE predicate.
pub fn vpred_operand(opcode: Opcode) -> Option<usize> {
    opcode.operands().iter().position(|&operand| is_vpred(operand))
}

pub fn is_vpred(operand: OperandInfo) -> bool {
    matches!(operand.kind(), VPRED_N | VPRED_R)
}
