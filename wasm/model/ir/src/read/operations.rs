//! The operations that are, or once were, both instructions and constant expressions.

use super::lexer::Kind;
use super::types::is_type;
use super::unknown::Before;
use super::{Reader, Result};
use crate::limits::MAX_MASK_LANES;
use crate::{BinaryOp, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Op, Type, TypeId, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Instruction,
    /// The operands are in parentheses, and all are constants with their types.
    Expression,
}

type InRange = Option<(i64, i64)>;

/// The flags that an operation may have; `None` if the word is no operation.
fn allowed_flags(word: &str) -> Option<Flags> {
    Some(match word {
        "add" | "sub" | "mul" | "shl" | "trunc" => Flags::NUW | Flags::NSW,
        "udiv" | "sdiv" | "lshr" | "ashr" => Flags::EXACT,
        "or" => Flags::DISJOINT,
        "zext" | "uitofp" => Flags::NNEG,
        "icmp" => Flags::SAMESIGN,
        "getelementptr" => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
        "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fneg" | "fcmp" | "select" | "fptrunc"
        | "fpext" => Flags::FAST,
        "urem" | "srem" | "and" | "xor" | "freeze" | "extractelement" | "insertelement"
        | "shufflevector" | "extractvalue" | "insertvalue" => Flags::empty(),
        _ => return CastOp::parse(word).map(|_| Flags::empty()),
    })
}

pub fn is_operation(word: &str) -> bool {
    allowed_flags(word).is_some()
}

