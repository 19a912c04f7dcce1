//! ARM's MIR beyond its tables, and how it changed since LLVM 3.9.

use std::borrow::Cow;

use passlens_isa::{Opcode, PhysReg, Subtarget};
use passlens_mir::{Addition, Change, Filler, Function, Inst, MirRules, Operand, Reg};

use super::{Arm, class, op, reg, reserved, vpred_operand};

const ALWAYS: i64 = 14;

const CONDITIONS: [&str; 15] = [
    "CC::eq", "CC::ne", "CC::hs", "CC::lo", "CC::mi", "CC::pl", "CC::vs", "CC::vc", "CC::hi",
    "CC::ls", "CC::ge", "CC::lt", "CC::gt", "CC::le", "CC::al",
];

const RENAMED: &[(&str, u8, Opcode)] = &[
    ("VMAXNMD", 9, op::VFP_VMAXNMD),
    ("VMAXNMH", 9, op::VFP_VMAXNMH),
    ("VMAXNMS", 9, op::VFP_VMAXNMS),
    ("VMINNMD", 9, op::VFP_VMINNMD),
    ("VMINNMH", 9, op::VFP_VMINNMH),
    ("VMINNMS", 9, op::VFP_VMINNMS),
    ("VMAXNMNDf", 9, op::NEON_VMAXNMNDf),
    ("VMAXNMNDh", 9, op::NEON_VMAXNMNDh),
    ("VMAXNMNQf", 9, op::NEON_VMAXNMNQf),
    ("VMAXNMNQh", 9, op::NEON_VMAXNMNQh),
    ("VMINNMNDf", 9, op::NEON_VMINNMNDf),
    ("VMINNMNDh", 9, op::NEON_VMINNMNDh),
    ("VMINNMNQf", 9, op::NEON_VMINNMNQf),
    ("VMINNMNQh", 9, op::NEON_VMINNMNQh),
    ("MVE_VMLA_qr_u8", 16, op::MVE_VMLA_qr_i8),
    ("MVE_VMLA_qr_s8", 16, op::MVE_VMLA_qr_i8),
    ("MVE_VMLA_qr_u16", 16, op::MVE_VMLA_qr_i16),
    ("MVE_VMLA_qr_s16", 16, op::MVE_VMLA_qr_i16),
    ("MVE_VMLA_qr_u32", 16, op::MVE_VMLA_qr_i32),
    ("MVE_VMLA_qr_s32", 16, op::MVE_VMLA_qr_i32),
    ("MVE_VMLAS_qr_u8", 16, op::MVE_VMLAS_qr_i8),
    ("MVE_VMLAS_qr_s8", 16, op::MVE_VMLAS_qr_i8),
    ("MVE_VMLAS_qr_u16", 16, op::MVE_VMLAS_qr_i16),
    ("MVE_VMLAS_qr_s16", 16, op::MVE_VMLAS_qr_i16),
    ("MVE_VMLAS_qr_u32", 16, op::MVE_VMLAS_qr_i32),
    ("MVE_VMLAS_qr_s32", 16, op::MVE_VMLAS_qr_i32),
    ("MOVsra_flag", 20, op::ASRs1),
    ("MOVsrl_flag", 20, op::LSRs1),
    ("t2MOVsra_flag", 20, op::t2ASRs1),
    ("t2MOVsrl_flag", 20, op::t2LSRs1),
];

impl MirRules for Arm {
    fn know_old_releases(&self) -> bool {
        true
    }

    fn reserved_pointers(
        &self,
        function: &Function,
        subtarget: &Subtarget,
    ) -> [Option<PhysReg>; 2] {
        reserved::pointers(function, subtarget)
    }

    fn plain_branch_is_conditional(&self, inst: &Inst) -> Option<bool> {
        match inst.opcode {
            op::B => Some(false),
            op::tB | op::t2B if inst.imm_at(1) == Some(ALWAYS) => Some(false),
            op::Bcc | op::tBcc | op::t2Bcc => Some(true),
            _ => None,
        }
    }

    fn is_predicated(&self, inst: &Inst) -> bool {
        inst.opcode
            .first_predicate_operand()
            .is_some_and(|index| inst.imm_at(index) != Some(ALWAYS))
    }

    /// What Thumb's 16-bit encodings cannot hold.
    fn verify(&self, inst: &Inst, subtarget: &Subtarget) -> Result<(), String> {
        let require = |holds: bool, fault: &str| if holds { Ok(()) } else { Err(fault.to_owned()) };
        let is_low = |reg: Reg| reg.phys().is_some_and(|reg| class::tGPR.contains(reg));
        let also_listed = match inst.opcode {
            op::tMOVr if is_low(inst.reg_at(0)) && is_low(inst.reg_at(1)) => {
                return require(subtarget.has("v6"), "a move of low registers needs ARMv6");
            }
            op::tPUSH => Reg::Phys(reg::LR),
            op::tPOP_RET => Reg::Phys(reg::PC),
            op::tPOP => Reg::None,
            _ => return Ok(()),
        };
        let mut listed = inst.explicit_operands().iter().skip(2).filter_map(Operand::reg);
        let fits = listed.all(|reg| is_low(reg) || reg == also_listed);
        require(fits, "a 16-bit push or pop cannot list a high register")
    }

    fn banks(&self) -> &'static [&'static str] {
        &["gprb", "fprb"]
    }

    fn comment(&self, opcode: Opcode, index: usize, value: i64) -> Option<Cow<'static, str>> {
        let condition = *CONDITIONS.get(usize::try_from(value).ok()?)?;
        (opcode.first_predicate_operand() == Some(index)).then_some(condition.into())
    }

    fn notes_spilled_link_register(&self) -> bool {
        true
    }

    fn renamed_opcodes(&self) -> &'static [(&'static str, u8, Opcode)] {
        RENAMED
    }

    fn retired_opcodes(&self) -> &'static [(&'static str, u8)] {
        &[("ABS", 22), ("t2ABS", 22), ("TRAPNaCl", 22)]
    }

    fn addition(&self, opcode: Opcode) -> Option<Addition> {
        use Filler::{NoReg, UndefDestination, Zero};
        const COUNTER: Filler = Filler::Counter(reg::LR, class::GPRlr);
        let (change, position, fillers): (_, _, &[Filler]) = match opcode {
            op::ADJCALLSTACKDOWN | op::tADJCALLSTACKDOWN => (Change::CallFrameOperand, 1, &[Zero]),
            op::t2DoLoopStart => (Change::LoopStartDefinesLr, 0, &[COUNTER]),
            op::t2WhileLoopStartLR => (Change::WhileLoopStartDefinesLr, 0, &[COUNTER]),
            op::TCRETURNdi | op::TCRETURNri => (Change::TailCallOperand, 1, &[Zero]),
            op::VINSH => (Change::InsertReadsDestination, 1, &[UndefDestination]),
            op::VCVTBSH | op::VCVTTSH | op::VCVTBDH | op::VCVTTDH => {
                (Change::HalfConversionReadsDestination, 1, &[UndefDestination])
            }
            _ => (Change::TailPredicateOperand, vpred_operand(opcode)? + 2, &[NoReg]),
        };
        Some(Addition { change, position, fillers })
    }

    fn replaced_once_allocated(&self) -> Option<[Opcode; 2]> {
        Some([op::t2WhileLoopStart, op::t2WhileLoopStartLR])
    }

    fn rounding_mode(&self) -> Option<PhysReg> {
        Some(reg::FPSCR_RM)
    }
}
