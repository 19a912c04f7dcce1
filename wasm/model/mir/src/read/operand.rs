//! Operands.

use passlens_isa::PhysReg;

use super::Reader;
use crate::fault::Parsed;
use crate::spelling::lookup;
use crate::{Address, Cfi, CfiArgument, Change, Operand, RegFlags, rules_of};

const FLOAT_TYPES: [&str; 7] =
    ["half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"];

/// Each directive with its arguments: `r` is a register, `n` a number and `b` any number of bytes.
const CFI_DIRECTIVES: &[(&str, &str)] = &[
    ("same_value", "r"),
    ("offset", "rn"),
    ("rel_offset", "rn"),
    ("val_offset", "rn"),
    ("def_cfa_register", "r"),
    ("def_cfa_offset", "n"),
    ("adjust_cfa_offset", "n"),
    ("def_cfa", "rn"),
    ("llvm_def_aspace_cfa", "rnn"),
    ("remember_state", ""),
    ("restore", "r"),
    ("restore_state", ""),
    ("undefined", "r"),
    ("register", "rr"),
    ("window_save", ""),
    ("negate_ra_sign_state", ""),
    ("negate_ra_sign_state_with_pc", ""),
    ("escape", "b"),
];

fn is_integer_type(word: &str) -> bool {
    word.strip_prefix(['i', 's', 'p']).is_some_and(|bits| bits.parse::<u32>().is_ok())
}

impl Reader<'_, '_> {
    pub(super) fn operand(&mut self) -> Parsed<Operand> {
        let start = self.at;
        if !self.eat_word("target-flags") {
            return self.plain_operand();
        }
        let mut flags = self.parenthesized(|reader| reader.list(Self::target_flag))?;
        if let Some(target) = self.context.target {
            flags.sort_by_key(|name| target.operand_bit_flags().iter().position(|f| f.1 == *name));
        }
        Ok(match self.plain_operand()? {
            Operand::Reg(_) => return Err(self.fault(start, "a register has no target flags")),
            Operand::Address(address) => Address { flags, ..*address }.into(),
            operand => Operand::Flagged(Box::new((flags, operand))),
        })
    }

    fn target_flag(&mut self) -> Parsed<String> {
        let start = self.at;
        if self.peek() == b'<' {
            let unnamed = self.take_while(|byte| !matches!(byte, b',' | b')' | b'\n'));
            return Ok(unnamed.to_owned());
        }
        let name = self.word("a target flag")?;
        let is_known = self.context.target.is_none_or(|target| {
            target.operand_flags().iter().chain(target.operand_bit_flags()).any(|f| f.1 == name)
        });
        if !is_known && rules_of(self.context.target).know_old_releases() {
            return Err(self.fault(start, format!("unknown target flag '{name}'")));
        } else if !is_known {
            self.note_other_release(start, &format!("the target flag `{name}`"));
        }
        Ok(name.to_owned())
    }

    fn plain_operand(&mut self) -> Parsed<Operand> {
        if matches!(self.peek(), b'0'..=b'9' | b'-') {
            return self.immediate();
        } else if self.is_at_register() {
            return self.register_operand(RegFlags::empty()).map(Operand::Reg);
        } else if self.rest().starts_with("%bb.") {
            return self.block_reference().map(Operand::Block);
        } else if self.is_at_stack_object() {
            return self.stack_object().map(Operand::Frame);
        } else if self.eat_prefix("%subreg.") {
            return self.sub_reg_index().map(Operand::SubRegIndex);
        } else if self.peek() == b'!' {
            return Ok(Operand::Metadata(self.metadata()?.into()));
        }
        match self.symbol()? {
            Some(symbol) => Ok(Address { symbol, offset: self.offset()?, flags: vec![] }.into()),
            None => self.worded_operand(),
        }
    }

    fn immediate(&mut self) -> Parsed<Operand> {
        let start = self.at;
        let value: i128 = self.integer("an immediate")?;
        if value < i64::MIN.into() {
            return Err(self.fault(start, "this number is out of range for an immediate"));
        }
        // Only its own target could work out such a comment again.
        let after = &self.text[self.token_end..self.at];
        if self.context.target.is_none() && after.trim_start().starts_with("/*") {
            self.token_end += after.find("*/").map_or(0, |end| end + 2);
            return Ok(Operand::Foreign(self.text_since(start).into()));
        }
        Ok(Operand::Imm(value as i64))
    }

