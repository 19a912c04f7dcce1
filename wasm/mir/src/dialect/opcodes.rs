//! Instructions that later releases renamed, retired or gave more operands.

use std::ops::Range;

use passlens_target::{Opcode, PhysReg, arm, hexagon, lanai, op};

use super::{Change, Dialect, Era};

/// Old names, with the release that dropped them. Where two became one, the first is printed.
const RENAMED: &[(&str, u8, Opcode)] = &[
    ("JMPret", 4, hexagon::op::PS_jmpret),
    ("TFR_PdTrue", 4, hexagon::op::PS_true),
    ("TFR_PdFalse", 4, hexagon::op::PS_false),
    ("TFR_FI", 4, hexagon::op::PS_fi),
    ("TCRETURNi", 4, hexagon::op::PS_tailcall_i),
    ("CALLv3nr", 4, hexagon::op::PS_call_nr),
    ("VMAXNMD", 9, arm::op::VFP_VMAXNMD),
    ("VMAXNMH", 9, arm::op::VFP_VMAXNMH),
    ("VMAXNMS", 9, arm::op::VFP_VMAXNMS),
    ("VMINNMD", 9, arm::op::VFP_VMINNMD),
    ("VMINNMH", 9, arm::op::VFP_VMINNMH),
    ("VMINNMS", 9, arm::op::VFP_VMINNMS),
    ("VMAXNMNDf", 9, arm::op::NEON_VMAXNMNDf),
    ("VMAXNMNDh", 9, arm::op::NEON_VMAXNMNDh),
    ("VMAXNMNQf", 9, arm::op::NEON_VMAXNMNQf),
    ("VMAXNMNQh", 9, arm::op::NEON_VMAXNMNQh),
    ("VMINNMNDf", 9, arm::op::NEON_VMINNMNDf),
    ("VMINNMNDh", 9, arm::op::NEON_VMINNMNDh),
    ("VMINNMNQf", 9, arm::op::NEON_VMINNMNQf),
    ("VMINNMNQh", 9, arm::op::NEON_VMINNMNQh),
    ("G_GEP", 10, op::G_PTR_ADD),
    ("CompilerBarrier", 16, op::MEMBARRIER),
    ("MVE_VMLA_qr_u8", 16, arm::op::MVE_VMLA_qr_i8),
    ("MVE_VMLA_qr_s8", 16, arm::op::MVE_VMLA_qr_i8),
    ("MVE_VMLA_qr_u16", 16, arm::op::MVE_VMLA_qr_i16),
    ("MVE_VMLA_qr_s16", 16, arm::op::MVE_VMLA_qr_i16),
    ("MVE_VMLA_qr_u32", 16, arm::op::MVE_VMLA_qr_i32),
    ("MVE_VMLA_qr_s32", 16, arm::op::MVE_VMLA_qr_i32),
    ("MVE_VMLAS_qr_u8", 16, arm::op::MVE_VMLAS_qr_i8),
    ("MVE_VMLAS_qr_s8", 16, arm::op::MVE_VMLAS_qr_i8),
    ("MVE_VMLAS_qr_u16", 16, arm::op::MVE_VMLAS_qr_i16),
    ("MVE_VMLAS_qr_s16", 16, arm::op::MVE_VMLAS_qr_i16),
    ("MVE_VMLAS_qr_u32", 16, arm::op::MVE_VMLAS_qr_i32),
    ("MVE_VMLAS_qr_s32", 16, arm::op::MVE_VMLAS_qr_i32),
    ("MOVsra_flag", 20, arm::op::ASRs1),
    ("MOVsrl_flag", 20, arm::op::LSRs1),
    ("t2MOVsra_flag", 20, arm::op::t2ASRs1),
    ("t2MOVsrl_flag", 20, arm::op::t2LSRs1),
];

/// Opcodes that have no successor, with the release that dropped them.
const RETIRED: &[(&str, u8)] = &[
    ("G_PTR_MASK", 11),
    ("PS_vloadrwu_ai", 10),
    ("PS_vstorerwu_ai", 10),
    ("ABS", 22),
    ("t2ABS", 22),
    ("TRAPNaCl", 22),
];

pub fn renamed(name: &str) -> Option<(Opcode, Era)> {
    RENAMED.iter().find(|row| row.0 == name).map(|row| (row.2, Era::before(row.1)))
}

pub fn retired(name: &str) -> Option<Era> {
    RETIRED.iter().find(|row| row.0 == name).map(|row| Era::before(row.1))
}

pub fn old_name(opcode: Opcode, dialect: Dialect) -> Option<&'static str> {
    if opcode == arm::op::t2WhileLoopStartLR && !dialect.has(Change::WhileLoopStartDefinesLr) {
        return Some("t2WhileLoopStart");
    }
    let rows = if dialect == Dialect::CURRENT { &[] } else { RENAMED };
    rows.iter().find(|row| row.2 == opcode && dialect.release() < row.1).map(|row| row.0)
}

/// What an operand that an old instruction lacks would have been.
#[derive(Clone, Copy)]
pub enum Filler {
    Zero,
    NoReg,
    Def(PhysReg),
    Use(PhysReg),
    /// The register of the first operand, whose old value did not matter.
    UndefDestination,
}

/// Explicit operands that a release added to an opcode.
pub struct Addition {
    pub change: Change,
    pub position: usize,
    pub fillers: &'static [Filler],
}

impl Addition {
    pub fn positions(&self) -> Range<usize> {
        self.position..self.position + self.fillers.len()
    }
}

pub fn addition(opcode: Opcode) -> Option<Addition> {
    use Filler::{Def, NoReg, UndefDestination, Use, Zero};
    use hexagon::reg::{D15, R29, R30};
    let (change, position, fillers): (_, _, &[Filler]) = match opcode {
        arm::op::ADJCALLSTACKDOWN
        | arm::op::tADJCALLSTACKDOWN
        | lanai::op::ADJCALLSTACKDOWN
        | hexagon::op::ADJCALLSTACKDOWN => (Change::CallFrameOperand, 1, &[Zero]),
        hexagon::op::S2_allocframe => (Change::HexagonFrameOperands, 0, &[Def(R29), Use(R29)]),
        hexagon::op::L4_return | hexagon::op::L2_deallocframe => {
            (Change::HexagonFrameOperands, 0, &[Def(D15), Use(R30)])
        }
        arm::op::t2DoLoopStart => (Change::LoopStartDefinesLr, 0, &[Def(arm::reg::LR)]),
        arm::op::t2WhileLoopStartLR => (Change::WhileLoopStartDefinesLr, 0, &[Def(arm::reg::LR)]),
        arm::op::TCRETURNdi | arm::op::TCRETURNri => (Change::TailCallOperand, 1, &[Zero]),
        arm::op::VINSH => (Change::InsertReadsDestination, 1, &[UndefDestination]),
        arm::op::VCVTBSH | arm::op::VCVTTSH | arm::op::VCVTBDH | arm::op::VCVTTDH => {
            (Change::HalfConversionReadsDestination, 1, &[UndefDestination])
        }
        _ => (Change::TailPredicateOperand, arm::vpred_operand(opcode)? + 2, &[NoReg]),
    };
    Some(Addition { change, position, fillers })
}
