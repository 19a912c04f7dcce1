//! Values: locals, globals and constants.

use passlens_syntax::words::ir::{CONSTANT_OPENERS, CONSTANTS};

use super::lexer::{Kind, Token};
use super::operations::{Form, is_operation};
use super::{Error, Reader, Result, numbers};
use crate::print::type_text;
use crate::{ConstId, Constant, Expr, FloatKind, InlineAsm, Type, TypeId, Value, unescape};

fn is_hexadecimal(word: &str) -> bool {
    word.starts_with("u0x") || word.starts_with("s0x")
}

pub fn starts_value(word: &str) -> bool {
    is_hexadecimal(word)
        || is_operation(word)
        || CONSTANTS.contains(&word)
        || CONSTANT_OPENERS.contains(&word)
}

impl Reader<'_> {
    pub fn type_of(&self, value: Value) -> TypeId {
        self.module.type_of(&self.function, value)
    }

    pub fn typed_value(&mut self) -> Result<Value> {
        let ty = self.value_type()?;
        self.value(ty)
    }

    pub fn value(&mut self, ty: TypeId) -> Result<Value> {
        if ty == TypeId::METADATA {
            Ok(Value::Metadata(self.metadata_operand()?))
        } else if self.kind() == Kind::Local {
            self.local(ty)
        } else {
            self.constant(ty).map(Value::Const)
        }
    }

    pub fn typed_constant(&mut self) -> Result<ConstId> {
        let ty = self.value_type()?;
        self.constant(ty)
    }

    pub fn constant(&mut self, ty: TypeId) -> Result<ConstId> {
        let first = self.peek();
        let id = self.inferred_constant(ty)?;
        self.check_type(first, self.module.constants.type_of(id), ty)?;
        Ok(id)
    }

    pub fn check_type(&self, first: Token, found: TypeId, wanted: TypeId) -> Result<()> {
        if found == wanted {
            return Ok(());
        }
        let [found, wanted] = [found, wanted].map(|ty| type_text(&self.module, ty));
        let message = format!("{} has type `{found}`, but `{wanted}` is needed", self.quote(first));
        Err(Error::at(first, message))
    }

    /// A constant of type `ty`, or an expression of whatever type it has.
    pub fn inferred_constant(&mut self, ty: TypeId) -> Result<ConstId> {
        self.nested(|reader| {
            if let Some((inst, in_range)) = reader.operation(Form::Expression)? {
                let expr = Expr { op: inst.op, flags: inst.flags, in_range };
                return Ok(reader.module.constant(inst.ty, Constant::Expr(Box::new(expr))));
            }
            let first = reader.peek();
            match reader.literal(ty)? {
                Some(constant) => Ok(reader.module.constant(ty, constant)),
                None => Err(reader.misfit(first, ty)),
            }
        })
    }

    fn misfit(&self, first: Token, ty: TypeId) -> Error {
        let ty = type_text(&self.module, ty);
        self.error_from(first, format!("this constant does not fit the type `{ty}`"))
    }

    /// `None` if the type has no such constant.
    fn literal(&mut self, ty: TypeId) -> Result<Option<Constant>> {
        let (token, word) = (self.peek(), self.word());
        if matches!(token.kind, Kind::Int | Kind::Float) || is_hexadecimal(word) {
            let text = self.spelling(token);
            self.next();
            return Ok(match (&self.module.types[ty], token.kind == Kind::Float) {
                (Type::Int(bits) | Type::Byte(bits), false) => numbers::integer(text, *bits),
                (&Type::Float(kind), true) => self.float(token, ty, kind),
                _ => None,
            });
        }
        match token.kind {
            Kind::Punct(b'[' | b'{' | b'<') => self.aggregate(ty),
            Kind::Global => {
                let constant = Constant::Global(self.global_use()?);
                Ok(self.is_pointer(ty).then_some(constant))
            }
            _ => self.keyword_constant(ty),
        }
    }

    fn float(&mut self, token: Token, ty: TypeId, kind: FloatKind) -> Option<Constant> {
        let text = self.spelling(token);
        if let Some(bits) = numbers::float_bits(text, kind) {
            return Some(Constant::Float(bits));
        }
        let constant = numbers::newer_float(text, kind)?;
        self.note_unknown(&format!("`{kind}` literal"), token.span());
        if let Constant::Float(bits) = constant {
            self.module.written_floats.insert((ty, bits), text.to_owned());
        }
        Some(constant)
    }

    fn is_pointer(&self, ty: TypeId) -> bool {
        matches!(self.module.types[ty], Type::Ptr { .. })
    }

    fn keyword_constant(&mut self, ty: TypeId) -> Result<Option<Constant>> {
        let (unknown, word) = (self.at, self.word());
        self.next();
        let is_pointer = self.is_pointer(ty);
        let (constant, fits) = match word {
            "true" | "false" => (Constant::Int((word == "true").into()), ty == TypeId::I1),
            "null" => (Constant::Zero, is_pointer),
            "none" => (Constant::Zero, ty == TypeId::TOKEN),
            "zeroinitializer" => (Constant::Zero, true),
            "undef" => (Constant::Undef, true),
            "poison" => (Constant::Poison, true),
            "c" => {
                let bytes = unescape(&self.string()?);
                let array = Type::Array { len: bytes.len() as u64, element: TypeId::I8 };
                (Constant::Bytes(bytes), self.module.types[ty] == array)
            }
            "splat" => {
                let lane = self.parenthesised(Self::typed_constant)?;
                let element = self.module.types.scalar(ty);
                (Constant::Splat(lane), element != ty && element == self.type_of(lane.into()))
            }
            "asm" => (self.inline_asm()?, is_pointer),
            "blockaddress" => (self.parenthesised(Self::block_address)?, is_pointer),
            "dso_local_equivalent" => {
                (Constant::DsoLocalEquivalent(self.global_use()?), is_pointer)
            }
            "no_cfi" => (Constant::NoCfi(self.global_use()?), is_pointer),
            "ptrauth" => (Constant::PtrAuth(self.list(b"()", Self::typed_constant)?), is_pointer),
            _ => {
                self.at = unknown;
                let is_local = self.kind() == Kind::Local;
                return Err(self.expected(if is_local { "a constant" } else { "a value" }));
            }
        };
        Ok(fits.then_some(constant))
    }

    fn aggregate(&mut self, ty: TypeId) -> Result<Option<Constant>> {
        let (parts, has_shape) = if self.is_at_struct() {
            let (parts, packed) = self.struct_list(Self::typed_constant)?;
            (parts, self.module.types.as_struct(ty).is_some_and(|body| body.packed == packed))
        } else if self.is(b'<') {
            (self.list(b"<>", Self::typed_constant)?, self.module.types.as_vector(ty).is_some())
        } else {
            let parts = self.list(b"[]", Self::typed_constant)?;
            let is_array = matches!(self.module.types[ty], Type::Array { .. });
            if parts.is_empty() && self.module.types.member_count(ty) == Some(0) {
                // LLVM reads `[]` so.
                return Ok(is_array.then_some(Constant::Poison));
            }
            (parts, is_array)
        };
        let types = &self.module.types;
        let fits = |(index, &part): (u64, &ConstId)| {
            types.member(ty, index) == Some(self.type_of(part.into()))
        };
        let is_whole = types.member_count(ty) == Some(parts.len() as u64);
        Ok((has_shape && is_whole && (0..).zip(&parts).all(fits))
            .then_some(Constant::Aggregate(parts)))
    }

    fn inline_asm(&mut self) -> Result<Constant> {
        let known = ["sideeffect", "alignstack", "inteldialect", "unwind"];
        let keywords = std::iter::from_fn(|| self.eat_any(&known)).collect();
        let text = self.string()?;
        self.expect(b',')?;
        Ok(Constant::InlineAsm(Box::new(InlineAsm { keywords, text, constraints: self.string()? })))
    }

    fn block_address(&mut self) -> Result<Constant> {
        let function = self.global_use()?;
        self.expect(b',')?;
        let label = self.expect_kind(Kind::Local, "a block")?;
        Ok(Constant::BlockAddress { function, label: self.name(label)? })
    }
}