    fn worded_operand(&mut self) -> Parsed<Operand> {
        let start = self.at;
        let word = self.word("an operand")?;
        let name = |reader: &mut Self| reader.word("a name").map(Box::from);
        Ok(match word {
            "CustomRegMask" => Operand::CustomRegMask(self.parenthesized(Self::register_set)?),
            "liveout" => Operand::LiveOut(self.parenthesized(Self::register_set)?),
            "intrinsic" => Operand::Intrinsic(self.parenthesized(|reader| {
                reader.expect(b'@')?;
                name(reader)
            })?),
            "intpred" => Operand::IntPredicate(self.parenthesized(name)?),
            "floatpred" => Operand::FloatPredicate(self.parenthesized(name)?),
            "shufflemask" => {
                Operand::ShuffleMask(self.parenthesized(|reader| reader.list(Self::lane))?.into())
            }
            "lanemask" => Operand::LaneMask(self.parenthesized(|r| r.integer("a lane mask"))?),
            "dbg-instr-ref" => self.parenthesized(|reader| {
                let inst = reader.integer("an instruction number")?;
                reader.expect(b',')?;
                Ok(Operand::DebugInstrRef { inst, operand: reader.integer("an operand number")? })
            })?,
            _ if is_integer_type(word) => Operand::TypedImm(self.typed_constant(start)?),
            _ if FLOAT_TYPES.contains(&word) => Operand::FloatImm(self.typed_constant(start)?),
            _ if self.context.target.is_none() && word.starts_with('.') => {
                Operand::Foreign(word.into())
            }
            _ if self.context.is_placeholder(word) => {
                let message = format!("`{word}` stands for a value that a RUN line fills in");
                self.context.warn(self.since(start), message);
                Operand::Foreign(word.into())
            }
            _ => Operand::RegMask(self.mask_named(word, start)?),
        })
    }

    fn register_set(&mut self) -> Parsed<Vec<PhysReg>> {
        let mut regs = vec![];
        while self.peek() != b')' {
            regs.push(self.physical_register()?);
            self.eat(b',');
        }
        if self.context.target.is_some() {
            regs.sort();
            regs.dedup();
        }
        Ok(regs)
    }

    fn lane(&mut self) -> Parsed<Option<u32>> {
        if self.eat_word("undef") {
            return Ok(None);
        }
        Ok(self.integer::<i32>("a lane")?.try_into().ok())
    }

    /// The value after a type that starts at `start`.
    fn typed_constant(&mut self, start: usize) -> Parsed<Box<str>> {
        let is_part = |byte: u8| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte);
        if self.take_while(is_part).is_empty() {
            return Err(self.expected("a constant"));
        }
        let text = self.text_since(start);
        if text.starts_with(['s', 'p']) {
            return Ok(text.into());
        }
        let constant = self.context.module.constant(text).map_err(|why| self.fault(start, why))?;
        Ok(constant.value.into())
    }

    pub(super) fn cfi(&mut self) -> Parsed<Operand> {
        let start = self.at;
        if self.rest().starts_with(Cfi::UNPRINTABLE) {
            self.advance(Cfi::UNPRINTABLE.len());
            let directive = Cfi::UNPRINTABLE.into();
            return Ok(Operand::Cfi(Box::new(Cfi {
                directive,
                has_label: false,
                arguments: vec![],
            })));
        }
        if self.eat_prefix(".cfi_") {
            self.context.evidence.saw_old(Change::BareCfi);
        } else {
            self.context.evidence.saw_new(Change::BareCfi);
        }
        let directive = self.word("a CFI directive")?;
        let Some(shape) = lookup(CFI_DIRECTIVES, directive) else {
            return Err(self.fault(start, format!("unknown CFI directive '{directive}'")));
        };
        let has_label = self.eat_prefix("<mcsymbol ") && self.eat(b'>');
        let mut arguments = vec![];
        for kind in shape.bytes() {
            if !arguments.is_empty() {
                self.expect(b',')?;
            }
            match kind {
                b'r' => arguments.push(CfiArgument::Reg(self.unwound_register()?.into())),
                b'n' => {
                    arguments.push(CfiArgument::Number(self.integer::<i32>("an offset")?.into()))
                }
                _ => arguments = self.cfi_bytes()?,
            }
        }
        Ok(Operand::Cfi(Box::new(Cfi { directive: directive.to_owned(), has_label, arguments })))
    }

    /// A directive holds only DWARF's number, for which `llc` prints the smallest register.
    fn unwound_register(&mut self) -> Parsed<PhysReg> {
        let reg = self.physical_register()?;
        let mut parts = reg.sub_regs().iter().copied().filter(|_| reg.dwarf().is_some());
        let is_smallest = |part: &PhysReg| part.sub_regs().is_empty();
        Ok(parts.find(|part| part.dwarf() == reg.dwarf() && is_smallest(part)).unwrap_or(reg))
    }

    fn cfi_bytes(&mut self) -> Parsed<Vec<CfiArgument>> {
        let mut bytes = vec![CfiArgument::Byte(self.integer("a byte")?)];
        while self.rest().strip_prefix(',').is_some_and(|rest| rest.trim_start().starts_with("0x"))
        {
            self.advance(1);
            bytes.push(CfiArgument::Byte(self.integer("a byte")?));
        }
        Ok(bytes)
    }
}
