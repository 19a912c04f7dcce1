//! One instruction, and what can be asked of it alone.

use passlens_base::trace::InstId;
use passlens_isa::{Opcode, PhysReg, op};

use super::{MemOperand, Operand, Reg, RegFlags, RegOperand};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct InstFlags: u32 {
        const FRAME_SETUP = 1;
        const FRAME_DESTROY = 1 << 1;
        const NO_NANS = 1 << 2;
        const NO_INFS = 1 << 3;
        const NO_SIGNED_ZEROS = 1 << 4;
        const RECIPROCAL = 1 << 5;
        const CONTRACT = 1 << 6;
        const APPROXIMATE = 1 << 7;
        const REASSOCIATE = 1 << 8;
        const NO_UNSIGNED_WRAP = 1 << 9;
        const NO_SIGNED_WRAP = 1 << 10;
        const EXACT = 1 << 11;
        const NO_FP_EXCEPT = 1 << 12;
        const NO_MERGE = 1 << 13;
        const UNPREDICTABLE = 1 << 14;
        const NO_CONVERGENT = 1 << 15;
        const NON_NEGATIVE = 1 << 16;
        const DISJOINT = 1 << 17;
        const NO_UNSIGNED_SIGNED_WRAP = 1 << 18;
        const SAME_SIGN = 1 << 19;
        const IN_BOUNDS = 1 << 20;
        const LIVE_RANGE_SPLIT = 1 << 21;
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inst {
    pub opcode: Opcode,
    pub flags: InstFlags,
    /// Change their number through [`Inst::add_operand`] and its like, which keep ties right.
    pub operands: Vec<Operand>,
    pub memory: Vec<MemOperand>,
    /// `!12`, or a `!DILocation(…)`.
    pub debug_location: Option<String>,
    /// What else follows the operands, such as `("debug-instr-number", "1")`.
    pub annotations: Vec<(&'static str, String)>,
    /// The instructions that this one was made from.
    pub origins: Vec<InstId>,
    /// The line of the input that it was read from.
    pub line: Option<u32>,
}

// The bits of an inline assembly's second operand.
const ASM_SIDE_EFFECTS: i64 = 1;
const ASM_MAY_LOAD: i64 = 8;
const ASM_MAY_STORE: i64 = 16;

impl Inst {
    /// The register of an operand; `Reg::None` also if there is no such register operand.
    pub fn reg_at(&self, index: usize) -> Reg {
        self.reg_operand(index).map_or(Reg::None, |operand| operand.reg)
    }

    pub fn imm_at(&self, index: usize) -> Option<i64> {
        self.operands.get(index)?.imm()
    }

    pub fn reg_operand(&self, index: usize) -> Option<&RegOperand> {
        self.operands.get(index)?.as_reg()
    }

    pub fn reg_operand_mut(&mut self, index: usize) -> Option<&mut RegOperand> {
        self.operands.get_mut(index)?.as_reg_mut()
    }

    pub fn reg_operands(&self) -> impl DoubleEndedIterator<Item = &RegOperand> {
        self.operands.iter().filter_map(Operand::as_reg)
    }

    pub fn reg_operands_mut(&mut self) -> impl DoubleEndedIterator<Item = &mut RegOperand> {
        self.operands.iter_mut().filter_map(Operand::as_reg_mut)
    }

    /// Explicit and implicit; `$noreg` is left out.
    pub fn defs(&self) -> impl DoubleEndedIterator<Item = &RegOperand> {
        self.reg_operands().filter(|operand| operand.is_def() && !operand.reg.is_none())
    }

    /// Explicit and implicit; `$noreg` is left out.
    pub fn uses(&self) -> impl DoubleEndedIterator<Item = &RegOperand> {
        self.reg_operands().filter(|operand| operand.is_use() && !operand.reg.is_none())
    }

    /// The operands before the first implicit one.
    pub fn explicit_operands(&self) -> &[Operand] {
        let count = self.operands.iter().take_while(|operand| !operand.is_implicit()).count();
        &self.operands[..count]
    }

    pub fn implicit_operands(&self) -> &[Operand] {
        &self.operands[self.explicit_operands().len()..]
    }

    /// The position of the first use that overlaps `reg`.
    pub fn find_use(&self, reg: impl Into<Reg>) -> Option<usize> {
        let reg = reg.into();
        self.position(|operand| operand.is_use() && operand.reg.overlaps(reg))
    }

    /// The position of the first definition that covers all of `reg`.
    pub fn find_def(&self, reg: impl Into<Reg>) -> Option<usize> {
        let reg = reg.into();
        self.position(|operand| operand.is_def() && operand.reg.covers(reg))
    }

    fn position(&self, wanted: impl Fn(&RegOperand) -> bool) -> Option<usize> {
        self.operands.iter().position(|operand| operand.as_reg().is_some_and(&wanted))
    }

    /// Whether a use overlaps `reg`, even an `undef` one.
    pub fn reads(&self, reg: impl Into<Reg>) -> bool {
        self.find_use(reg).is_some()
    }

    /// Whether a `killed` use overlaps `reg`.
    pub fn kills(&self, reg: impl Into<Reg>) -> bool {
        let reg = reg.into();
        self.uses().any(|operand| operand.is_kill() && operand.reg.overlaps(reg))
    }

    /// Whether one operand defines all of `reg`.
    pub fn defines(&self, reg: impl Into<Reg>) -> bool {
        self.find_def(reg).is_some()
    }

    /// Whether a definition or a register mask may change any part of `reg`.
    pub fn modifies(&self, reg: impl Into<Reg>) -> bool {
        let reg = reg.into();
        self.defs().any(|operand| operand.reg.overlaps(reg))
            || reg.phys().is_some_and(|reg| self.clobbers(reg))
    }

    /// Whether a register mask fails to preserve `reg`.
    pub fn clobbers(&self, reg: PhysReg) -> bool {
        self.operands.iter().any(|operand| operand.clobbers(reg))
    }

    /// Whether the flag counts: some opcodes constrain their registers further than a class can.
    pub fn is_renamable(&self, operand: &RegOperand) -> bool {
        let is_constrained = match operand.is_def() {
            true => self.opcode.has_extra_def_constraints(),
            false => self.opcode.has_extra_source_constraints(),
        };
        let target = operand.reg.phys().and_then(|reg| reg.target());
        operand.is_renamable()
            && !is_constrained
            && target.is_some_and(|target| target.architecture().renames_registers())
    }

    pub fn clear_kill_flags(&mut self) {
        self.reg_operands_mut().for_each(|operand| operand.flags.remove(RegFlags::KILL));
    }

    pub fn is_phi(&self) -> bool {
        matches!(self.opcode, op::PHI | op::G_PHI)
    }

    pub fn is_debug_value(&self) -> bool {
        matches!(self.opcode, op::DBG_VALUE | op::DBG_VALUE_LIST)
    }

    pub fn is_debug(&self) -> bool {
        self.is_debug_value()
            || matches!(self.opcode, op::DBG_LABEL | op::DBG_INSTR_REF | op::DBG_PHI)
    }

    /// A label or a call frame directive.
    pub fn is_position(&self) -> bool {
        matches!(
            self.opcode,
            op::EH_LABEL | op::GC_LABEL | op::ANNOTATION_LABEL | op::CFI_INSTRUCTION
        )
    }

    pub fn is_inline_asm(&self) -> bool {
        matches!(self.opcode, op::INLINEASM | op::INLINEASM_BR)
    }

    /// For the pseudos around a call: whether it opens the call's frame, or closes it.
    pub fn opens_call_frame(&self) -> Option<bool> {
        let rest = self.opcode.name().trim_start_matches('t').strip_prefix("ADJCALLSTACK")?;
        Some(rest.starts_with("DOWN"))
    }

    fn asm_has(&self, bit: i64) -> bool {
        self.is_inline_asm() && self.imm_at(1).is_some_and(|bits| bits & bit != 0)
    }

    pub fn may_load(&self) -> bool {
        self.opcode.may_load() || self.asm_has(ASM_MAY_LOAD)
    }

    pub fn may_store(&self) -> bool {
        self.opcode.may_store() || self.asm_has(ASM_MAY_STORE)
    }

    pub fn has_side_effects(&self) -> bool {
        self.opcode.has_side_effects() || self.asm_has(ASM_SIDE_EFFECTS)
    }

    pub fn may_raise_fp_exception(&self) -> bool {
        self.opcode.may_raise_fp_exception() && !self.flags.contains(InstFlags::NO_FP_EXCEPT)
    }
}
