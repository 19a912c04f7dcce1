//! Registers, with their flags, classes and types.

use super::unknown::leads_to_register;
use crate::FlagPlace;
use passlens_isa::{PhysReg, Target, Triple};
use passlens_syntax::lexer::is_name_byte;
use passlens_syntax::words::mir::{OBJECT_PREFIXES, REFERENCE_PREFIXES, RegRole};

use super::Reader;
use crate::fault::Parsed;
use crate::spelling::{REG_FLAGS, lookup};
use crate::{Change, Constraint, Element, LowLevelType, Reg, RegFlags, RegOperand, VReg, VRegInfo};

fn flags_named(word: &str) -> Option<RegFlags> {
    match RegRole::parse(word) {
        Some(RegRole::Implicit) => Some(RegFlags::IMPLICIT),
        Some(RegRole::ImplicitDef) => Some(RegFlags::IMPLICIT | RegFlags::DEF),
        Some(RegRole::Def) => Some(RegFlags::DEF),
        None => lookup(REG_FLAGS, word),
    }
}

impl Reader<'_, '_> {
    pub(super) fn is_at_register(&self) -> bool {
        match self.peek() {
            b'$' => !self.context.percent_registers,
            b'%' => {
                let mut others = REFERENCE_PREFIXES.iter().chain(OBJECT_PREFIXES);
                self.byte(1).is_ascii_digit()
                    || !others.any(|prefix| self.rest()[1..].starts_with(prefix))
            }
            b'_' => !is_name_byte(self.byte(1)),
            b'a'..=b'z' => flags_named(self.peek_word()).is_some(),
            _ => false,
        }
    }

    pub(super) fn register(&mut self) -> Parsed<Reg> {
        let (start, sigil) = (self.at, self.peek());
        if self.eat_word("_") {
            if self.context.percent_registers {
                self.context.evidence.saw_tolerated(Change::NamedNoReg);
            }
            return Ok(Reg::None);
        }
        if !matches!(sigil, b'$' | b'%') || !is_name_byte(self.byte(1)) {
            return Err(self.expected("a register"));
        }
        self.at += 1;
        if sigil == b'%' && self.peek().is_ascii_digit() {
            let number = self.integer("a register number")?;
            return Ok(self.numbered_vreg(number, start).into());
        }
        let name = self.take_while(|byte| is_name_byte(byte) && byte != b'.');
        if sigil == b'%' && !self.context.percent_registers {
            let known = self.scope.named_vregs.get(name).copied();
            let reg = known.unwrap_or_else(|| self.new_vreg(Some(name.to_owned()), start));
            self.scope.named_vregs.insert(name, reg);
            return Ok(reg.into());
        }
        if sigil == b'%' {
            self.respell_as(start..start + 1, "$");
        }
        if name == "noreg" {
            return Ok(Reg::None);
        }
        self.reg_named(name, start).map(Reg::Phys)
    }

    pub(super) fn physical_register(&mut self) -> Parsed<PhysReg> {
        let start = self.at;
        self.register()?.phys().ok_or_else(|| self.fault(start, "expected a physical register"))
    }

    /// As in `llc`, registers are numbered in the order in which they first appear.
    pub(super) fn numbered_vreg(&mut self, number: u32, start: usize) -> VReg {
        if let Some(&reg) = self.scope.numbered_vregs.get(&number) {
            return reg;
        }
        let reg = self.new_vreg(self.keeps_numbers().then(|| number.to_string()), start);
        self.scope.numbered_vregs.insert(number, reg);
        reg
    }

    fn new_vreg(&mut self, name: Option<String>, start: usize) -> VReg {
        self.scope.unconstrained.push(Some(self.since(start)));
        self.function.vregs.push(VRegInfo { name, ..VRegInfo::default() })
    }

    /// Reads a class or a bank, and gives it to `reg`.
    pub(super) fn constrain(&mut self, reg: VReg) -> Parsed<()> {
        let start = self.at;
        let constraint = self.constraint()?;
        let earlier = &self.function[reg].constraint;
        if *earlier != Constraint::Any && *earlier != constraint {
            return Err(self.fault(start, "this register already has another class or bank"));
        }
        self.scope.unconstrained[reg.as_u32() as usize] = None;
        self.function[reg].constraint = constraint;
        Ok(())
    }

