//! Making instructions and changing their operands, by the rules of LLVM's `BuildMI`.

use passlens_base::trace::InstId;
use passlens_isa::{Opcode, SubRegIndex};

use super::{BlockId, Inst, InstFlags, MemOperand, Operand, Reg, RegFlags, RegOperand};

impl Inst {
    /// Starts with the implicit operands that the opcode declares; explicit ones go before them.
    pub fn new(opcode: Opcode) -> Self {
        let defs = opcode.implicit_defs().iter().map(|&reg| (reg, RegFlags::DEF));
        let uses = opcode.implicit_uses().iter().map(|&reg| (reg, RegFlags::empty()));
        let implicit = |(reg, flags)| Operand::register(reg, flags | RegFlags::IMPLICIT);
        Self { operands: defs.chain(uses).map(implicit).collect(), ..Self::bare(opcode) }
    }

    /// Without any operand.
    pub fn bare(opcode: Opcode) -> Self {
        Self {
            opcode,
            flags: InstFlags::empty(),
            operands: vec![],
            memory: vec![],
            debug_location: None,
            annotations: vec![],
            origins: vec![],
            line: None,
        }
    }

    /// Adds an implicit register at the end, and anything else before the implicit registers.
    /// The operand loses its old tie, and gets the tie and `early-clobber` of its new place.
    pub fn add_operand(&mut self, operand: impl Into<Operand>) {
        let operand = operand.into();
        let implicit = operand.is_implicit();
        let mut index = self.operands.len();
        if !implicit && !self.is_inline_asm() {
            index -= self.operands.iter().rev().take_while(|operand| operand.is_implicit()).count();
        }
        self.insert_operand(index, operand);
        let is_debug = self.is_debug();
        let info = self.opcode.operands().get(index).filter(|_| !implicit);
        let Some(added) = self.reg_operand_mut(index) else { return };
        added.flags |= RegFlags::DEBUG.when(is_debug && added.is_use());
        added.flags |= RegFlags::EARLY_CLOBBER.when(info.is_some_and(|i| i.is_early_clobber()));
        if let Some(def) = info.and_then(|info| info.tied_to()).filter(|_| added.is_use()) {
            self.tie(def, index);
        }
    }

    /// Puts an operand at exactly this position, untied.
    pub fn insert_operand(&mut self, index: usize, mut operand: Operand) {
        if let Some(operand) = operand.as_reg_mut() {
            operand.tied_to = None;
        }
        if index < self.operands.len() {
            self.shift_ties(index, 1);
        }
        self.operands.insert(index, operand);
    }

    pub fn remove_operand(&mut self, index: usize) -> Operand {
        self.untie(index);
        self.shift_ties(index, -1);
        self.operands.remove(index)
    }

    fn shift_ties(&mut self, from: usize, by: i16) {
        for tie in self.reg_operands_mut().filter_map(|operand| operand.tied_to.as_mut()) {
            if usize::from(*tie) >= from {
                *tie = tie.saturating_add_signed(by);
            }
        }
    }

    pub fn tie(&mut self, def: usize, used: usize) {
        for (this, other) in [(def, used), (used, def)] {
            if let Some(operand) = self.reg_operand_mut(this) {
                operand.tied_to = u16::try_from(other).ok();
            }
        }
    }

    pub fn untie(&mut self, index: usize) {
        let other = self.reg_operand_mut(index).and_then(|operand| operand.tied_to.take());
        if let Some(other) = other.and_then(|other| self.reg_operand_mut(other.into())) {
            other.tied_to = None;
        }
    }

    #[must_use]
    pub fn operand(mut self, operand: impl Into<Operand>) -> Self {
        self.add_operand(operand);
        self
    }

    #[must_use]
    pub fn operands(self, operands: impl IntoIterator<Item = impl Into<Operand>>) -> Self {
        operands.into_iter().fold(self, Self::operand)
    }

    #[must_use]
    pub fn def(self, reg: impl Into<Reg>) -> Self {
        self.reg_with(reg, RegFlags::DEF)
    }

    /// Adds a use.
    #[must_use]
    pub fn reg(self, reg: impl Into<Reg>) -> Self {
        self.reg_with(reg, RegFlags::empty())
    }

    #[must_use]
    pub fn reg_with(self, reg: impl Into<Reg>, flags: RegFlags) -> Self {
        self.operand(RegOperand::new(reg, flags))
    }

    #[must_use]
    pub fn sub_reg(self, reg: impl Into<Reg>, part: Option<SubRegIndex>, flags: RegFlags) -> Self {
        self.operand(RegOperand { sub_reg: part, ..RegOperand::new(reg, flags) })
    }

    #[must_use]
    pub fn implicit_def(self, reg: impl Into<Reg>) -> Self {
        self.reg_with(reg, RegFlags::IMPLICIT | RegFlags::DEF)
    }

    #[must_use]
    pub fn imm(self, value: i64) -> Self {
        self.operand(Operand::Imm(value))
    }

    #[must_use]
    pub fn block(self, block: BlockId) -> Self {
        self.operand(Operand::Block(block))
    }

    #[must_use]
    pub fn with_flags(mut self, flags: InstFlags) -> Self {
        self.flags |= flags;
        self
    }

    #[must_use]
    pub fn with_memory(mut self, memory: impl IntoIterator<Item = MemOperand>) -> Self {
        self.memory.extend(memory);
        self
    }

    #[must_use]
    pub fn made_from(mut self, origins: impl IntoIterator<Item = InstId>) -> Self {
        self.origins.extend(origins);
        self
    }
}
