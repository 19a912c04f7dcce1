//! MVE's predicates, and the instructions that make them.

use crate::arm::VPRED_R;
use crate::arm::{self, Traits, class, op, reg};
use passlens_isa::{Opcode, PhysReg};
use passlens_mir::{Inst, Reg};

/// The arm of a VPT block that an instruction is on, by its encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arm {
    None,
    Then,
    Else,
}

/// The positions of the operands of an MVE predicate.
#[derive(Clone, Copy)]
pub struct Predicate {
    pub arm: usize,
    pub mask: usize,
    /// Names the loop counter, to keep the instruction inside a loop that may be tail-predicated.
    pub counter: usize,
    /// The source of the lanes that are off, where that is an operand of its own.
    pub inactive: Option<usize>,
}

pub fn predicate(inst: &Inst) -> Option<Predicate> {
    let arm = arm::vpred_operand(inst.opcode)?;
    let merges = inst.opcode.operands()[arm].kind() == VPRED_R;
    Some(Predicate { arm, mask: arm + 1, counter: arm + 2, inactive: merges.then_some(arm + 3) })
}

pub fn arm(inst: &Inst) -> Arm {
    match predicate(inst).and_then(|predicate| inst.imm_at(predicate.arm)) {
        None | Some(0) => Arm::None,
        Some(2) => Arm::Else,
        Some(_) => Arm::Then,
    }
}

pub fn mask(inst: &Inst) -> Reg {
    predicate(inst).map_or(Reg::None, |predicate| inst.reg_at(predicate.mask))
}

/// After register allocation.
pub fn is_masked(inst: &Inst) -> bool {
    mask(inst) == reg::VPR
}

pub fn writes_mask(inst: &Inst) -> bool {
    inst.defs().any(|def| def.reg == reg::VPR)
}

pub fn reads_mask(inst: &Inst) -> bool {
    inst.uses().any(|operand| operand.reg == reg::VPR)
}

/// Whether tail predication could change what the instruction does.
pub fn is_affected(inst: &Inst) -> bool {
    !inst.is_debug() && (Traits::of(inst.opcode).is_mve() || writes_mask(inst) || reads_mask(inst))
}

/// The register, if it is one of MVE's eight vectors.
pub fn as_vector(reg: Reg) -> Option<PhysReg> {
    reg.phys().filter(|&reg| class::MQPR.contains(reg))
}

/// The instructions for one size of element.
pub struct Width {
    pub vctp: Opcode,
    pub dlstp: Opcode,
    pub wlstp: Opcode,
    pub lanes: i64,
}

pub const WIDTHS: [Width; 4] = [
    Width { vctp: op::MVE_VCTP8, dlstp: op::MVE_DLSTP_8, wlstp: op::MVE_WLSTP_8, lanes: 16 },
    Width { vctp: op::MVE_VCTP16, dlstp: op::MVE_DLSTP_16, wlstp: op::MVE_WLSTP_16, lanes: 8 },
    Width { vctp: op::MVE_VCTP32, dlstp: op::MVE_DLSTP_32, wlstp: op::MVE_WLSTP_32, lanes: 4 },
    Width { vctp: op::MVE_VCTP64, dlstp: op::MVE_DLSTP_64, wlstp: op::MVE_WLSTP_64, lanes: 2 },
];

pub fn vctp_width(inst: &Inst) -> Option<&'static Width> {
    WIDTHS.iter().find(|width| width.vctp == inst.opcode)
}

pub fn is_vctp(inst: &Inst) -> bool {
    vctp_width(inst).is_some()
}

/// Each VCMP, with the VPT that compares in the same way and opens a block.
const COMPARES: [(Opcode, Opcode); 22] = [
    (op::MVE_VCMPf16, op::MVE_VPTv8f16),
    (op::MVE_VCMPf32, op::MVE_VPTv4f32),
    (op::MVE_VCMPi8, op::MVE_VPTv16i8),
    (op::MVE_VCMPi16, op::MVE_VPTv8i16),
    (op::MVE_VCMPi32, op::MVE_VPTv4i32),
    (op::MVE_VCMPs8, op::MVE_VPTv16s8),
    (op::MVE_VCMPs16, op::MVE_VPTv8s16),
    (op::MVE_VCMPs32, op::MVE_VPTv4s32),
    (op::MVE_VCMPu8, op::MVE_VPTv16u8),
    (op::MVE_VCMPu16, op::MVE_VPTv8u16),
    (op::MVE_VCMPu32, op::MVE_VPTv4u32),
    (op::MVE_VCMPf16r, op::MVE_VPTv8f16r),
    (op::MVE_VCMPf32r, op::MVE_VPTv4f32r),
    (op::MVE_VCMPi8r, op::MVE_VPTv16i8r),
    (op::MVE_VCMPi16r, op::MVE_VPTv8i16r),
    (op::MVE_VCMPi32r, op::MVE_VPTv4i32r),
    (op::MVE_VCMPs8r, op::MVE_VPTv16s8r),
    (op::MVE_VCMPs16r, op::MVE_VPTv8s16r),
    (op::MVE_VCMPs32r, op::MVE_VPTv4s32r),
    (op::MVE_VCMPu8r, op::MVE_VPTv16u8r),
    (op::MVE_VCMPu16r, op::MVE_VPTv8u16r),
    (op::MVE_VCMPu32r, op::MVE_VPTv4u32r),
];

/// In a VCMP and in a VPT alike: the two values, then the condition.
pub const COMPARED: [usize; 2] = [1, 2];
pub const COMPARE_CONDITION: usize = 3;

pub fn vpt_for(vcmp: &Inst) -> Option<Opcode> {
    COMPARES.iter().find(|pair| pair.0 == vcmp.opcode).map(|pair| pair.1)
}

pub fn is_vcmp(inst: &Inst) -> bool {
    vpt_for(inst).is_some()
}

pub fn is_vpt(inst: &Inst) -> bool {
    COMPARES.iter().any(|pair| pair.1 == inst.opcode)
}

/// A VPT or a VPST. Its first operand is the block's mask.
pub fn opens_block(inst: &Inst) -> bool {
    inst.opcode == op::MVE_VPST || is_vpt(inst)
}