    /// The tie is as it was written, and not yet that of a pair.
    pub(super) fn register_operand(&mut self, mut flags: RegFlags) -> Parsed<RegOperand> {
        let start = self.at;
        while self.peek().is_ascii_lowercase() {
            let word = self.peek_word();
            let Some(more) = flags_named(word) else {
                if self.unknown_flag(FlagPlace::Operand(self.scope.operand), leads_to_register) {
                    continue;
                }
                return Err(self.expected("a register"));
            };
            self.advance(word.len());
            if flags.contains(more) {
                return Err(self.fault(start, format!("duplicate '{word}' register flag")));
            }
            flags |= more;
        }
        let mut operand = RegOperand::new(self.register()?, flags);
        if flags.contains(RegFlags::DEF | RegFlags::KILL) {
            return Err(self.fault(start, "a definition cannot be `killed`; it may be `dead`"));
        } else if operand.is_dead() && operand.is_use() {
            return Err(self.fault(start, "a use cannot be `dead`; it may be `killed`"));
        }
        if let Reg::Virt(reg) = operand.reg {
            self.sub_reg_and_class(reg, &mut operand)?;
        } else if matches!(self.peek(), b'.' | b':') && self.byte(1) != b':' {
            return Err(self.fault(start, "only a virtual register has a class or a sub-register"));
        }
        while self.peek() == b'(' {
            self.parenthesized(|reader| reader.tie_or_type(&mut operand, start))?;
        }
        Ok(operand)
    }

    fn sub_reg_and_class(&mut self, reg: VReg, operand: &mut RegOperand) -> Parsed<()> {
        if self.eat(b'.') {
            self.context.evidence.saw_new(Change::DottedSubRegs);
            operand.sub_reg = Some(self.sub_reg_index()?);
        }
        if self.byte(1) == b':' || !self.eat(b':') {
            return Ok(());
        }
        let word = self.peek_word();
        if self.context.percent_registers && word.contains("sub") && !word.contains("with") {
            self.context.evidence.saw_old(Change::DottedSubRegs);
            operand.sub_reg = Some(self.sub_reg_index()?);
            return Ok(());
        }
        self.constrain(reg)
    }

    fn tie_or_type(&mut self, operand: &mut RegOperand, start: usize) -> Parsed<()> {
        if operand.is_use() && self.eat_word("tied-def") {
            operand.tied_to = Some(self.integer("the position of a definition")?);
            return Ok(());
        }
        let ty = if self.peek().is_ascii_digit() {
            self.context.evidence.saw_old(Change::DottedSubRegs);
            LowLevelType::scalar(self.integer("a size")?)
        } else {
            self.register_type()?
        };
        let Reg::Virt(reg) = operand.reg else {
            return Err(self.fault(start, "only a virtual register has a type"));
        };
        self.scope.unconstrained[reg.as_u32() as usize] = None;
        match self.function[reg].ty.replace(ty) {
            Some(earlier) if earlier != ty => {
                Err(self.fault(start, "this register already has another type"))
            }
            _ => Ok(()),
        }
    }

    /// That of an access may be larger.
    fn register_type(&mut self) -> Parsed<LowLevelType> {
        let (start, ty) = (self.at, self.low_level_type()?);
        let is_count = |count: u32| (1..=0xffff).contains(&count);
        let fits = match ty.element {
            // A token has no bits.
            Element::Scalar { bits: 0 } => ty.lanes.is_none(),
            Element::Scalar { bits } | Element::Later { bits, .. } => is_count(bits),
            Element::Pointer { address_space, .. } => address_space < 1 << 24,
        };
        match fits && ty.lanes.is_none_or(is_count) {
            true => Ok(ty),
            false => Err(self.fault(start, "a number in this type is out of range")),
        }
    }

    pub(super) fn low_level_type(&mut self) -> Parsed<LowLevelType> {
        if !self.eat(b'<') {
            return Ok(LowLevelType { element: self.element()?, lanes: None, scalable: false });
        }
        let scalable = self.eat_word("vscale") && self.eat(b'x');
        let lanes = Some(self.integer("a number of lanes")?);
        self.expect(b'x')?;
        let element = self.element()?;
        self.expect(b'>')?;
        Ok(LowLevelType { element, lanes, scalable })
    }

    fn element(&mut self) -> Parsed<Element> {
        if self.eat_prefix("s") {
            Ok(Element::Scalar { bits: self.integer("a number of bits")? })
        } else if self.eat_prefix("p") {
            let address_space = self.integer("an address space")?;
            let bits = match self.context.target.map(Target::architecture) {
                None => self.context.module.ir.layout().pointer_bits(address_space),
                Some(architecture) => {
                    let triple = self.context.triple.as_deref();
                    let triple = Triple(triple.unwrap_or(architecture.probe().triple));
                    architecture.pointer_bits(triple, address_space)
                }
            };
            Ok(Element::Pointer { address_space, bits })
        } else if let Some(kind) = ["i", "f", "bf"].into_iter().find(|it| self.eat_prefix(it)) {
            let (start, bits) = (self.at, self.integer("a number of bits")?);
            self.note_unknown(self.since(start), format!("the type `{kind}{bits}`"), true);
            Ok(Element::Later { kind, bits })
        } else {
            Err(self.expected("a type such as `s32`, `p0` or `<4 x s32>`"))
        }
    }
}