impl Reader<'_> {
    /// The flags before a type. One that is not `allowed` is kept as unknown.
    pub fn flags(&mut self, allowed: Flags) -> Result<Flags> {
        self.flags_while(allowed, |reader| {
            let opens_operands = reader.ahead(1).kind == Kind::Punct(b'(') && reader.depth > 0;
            let before = if opens_operands { Before::Anything } else { Before::Type };
            reader.word() != "inrange" && reader.is_at_unknown(before)
        })
    }

    /// The flags before a predicate or an atomic operation, whose own typo stays an error.
    pub fn flags_before_keyword(
        &mut self,
        allowed: Flags,
        is_it: fn(&str) -> bool,
    ) -> Result<Flags> {
        self.flags_while(allowed, |reader| {
            let next = reader.word_after();
            let is_flag = !is_it(reader.word()) && reader.is_at_unknown(Before::Anything);
            is_flag && reader.ahead(1).kind == Kind::Word && !is_type(next)
        })
    }

    pub fn flags_while(
        &mut self,
        allowed: Flags,
        is_flag: impl Fn(&Self) -> bool,
    ) -> Result<Flags> {
        let mut flags = self.known_flags(allowed);
        while is_flag(self) {
            flags |= self.unknown_flag()? | self.known_flags(allowed);
        }
        Ok(flags)
    }

    fn known_flags(&mut self, allowed: Flags) -> Flags {
        let named = |word: &str| Flags::named(word).filter(|&flag| allowed.contains(flag));
        let mut flags: Flags = std::iter::from_fn(|| self.eat_keyword(named)).collect();
        if flags.contains(Flags::INBOUNDS) {
            flags.remove(Flags::NUSW);
        }
        flags
    }

    /// `None`, with nothing taken, if no such operation comes next.
    pub fn operation(&mut self, form: Form) -> Result<Option<(Inst, InRange)>> {
        let (first, word) = (self.peek(), self.word());
        let Some(allowed) = allowed_flags(word) else { return Ok(None) };
        self.next();
        let flags = match word {
            "icmp" | "fcmp" => self.flags_before_keyword(allowed, |word| {
                IntPredicate::parse(word).is_some() || FloatPredicate::parse(word).is_some()
            })?,
            _ => self.flags(allowed)?,
        };
        let in_range = if form == Form::Expression { self.in_range()? } else { None };
        let (op, ty) = if let Some(op) = CastOp::parse(word) {
            let value = self.first_operand(form)?;
            self.expect_word("to")?;
            (Op::Cast { op, value }, self.value_type()?)
        } else {
            let op = self.operands_of(word, form)?;
            let ty = self.module.infer_type(&self.function, &op);
            (op, ty.map_err(|why| self.error_from(first, why))?)
        };
        if form == Form::Expression {
            self.expect(b')')?;
        }
        Ok(Some((Inst { flags, ..Inst::new(op, ty) }, in_range)))
    }

    fn operands_of(&mut self, word: &str, form: Form) -> Result<Op> {
        if let Some(op) = BinaryOp::parse(word) {
            return self.pair(form).map(|(lhs, rhs)| Op::Binary { op, lhs, rhs });
        }
        match word {
            "icmp" => {
                let predicate = self.keyword("a predicate, such as `eq`", IntPredicate::parse)?;
                self.pair(form).map(|(lhs, rhs)| Op::ICmp { predicate, lhs, rhs })
            }
            "fcmp" => {
                let predicate =
                    self.keyword("a predicate, such as `oeq`", FloatPredicate::parse)?;
                self.pair(form).map(|(lhs, rhs)| Op::FCmp { predicate, lhs, rhs })
            }
            "getelementptr" => self.gep(form),
            _ => {
                let first = self.first_operand(form)?;
                self.later_operands(word, first, form)
            }
        }
    }

    fn later_operands(&mut self, word: &str, first: Value, form: Form) -> Result<Op> {
        let mut next = || self.next_operand(form);
        Ok(match word {
            "fneg" => Op::FNeg(first),
            "freeze" => Op::Freeze(first),
            "select" => Op::Select { condition: first, if_true: next()?, if_false: next()? },
            "extractelement" => Op::ExtractElement { vector: first, index: next()? },
            "insertelement" => {
                Op::InsertElement { vector: first, element: next()?, index: next()? }
            }
            "shufflevector" => Op::Shuffle { lhs: first, rhs: next()?, mask: self.mask()? },
            "extractvalue" => Op::ExtractValue { aggregate: first, indices: self.indices()? },
            _ => Op::InsertValue { aggregate: first, element: next()?, indices: self.indices()? },
        })
    }

    fn operand(&mut self, form: Form) -> Result<Value> {
        match form {
            Form::Instruction => self.typed_value(),
            Form::Expression => self.typed_constant().map(Value::Const),
        }
    }

    fn first_operand(&mut self, form: Form) -> Result<Value> {
        if form == Form::Expression {
            self.expect(b'(')?;
        }
        self.operand(form)
    }

    pub fn next_operand(&mut self, form: Form) -> Result<Value> {
        self.expect(b',')?;
        self.operand(form)
    }

    fn pair(&mut self, form: Form) -> Result<(Value, Value)> {
        let lhs = self.first_operand(form)?;
        self.expect(b',')?;
        let (first, ty) = (self.peek(), self.type_of(lhs));
        let rhs = if form == Form::Instruction { self.value(ty)? } else { self.operand(form)? };
        self.check_type(first, self.type_of(rhs), ty)?;
        Ok((lhs, rhs))
    }

    fn indices(&mut self) -> Result<Vec<u32>> {
        self.expect(b',')?;
        let mut indices = vec![self.number()?];
        while self.eat_operand_comma() {
            indices.push(self.number()?);
        }
        Ok(indices)
    }

    fn mask(&mut self) -> Result<Vec<Option<u32>>> {
        self.expect(b',')?;
        let (first, mask) = (self.peek(), Value::Const(self.typed_constant()?));
        let lanes = match self.module.types[self.type_of(mask)] {
            Type::Vector { len, element, scalable } if element == TypeId::I32 => {
                self.mask_lanes += len as usize;
                if self.mask_lanes > MAX_MASK_LANES {
                    let message = format!("the masks are over the limit of {MAX_MASK_LANES} lanes");
                    return Err(self.error_from(first, message));
                }
                let uniform = || vec![self.module.as_number(mask); len as usize];
                if scalable { Some(uniform()) } else { self.module.as_lanes(mask) }
            }
            _ => None,
        };
        let lanes =
            lanes.ok_or_else(|| self.error_from(first, "a mask is a vector of `i32` numbers"))?;
        Ok(lanes.into_iter().map(|lane| lane.map(|index| index as u32)).collect())
    }

    fn in_range(&mut self) -> Result<InRange> {
        if !self.eat_word("inrange") {
            return Ok(None);
        }
        self.parenthesised(|reader| {
            let start = reader.number()?;
            reader.expect(b',')?;
            Ok(Some((start, reader.number()?)))
        })
    }

    fn gep(&mut self, form: Form) -> Result<Op> {
        if form == Form::Expression {
            self.expect(b'(')?;
        }
        let source = self.ty()?;
        let (base, mut indices) = (self.next_operand(form)?, vec![]);
        while self.eat_operand_comma() {
            // Until LLVM 19 this hint marked an index. The program means the same without it.
            if self.word() == "inrange" && self.ahead(1).kind != Kind::End {
                let hint = self.next();
                self.source.respell(hint.span().start..self.peek().span().start, "");
            }
            indices.push(self.operand(form)?);
        }
        Ok(Op::Gep { source, base, indices })
    }
}
