//! Instructions, but for calls and the operations that constants share.

use passlens_syntax::words::ir::{OPCODES_WITH_RESULT, OPCODES_WITHOUT_RESULT};
use rustc_hash::FxHashSet;

use super::lexer::Kind;
use super::operations::{Form, is_operation};
use super::{Error, Reader, Result};
use crate::{
    Atomic, AtomicOp, BlockId, Clause, DebugKind, Flags, Inst, Op, Ordering, Tail, TypeId, Value,
};

const MAX_ALIGNMENT: u64 = 1 << 32;

pub fn is_opcode(word: &str) -> bool {
    is_operation(word)
        || OPCODES_WITHOUT_RESULT.contains(&word)
        || OPCODES_WITH_RESULT.contains(&word)
        || Tail::parse(word).is_some()
}

impl Reader<'_> {
    pub fn instruction(&mut self) -> Result<Inst> {
        if self.kind() == Kind::Record {
            return self.debug_record();
        }
        let mut inst = match self.operation(Form::Instruction)? {
            Some((inst, _)) => inst,
            None => self.other_instruction()?,
        };
        while self.eat(b',') {
            let attachment = self.attachment()?;
            inst.metadata
                .push(attachment.ok_or_else(|| self.expected("metadata, such as `!dbg !1`"))?);
        }
        if inst.metadata.len() > 1 {
            // Of two attachments of one kind, the later holds.
            let mut seen = FxHashSet::default();
            inst.metadata.reverse();
            inst.metadata.retain(|attachment| seen.insert(attachment.kind.clone()));
            inst.metadata.reverse();
        }
        Ok(inst)
    }

    fn debug_record(&mut self) -> Result<Inst> {
        let token = self.next();
        let kind = self.spelling(token).strip_prefix("#dbg_").and_then(DebugKind::parse);
        let unknown = || Error::at(token, format!("{} is no debug record", self.quote(token)));
        let kind = kind.ok_or_else(unknown)?;
        Ok(Inst::new(
            Op::Debug { kind, args: self.list(b"()", Self::metadata_operand)? },
            TypeId::VOID,
        ))
    }

    fn other_instruction(&mut self) -> Result<Inst> {
        let read = match self.word() {
            "call" | "tail" | "musttail" | "notail" | "invoke" | "callbr" => return self.call(),
            "phi" => Self::phi,
            "alloca" => Self::alloca,
            "load" => Self::load,
            "store" => Self::store,
            "cmpxchg" => Self::cmpxchg,
            "atomicrmw" => Self::atomicrmw,
            "va_arg" => Self::va_arg,
            "landingpad" => Self::landing_pad,
            "catchswitch" => Self::catch_switch,
            "catchpad" | "cleanuppad" => return self.pad(),
            _ => return Ok(Inst::new(self.void_instruction()?, TypeId::VOID)),
        };
        self.next();
        read(self)
    }

    fn void_instruction(&mut self) -> Result<Op> {
        let (start, word) = (self.at, self.word());
        self.next();
        Ok(match word {
            "ret" => match self.ty()? {
                ty if ty == TypeId::VOID => Op::Ret(None),
                ty => Op::Ret(Some(self.value(ty)?)),
            },
            "br" if self.word() == "label" => Op::Br(self.label()?),
            "br" => Op::CondBr {
                condition: self.typed_value()?,
                if_true: self.next_label()?,
                if_false: self.next_label()?,
            },
            "switch" => self.switch()?,
            "indirectbr" => {
                let address = self.typed_value()?;
                self.expect(b',')?;
                Op::IndirectBr { address, targets: self.list(b"[]", Self::label)? }
            }
            "unreachable" => Op::Unreachable,
            "resume" => Op::Resume(self.typed_value()?),
            "fence" => Op::Fence(self.atomic()?),
            "catchret" => {
                let pad = self.token_after("from")?;
                self.expect_word("to")?;
                Op::CatchRet { pad, target: self.label()? }
            }
            "cleanupret" => {
                Op::CleanupRet { pad: self.token_after("from")?, unwind: self.unwind()? }
            }
            _ => {
                self.at = start;
                return Err(self.expected("an instruction"));
            }
        })
    }

    fn next_label(&mut self) -> Result<BlockId> {
        self.expect(b',')?;
        self.label()
    }

    fn next_value(&mut self) -> Result<Value> {
        self.next_operand(Form::Instruction)
    }

    fn switch(&mut self) -> Result<Op> {
        let (value, default, mut cases) = (self.typed_value()?, self.next_label()?, vec![]);
        self.expect(b'[')?;
        while !self.eat(b']') {
            cases.push((self.typed_constant()?, self.next_label()?));
        }
        Ok(Op::Switch { value, default, cases })
    }

    fn phi(&mut self) -> Result<Inst> {
        let (flags, ty, mut incoming) = (self.flags(Flags::FAST)?, self.value_type()?, vec![]);
        while if incoming.is_empty() { self.is(b'[') } else { self.eat_operand_comma() } {
            self.expect(b'[')?;
            let value = self.value(ty)?;
            self.expect(b',')?;
            incoming.push((value, self.bare_label()?));
            self.expect(b']')?;
        }
        Ok(Inst { flags, ..Inst::new(Op::Phi(incoming), ty) })
    }

    /// A power of two, or the 0 by which old text asked for the default.
    pub fn alignment(&mut self) -> Result<u64> {
        let (first, align) = (self.peek(), self.number::<u64>()?);
        if align == 0 && self.at >= 3 {
            let comma = self.tokens[self.at - 3];
            let from =
                if comma.kind == Kind::Punct(b',') { comma } else { self.tokens[self.at - 2] };
            self.source.respell(self.span_from(from), "");
        } else if !align.is_power_of_two() || align > MAX_ALIGNMENT {
            return Err(Error::at(first, "an alignment is a power of two, up to 2^32"));
        }
        Ok(align)
    }

    fn trailing_alignment(&mut self) -> Result<Option<u64>> {
        let align = if self.eat_comma_and("align") { self.alignment()? } else { 0 };
        Ok(Some(align).filter(|&align| align != 0))
    }

    fn alloca(&mut self) -> Result<Inst> {
        let (flags, allocated) =
            (self.flags(Flags::INALLOCA | Flags::SWIFTERROR)?, self.value_type()?);
        let has_count = !matches!(self.spelling(self.ahead(1)), "align" | "addrspace");
        let count =
            if has_count && self.eat_operand_comma() { Some(self.typed_value()?) } else { None };
        let is_one =
            |count| self.type_of(count) == TypeId::I32 && self.module.as_number(count) == Some(1);
        let count = count.filter(|&count| !is_one(count));
        let align = self.trailing_alignment()?;
        let space = if self.eat_operand_comma() { self.address_space()? } else { None };
        let ty = self.module.pointer_to(allocated, space.unwrap_or(0));
        Ok(Inst { flags, ..Inst::new(Op::Alloca { allocated, count, align }, ty) })
    }

    fn atomic(&mut self) -> Result<Atomic> {
        let first = self.peek();
        let scope = match self.eat_any(&["syncscope", "singlethread"]) {
            Some("syncscope") => {
                Some(self.parenthesised(Self::string)?).filter(|it| !it.is_empty())
            }
            Some(scope) => {
                self.source.respell(first.span(), format!("syncscope(\"{scope}\")"));
                Some(scope.to_owned())
            }
            None => None,
        };
        Ok(Atomic { ordering: self.ordering()?, scope })
    }

    fn ordering(&mut self) -> Result<Ordering> {
        self.keyword("an ordering, such as `seq_cst`", Ordering::parse)
    }

    fn load(&mut self) -> Result<Inst> {
        let (is_atomic, flags) = (self.eat_word("atomic"), self.flags(Flags::VOLATILE)?);
        let (ty, ptr) = (self.value_type()?, self.next_value()?);
        let atomic = is_atomic.then(|| self.atomic()).transpose()?;
        Ok(Inst {
            flags,
            ..Inst::new(Op::Load { ptr, align: self.trailing_alignment()?, atomic }, ty)
        })
    }

    fn store(&mut self) -> Result<Inst> {
        let (is_atomic, flags) = (self.eat_word("atomic"), self.flags(Flags::VOLATILE)?);
        let (value, ptr) = (self.typed_value()?, self.next_value()?);
        let atomic = is_atomic.then(|| self.atomic()).transpose()?;
        let op = Op::Store { value, ptr, align: self.trailing_alignment()?, atomic };
        Ok(Inst { flags, ..Inst::new(op, TypeId::VOID) })
    }

    fn cmpxchg(&mut self) -> Result<Inst> {
        let flags = self.flags(Flags::WEAK | Flags::VOLATILE)?;
        let (ptr, expected, new) = (self.typed_value()?, self.next_value()?, self.next_value()?);
        let (atomic, failure, align) =
            (self.atomic()?, self.ordering()?, self.trailing_alignment()?);
        let ty = self.module.types.tuple(vec![self.type_of(new), TypeId::I1]);
        Ok(Inst {
            flags,
            ..Inst::new(Op::CmpXchg { ptr, expected, new, align, atomic, failure }, ty)
        })
    }

    fn atomicrmw(&mut self) -> Result<Inst> {
        let flags =
            self.flags_before_keyword(Flags::VOLATILE, |it| AtomicOp::parse(it).is_some())?;
        let (token, op) =
            (self.peek(), self.keyword("an operation, such as `add`", AtomicOp::parse)?);
        if matches!(op, AtomicOp::FMaximumNum | AtomicOp::FMinimumNum) {
            self.note_unknown("operation", token.span());
        }
        let (ptr, value) = (self.typed_value()?, self.next_value()?);
        let (atomic, align) = (self.atomic()?, self.trailing_alignment()?);
        let op = Op::AtomicRmw { op, ptr, value, align, atomic };
        Ok(Inst { flags, ..Inst::new(op, self.type_of(value)) })
    }

    fn va_arg(&mut self) -> Result<Inst> {
        let list = self.typed_value()?;
        self.expect(b',')?;
        Ok(Inst::new(Op::VaArg(list), self.value_type()?))
    }

    fn landing_pad(&mut self) -> Result<Inst> {
        let (ty, cleanup, mut clauses) = (self.value_type()?, self.eat_word("cleanup"), vec![]);
        while let Some(word) = self.eat_any(&["catch", "filter"]) {
            let clause = if word == "catch" { Clause::Catch } else { Clause::Filter };
            clauses.push(clause(self.typed_constant()?));
        }
        Ok(Inst::new(Op::LandingPad { cleanup, clauses }, ty))
    }

    fn token_after(&mut self, word: &str) -> Result<Value> {
        self.expect_word(word)?;
        self.value(TypeId::TOKEN)
    }

    fn unwind(&mut self) -> Result<Option<BlockId>> {
        self.expect_word("unwind")?;
        if self.eat_word("to") {
            self.expect_word("caller").map(|()| None)
        } else {
            self.label().map(Some)
        }
    }

    fn catch_switch(&mut self) -> Result<Inst> {
        let (parent, handlers) = (self.token_after("within")?, self.list(b"[]", Self::label)?);
        Ok(Inst::new(Op::CatchSwitch { parent, handlers, unwind: self.unwind()? }, TypeId::TOKEN))
    }

    fn pad(&mut self) -> Result<Inst> {
        let is_catch = self.word() == "catchpad";
        self.next();
        let (parent, args) = (self.token_after("within")?, self.list(b"[]", Self::typed_value)?);
        let op =
            if is_catch { Op::CatchPad { parent, args } } else { Op::CleanupPad { parent, args } };
        Ok(Inst::new(op, TypeId::TOKEN))
    }
}
