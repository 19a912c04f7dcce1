//! One instruction, brought into LLVM 22's form.

use passlens_syntax::words::mir::ANNOTATIONS;

use super::unknown::{leads_to_opcode, leads_to_register};
use crate::FlagPlace;
use crate::rules_of;
use passlens_isa::{Opcode, op};

use super::{Purpose, Reader};
use crate::dialect::opcodes::{self, Filler, Replaced};
use crate::fault::{Fault, Parsed, Span};
use crate::spelling::{INST_FLAGS, lookup};
use crate::{Change, Inst, InstFlags, Operand, Reg, RegFlags};

/// Ties are kept in 16 bits.
const MOST_OPERANDS: usize = u16::MAX as usize;

fn holds_sub_reg_index(opcode: Opcode, position: usize) -> bool {
    match opcode {
        op::EXTRACT_SUBREG => position == 2,
        op::INSERT_SUBREG | op::SUBREG_TO_REG => position == 3,
        op::REG_SEQUENCE => position > 1 && position.is_multiple_of(2),
        _ => false,
    }
}

impl Reader<'_, '_> {
    pub(super) fn instruction(&mut self) -> Parsed<Inst> {
        let start = self.at;
        let mut operands = Vec::with_capacity(8);
        if self.is_at_register() {
            loop {
                self.scope.operand = operands.len();
                operands.push(Operand::Reg(self.register_operand(RegFlags::DEF)?));
                if !self.eat(b',') {
                    break;
                }
            }
            self.expect(b'=')?;
        }
        let (flags, opcode, opcode_span) = self.flags_and_opcode()?;
        let line = Some(self.context.lines.number(start));
        let mut inst = Inst { flags, line, ..Inst::bare(opcode) };
        self.skip_early_generic_type(opcode);
        while !self.is_at_end_of_operands() {
            if !self.annotation(&mut inst)? {
                let is_cfi = opcode == op::CFI_INSTRUCTION;
                let place = FlagPlace::Operand(operands.len());
                while !is_cfi
                    && !self.is_at_register()
                    && self.unknown_flag(place, leads_to_register)
                {}
                self.scope.operand = operands.len();
                operands.push(if is_cfi { self.cfi()? } else { self.operand()? });
            }
            if !self.is_at_end_of_operands() && !self.eat(b',') {
                return Err(self.expected("',' before the next operand"));
            }
        }
        if self.eat_prefix("::") {
            self.advance(0);
            let mut positions = 0..;
            inst.memory =
                self.list(|reader| reader.memory_operand(positions.next().unwrap_or(0)))?;
        }
        if operands.len() > MOST_OPERANDS {
            let message = format!("an instruction may have {MOST_OPERANDS} operands");
            return Err(Fault::new(opcode_span, message));
        }
        if let Some(replaced) =
            Replaced::on(opcode.target()).filter(|it| it.applies_to(opcode, &operands))
        {
            self.context.evidence.saw_tolerated(replaced.addition.change);
        }
        self.fill_in_explicit(opcode, &mut operands, &opcode_span)?;
        self.add_operands(&mut inst, operands).map_err(|message| self.fault(start, message))?;
        self.fill_in_implicit(&mut inst, opcode_span)?;
        Ok(inst)
    }

    fn is_at_end_of_operands(&self) -> bool {
        matches!(self.peek(), b'\n' | b'{' | b'}') || (self.peek(), self.byte(1)) == (b':', b':')
    }

    fn flags_and_opcode(&mut self) -> Parsed<(InstFlags, Opcode, Span)> {
        let mut flags = InstFlags::empty();
        loop {
            let start = self.at;
            let is_known = lookup(INST_FLAGS, self.peek_word()).is_some();
            if !is_known && self.unknown_flag(FlagPlace::Opcode, leads_to_opcode) {
                continue;
            }
            let word = self.word("an instruction")?;
            match lookup(INST_FLAGS, word) {
                Some(flag) => flags |= flag,
                None if word.starts_with(|c: char| c.is_ascii_alphabetic()) => {
                    return Ok((flags, self.opcode_named(word, start)?, self.since(start)));
                }
                None => return Err(self.fault(start, "expected an instruction")),
            }
        }
    }

    /// The first GlobalISel had a type after the opcode, which the registers' types repeat.
    fn skip_early_generic_type(&mut self, opcode: Opcode) {
        if !opcode.is_pre_isel() || !self.context.evidence.is_old() || self.is_at_register() {
            return;
        }
        // One line can hold any number of bundles, so the search must not run to its end.
        const LONGEST_TYPE: usize = 200;
        let rest = self.rest();
        let line =
            rest[..rest.floor_char_boundary(LONGEST_TYPE)].lines().next().unwrap_or_default();
        let before_operands = &line[..line.find('%').unwrap_or(0)];
        if !before_operands.contains(['(', ',']) || before_operands.starts_with('{') {
            self.advance(before_operands.len());
        }
    }

    /// Reads what may follow the operands, if it is next.
    fn annotation(&mut self, inst: &mut Inst) -> Parsed<bool> {
        if !matches!(self.peek(), b'c' | b'd' | b'h' | b'm' | b'p') {
            return Ok(false);
        }
        if self.eat_word("debug-location") {
            inst.debug_location = Some(self.metadata()?);
            return Ok(true);
        }
        let Some(word) = ANNOTATIONS.iter().find(|word| self.eat_word(word)) else {
            return Ok(false);
        };
        let start = self.at;
        let value = match self.peek() {
            b'!' => self.metadata()?,
            b'0'..=b'9' => self.integer::<u32>("a number")?.to_string(),
            _ => {
                self.symbol()?.ok_or_else(|| self.expected("a symbol"))?;
                self.text_since(start).to_owned()
            }
        };
        inst.annotations.push((word, value));
        Ok(true)
    }

