//! Operands other than registers.

use passlens_isa::PhysReg;
use passlens_syntax::lexer::is_name_byte;

use super::Printer;
use crate::spelling::push_name;
use crate::{BlockId, Cfi, CfiArgument, Change, FrameIndex, Operand, Symbol};

impl Printer<'_> {
    pub(super) fn operand(&mut self, operand: &Operand) {
        let names = &self.function.names;
        match operand {
            Operand::Reg(operand) => self.reg(operand.reg),
            Operand::Imm(value) => self.number(*value),
            Operand::Block(block) => self.block_reference(*block),
            Operand::Frame(index) => self.frame_index(*index),
            Operand::Address(address) => {
                self.target_flags(&address.flags);
                self.symbol(&address.symbol);
                self.offset(address.offset);
            }
            Operand::SubRegIndex(index)
                if !self.has(Change::NamedSubRegIndexes) && index.number() > 0 =>
            {
                self.number(index.number());
            }
            Operand::SubRegIndex(index) => put!(self, "%subreg.{}", names.sub_reg_index(*index)),
            Operand::RegMask(mask) => self.push(names.mask(*mask)),
            Operand::CustomRegMask(regs) => self.reg_list("CustomRegMask", regs, ","),
            Operand::LiveOut(regs) => self.reg_list("liveout", regs, ", "),
            Operand::TypedImm(text) | Operand::FloatImm(text) | Operand::Foreign(text) => {
                self.push(text)
            }
            Operand::Metadata(text) => self.metadata(text),
            Operand::Cfi(cfi) => self.cfi(cfi),
            Operand::Intrinsic(name) => put!(self, "intrinsic(@{name})"),
            Operand::IntPredicate(name) => put!(self, "intpred({name})"),
            Operand::FloatPredicate(name) => put!(self, "floatpred({name})"),
            Operand::ShuffleMask(lanes) => {
                self.push("shufflemask(");
                self.list(lanes, |printer, lane| match lane {
                    Some(lane) => printer.number(*lane),
                    None => printer.push("undef"),
                });
                self.push(")");
            }
            Operand::DebugInstrRef { inst, operand } => {
                put!(self, "dbg-instr-ref({inst}, {operand})");
            }
            Operand::LaneMask(lanes) => put!(self, "lanemask(0x{lanes:016X})"),
            Operand::Flagged(flagged) => {
                self.target_flags(&flagged.0);
                self.operand(&flagged.1);
            }
        }
    }

    /// Each `!7` in the text, as the printed module has it.
    pub(super) fn metadata(&mut self, text: &str) {
        let Some(nodes) = self.nodes.filter(|_| text.starts_with('!')) else {
            return self.push(text);
        };
        for piece in text.split('!').skip(1) {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_digit());
            match piece[..piece.len() - rest.len()].parse().ok().and_then(|n| nodes.get(&n)) {
                Some(spelling) => self.out.extend([spelling, rest]),
                None => self.out.extend(["!", piece]),
            }
        }
    }

    fn target_flags(&mut self, flags: &[String]) {
        if !flags.is_empty() {
            put!(self, "target-flags({}) ", flags.join(", "));
        }
    }

    fn reg_list(&mut self, word: &str, regs: &[PhysReg], separator: &str) {
        put!(self, "{word}(");
        for (position, &reg) in regs.iter().enumerate() {
            self.push(if position > 0 { separator } else { "" });
            self.reg(reg.into());
        }
        self.push(")");
    }

    pub(super) fn offset(&mut self, offset: i64) {
        if offset != 0 {
            self.push(if offset < 0 { " - " } else { " + " });
            self.number(offset.unsigned_abs());
        }
    }

    pub(super) fn block_reference(&mut self, block: BlockId) {
        let block = &self.function[block];
        self.push("%bb.");
        self.number(block.number);
        let is_shown = |name: &&String| {
            !self.has(Change::BareBlockReferences) && name.bytes().all(is_name_byte)
        };
        if let Some(name) = block.name.as_ref().filter(is_shown) {
            put!(self, ".{name}");
        }
    }

    pub(super) fn frame_index(&mut self, index: FrameIndex) {
        self.push(if let FrameIndex::Fixed(_) = index { "%fixed-stack." } else { "%stack." });
        self.number(self.function.frame_id(index));
        let name = &self.function.frame[index].name;
        if !name.is_empty() {
            self.out.extend([".", name]);
        }
    }

    pub(super) fn symbol(&mut self, symbol: &Symbol) {
        match symbol {
            Symbol::Global(name) => {
                self.push("@");
                push_name(&mut self.out, name);
            }
            Symbol::UnnamedGlobal(number) => put!(self, "@{number}"),
            Symbol::External(name) => {
                self.push(if self.has(Change::DollarRegisters) { "&" } else { "$" });
                push_name(&mut self.out, name);
            }
            Symbol::Label(name) => put!(self, "<mcsymbol {name}>"),
            Symbol::Constant(index) => put!(self, "%const.{index}"),
            Symbol::JumpTable(index) => put!(self, "%jump-table.{index}"),
            Symbol::BlockAddress { function, block } => {
                put!(self, "blockaddress({function}, {block})");
            }
            Symbol::TargetIndex(name) => put!(self, "target-index({name})"),
        }
    }

    fn cfi(&mut self, cfi: &Cfi) {
        if cfi.directive == Cfi::UNPRINTABLE {
            return self.push(Cfi::UNPRINTABLE);
        }
        self.push(if self.has(Change::BareCfi) { "" } else { ".cfi_" });
        self.out.extend([&*cfi.directive, if cfi.has_label { " <mcsymbol >" } else { " " }]);
        self.list(&cfi.arguments, |printer, argument| match *argument {
            CfiArgument::Reg(reg) => printer.reg(reg),
            CfiArgument::Number(number) => printer.number(number),
            CfiArgument::Byte(byte) => put!(printer, "{byte:#04x}"),
        });
    }
}
