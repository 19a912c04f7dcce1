//! Instructions, and their register operands.

use crate::FlagPlace;
use crate::rules_of;
use passlens_base::trace::InstId;
use passlens_isa::{OperandKind, op};

use super::Printer;
use crate::dialect::opcodes;
use crate::spelling::{INST_FLAGS, REG_FLAGS};
use crate::{
    Change, Constraint, Dialect, Element, Inst, LowLevelType, Operand, Reg, RegFlags, RegOperand,
    VReg,
};

/// What one instruction's operands have to know of each other.
struct Shared {
    shows_ties: bool,
    /// A bit for each of a generic opcode's types that has been printed.
    printed_types: u8,
}

/// Whether a tie differs from those that the opcode declares.
fn has_undeclared_ties(inst: &Inst) -> bool {
    let differs = |(index, operand): (usize, &Operand)| {
        let declared = inst.opcode.operands().get(index).and_then(|info| info.tied_to());
        operand.as_reg().is_some_and(|reg| reg.is_use() && reg.tied_to.map(usize::from) != declared)
    };
    inst.opcode == op::STATEPOINT || inst.operands.iter().enumerate().any(differs)
}

impl Printer<'_> {
    pub fn inst(&mut self, id: InstId) {
        let old_bundle = self.old_bundle(id);
        let inst = old_bundle.as_ref().unwrap_or(&self.function[id]);
        let mut shared = Shared { shows_ties: has_undeclared_ties(inst), printed_types: 0 };
        let is_result = |o: &&Operand| o.as_reg().is_some_and(|r| r.is_def() && !r.is_implicit());
        let results = inst.operands.iter().take_while(is_result).count();
        let is_known = self.operands_of_dialect(inst);

        let start = self.out.len();
        self.list((0..results).filter(&is_known), |printer, index| {
            printer.operand_at(inst, index, true, &mut shared);
        });
        self.push(if self.out.len() > start { " = " } else { "" });
        if !inst.flags.is_empty() {
            for (word, _) in INST_FLAGS.iter().filter(|row| inst.flags.contains(row.1)) {
                self.out.extend([word, " "]);
            }
        }
        self.unknown_flags(inst, FlagPlace::Opcode);
        let old_name = opcodes::old_name(inst.opcode, self.dialect);
        self.push(old_name.unwrap_or(self.function.names.opcode(inst.opcode)));

        let mut separator = " ";
        for index in (results..inst.operands.len()).filter(&is_known) {
            self.push(std::mem::replace(&mut separator, ", "));
            self.operand_at(inst, index, false, &mut shared);
        }
        let annotations = inst.annotations.iter().map(|(word, value)| (*word, value));
        let location = inst.debug_location.as_ref().map(|location| ("debug-location", location));
        for (word, value) in annotations.chain(location) {
            self.out.extend([std::mem::replace(&mut separator, ", "), word, " "]);
            self.metadata(value);
        }
        if !inst.memory.is_empty() {
            self.push(" :: ");
            self.list(inst.memory.iter().enumerate(), |printer, (position, memory)| {
                printer.push("(");
                printer.unknown_flags(inst, FlagPlace::Memory(position));
                printer.memory_operand(memory);
                printer.push(")");
            });
        }
    }

    fn unknown_flags(&mut self, inst: &Inst, place: FlagPlace) {
        let flags = inst.line.and_then(|line| self.function.unknown.flags.get(&(line, place)));
        self.out.extend(flags.map(String::as_str));
    }

    /// A `BUNDLE` that a pass has made, as the dialect's release would have made it.
    fn old_bundle(&self, id: InstId) -> Option<Inst> {
        let (function, head) = (self.function, &self.function[id]);
        if head.opcode != op::BUNDLE || head.origins.is_empty() || self.has(Change::LeanBundles) {
            return None;
        }
        let members = || function.bundle(id).skip(1).flat_map(|member| function[member].defs());
        let mut old = Inst { operands: vec![], memory: vec![], ..head.clone() };
        for operand in head.reg_operands() {
            let is_live = members().any(|def| def.reg == operand.reg && !def.is_dead());
            let whole = operand.reg.phys().filter(|_| operand.is_def() && is_live);
            let parts = whole.into_iter().flat_map(|reg| reg.sub_regs());
            let parts =
                parts.map(|&part| RegOperand::new(part, RegFlags::DEF | RegFlags::IMPLICIT));
            for next in [*operand].into_iter().chain(parts) {
                if next.is_use() || old.defs().all(|def| def.reg != next.reg) {
                    old.operands.push(next.into());
                }
            }
        }
        Some(old)
    }

    /// Tells the operands that the dialect has from those that later releases added.
    fn operands_of_dialect<'i>(&self, inst: &'i Inst) -> impl Fn(&usize) -> bool + use<'i> {
        let addition = (self.dialect != Dialect::CURRENT).then(|| opcodes::addition(inst.opcode));
        let added = addition.flatten().filter(|addition| !self.has(addition.change));
        let added = added.map_or(0..0, |addition| addition.positions());
        let lacks_rounding = !self.has(Change::RoundingModeOperand);
        let rounding = lacks_rounding.then(|| rules_of(inst.opcode.target()).rounding_mode());
        move |index| {
            let is_rounding =
                |reg| inst.operands[*index].is_implicit() && inst.reg_at(*index) == Reg::Phys(reg);
            !(added.contains(index) || rounding.flatten().is_some_and(is_rounding))
        }
    }

    fn operand_at(&mut self, inst: &Inst, index: usize, is_result: bool, shared: &mut Shared) {
        let Operand::Reg(operand) = &inst.operands[index] else {
            self.operand(&inst.operands[index]);
            return self.comment(inst, index);
        };
        self.reg_flags(inst, operand, is_result);
        self.unknown_flags(inst, FlagPlace::Operand(index));
        self.reg(operand.reg);
        if let Some(part) = operand.sub_reg {
            self.push(if self.has(Change::DottedSubRegs) { "." } else { ":" });
            self.push(self.function.names.sub_reg_index(part));
        }
        let shows_class = |&reg: &VReg| is_result || !self.is_defined(reg);
        let classed = operand.reg.virt().filter(|_| self.has(Change::ClassOnDefinition));
        if let Some(reg) = classed.filter(shows_class) {
            self.push(":");
            self.push(self.constraint(reg));
        }
        if let Some(def) = operand.tied_to.filter(|_| shared.shows_ties && operand.is_use()) {
            put!(self, "(tied-def {def})");
        }
        let Some(ty) = operand.reg.virt().and_then(|reg| self.function[reg].ty) else { return };
        let kind = inst.opcode.operands().get(index).map(|info| info.kind());
        if let (Some(OperandKind::GenericType(slot)), false) = (kind, inst.opcode.is_variadic()) {
            if shared.printed_types & 1 << slot != 0 {
                return;
            }
            shared.printed_types |= 1 << slot;
        }
        self.push("(");
        self.low_level_type(ty);
        self.push(")");
    }

    fn is_defined(&self, reg: VReg) -> bool {
        match &self.defined {
            Some(defined) => defined.contains(reg),
            None => !self.function.defs_of(reg).is_empty(),
        }
    }

    fn reg_flags(&mut self, inst: &Inst, operand: &RegOperand, is_result: bool) {
        self.push(match (operand.is_implicit(), operand.is_def()) {
            (true, true) => "implicit-def ",
            (true, false) => "implicit ",
            (false, true) if !is_result => "def ",
            (false, _) => "",
        });
        let flags = operand.flags
            - RegFlags::RENAMABLE.when(!inst.is_renamable(operand))
            - RegFlags::DEBUG.when(self.has(Change::ImpliedDebugUse));
        for (word, _) in REG_FLAGS.iter().filter(|row| flags.contains(row.1)) {
            self.out.extend([word, " "]);
        }
    }

    pub(super) fn reg(&mut self, reg: Reg) {
        let sigil = if self.has(Change::DollarRegisters) { "$" } else { "%" };
        match reg {
            Reg::None if !self.has(Change::NamedNoReg) => self.push("_"),
            Reg::None => self.out.extend([sigil, "noreg"]),
            Reg::Phys(reg) => self.out.extend([sigil, self.function.names.reg(reg)]),
            Reg::Virt(reg) => {
                self.push("%");
                match &self.function[reg].name {
                    Some(name) => self.push(name),
                    None => self.number(reg.as_u32()),
                }
            }
        }
    }

    pub(super) fn low_level_type(&mut self, ty: LowLevelType) {
        if let Some(lanes) = ty.lanes {
            put!(self, "<{}{lanes} x ", if ty.scalable { "vscale x " } else { "" });
        }
        let (letter, number) = match ty.element {
            Element::Scalar { bits } => ("s", bits),
            Element::Later { kind, bits } => (kind, bits),
            Element::Pointer { address_space, .. } => ("p", address_space),
        };
        self.push(letter);
        self.number(number);
        self.push(if ty.lanes.is_some() { ">" } else { "" });
    }
}

impl<'a> Printer<'a> {
    pub(super) fn constraint(&self, reg: VReg) -> &'a str {
        match &self.function[reg].constraint {
            Constraint::Any => "_",
            Constraint::Class(class) => self.function.names.class(*class),
            Constraint::Bank(bank) => bank,
        }
    }
}