    /// Adds the explicit operands that later releases gave the opcode.
    fn fill_in_explicit(
        &mut self,
        opcode: Opcode,
        operands: &mut Vec<Operand>,
        span: &Span,
    ) -> Parsed<()> {
        let written = operands.iter().filter(|operand| !operand.is_implicit()).count();
        let wanted = opcode.operands().len();
        match opcodes::addition(opcode) {
            Some(addition) if written == wanted => self.context.evidence.saw_new(addition.change),
            Some(addition) if written + addition.fillers.len() == wanted => {
                self.context.evidence.saw_old(addition.change);
                for (position, &filler) in addition.positions().zip(addition.fillers) {
                    operands.insert(position, self.filled(filler, operands));
                }
            }
            _ if written < wanted && rules_of(opcode.target()).know_old_releases() => {
                let message = format!("`{opcode:?}` takes {wanted} operands, and has {written}");
                return Err(Fault::new(span.clone(), message));
            }
            _ => {}
        }
        Ok(())
    }

    fn filled(&mut self, filler: Filler, written: &[Operand]) -> Operand {
        let first = written.first().and_then(Operand::reg).unwrap_or_default();
        match (filler, first) {
            (Filler::Zero, _) => Operand::Imm(0),
            (Filler::NoReg, _) => Operand::NO_REG,
            (Filler::Counter(_, class), Reg::Virt(_)) => {
                let counter = self.function.new_vreg(class);
                self.scope.unconstrained.push(None);
                if self.keeps_numbers() {
                    self.function[counter].name = Some(format!("counter{}", counter.as_u32()));
                }
                Operand::register(counter, RegFlags::DEF)
            }
            (Filler::Def(reg) | Filler::Counter(reg, _), _) => {
                Operand::register(reg, RegFlags::DEF)
            }
            (Filler::Use(reg), _) => Operand::register(reg, RegFlags::empty()),
            (Filler::UndefDestination, _) => Operand::register(first, RegFlags::UNDEF),
        }
    }

    /// Gives the operands the ties that the opcode declares, and then those that were written.
    fn add_operands(&self, inst: &mut Inst, mut operands: Vec<Operand>) -> Result<(), String> {
        let tie_of = |(used, operand): (usize, &Operand)| Some((operand.as_reg()?.tied_to?, used));
        let ties: Vec<_> = operands.iter().enumerate().filter_map(tie_of).collect();
        if !inst.is_inline_asm() && !operands.is_sorted_by_key(Operand::is_implicit) {
            operands.sort_by_key(Operand::is_implicit);
        }
        inst.operands.reserve_exact(operands.len());
        for (position, operand) in operands.into_iter().enumerate() {
            let number = operand.imm().filter(|_| holds_sub_reg_index(inst.opcode, position));
            let index = |n| self.context.target?.sub_reg_index_by_number(u32::try_from(n).ok()?);
            inst.add_operand(number.and_then(index).map_or(operand, Operand::SubRegIndex));
        }
        for (def, used) in ties {
            match inst.reg_operand(def.into()).filter(|operand| operand.is_def()) {
                None => return Err(format!("`tied-def {def}` does not name a definition")),
                Some(def) if def.tied_to.is_some_and(|other| usize::from(other) != used) => {
                    return Err("two operands are tied to one definition".into());
                }
                Some(_) => inst.tie(def.into(), used),
            }
        }
        Ok(())
    }

    /// An old file may lack implicit operands that the opcode has today. A call may lack any.
    fn fill_in_implicit(&mut self, inst: &mut Inst, span: Span) -> Parsed<()> {
        let opcode = inst.opcode;
        let rules = rules_of(opcode.target());
        if opcode.is_call() {
            return Ok(());
        }
        let defs = opcode.implicit_defs().iter().map(|&reg| (reg, RegFlags::DEF));
        let uses = opcode.implicit_uses().iter().map(|&reg| (reg, RegFlags::empty()));
        let positions = inst.explicit_operands().len()..;
        for (position, (reg, flags)) in positions.zip(defs.chain(uses)) {
            let wanted = Operand::register(reg, flags | RegFlags::IMPLICIT);
            let is_present = inst.operands.iter().any(|operand| operand.is_identical_to(&wanted));
            let evidence = &mut self.context.evidence;
            match (is_present, Some(reg) == rules.rounding_mode()) {
                (true, true) => evidence.saw_new(Change::RoundingModeOperand),
                (true, false) => {}
                (false, true) => evidence.saw_old(Change::RoundingModeOperand),
                (false, false) if evidence.is_old() && rules.know_old_releases() => {}
                // A pass may have left it out, and its dump is still to be shown.
                (false, false) if self.context.purpose == Purpose::Inspecting => continue,
                (false, false) => {
                    let word = if flags.is_empty() { "implicit" } else { "implicit-def" };
                    let operand = format!("{word} ${reg:?}");
                    if rules.know_old_releases() {
                        let message = format!("missing implicit register operand '{operand}'");
                        return Err(Fault::new(span, message));
                    }
                    // x87's stackifier drops such uses. Only a lost definition misleads the verifier.
                    let (what, is_def) =
                        (format!("`{opcode:?}` without `{operand}`"), !flags.is_empty());
                    self.note_unknown(span, what, is_def);
                    return Ok(());
                }
            }
            if !is_present {
                inst.insert_operand(position.min(inst.operands.len()), wanted);
            }
        }
        Ok(())
    }
}
