//! `call`, `invoke` and `callbr`.

use super::attributes::is_convention;
use super::entities::is_reserved;
use super::lexer::Token;
use super::unknown::Before;
use super::{Reader, Result};
use crate::{
    Argument, AttrsId, Bundle, Call, Flags, GlobalKind, Inst, Op, Signature, Tail, Type, TypeId,
};

impl Reader<'_> {
    pub fn call(&mut self) -> Result<Inst> {
        let tail = self.eat_keyword(Tail::parse);
        let keywords: &[&str] =
            if tail.is_some() { &["call"] } else { &["call", "invoke", "callbr"] };
        let keyword = self.eat_any(keywords).ok_or_else(|| self.expected("`call`"))?;
        // Any other unknown word here is taken for an attribute of the result.
        let flags = self.flags_while(Flags::FAST, |reader| {
            let is_flag = !is_convention(reader.word()) && !reader.is_at_known_attribute();
            is_flag && reader.is_at_unknown(Before::Type) && {
                let next = reader.word_after();
                is_convention(next) || Flags::named(next).is_some()
            }
        })?;
        let (call, ty) = self.callee_and_arguments()?;
        let call = Box::new(Call { tail, ..call });
        if keyword == "call" {
            return Ok(Inst { flags, ..Inst::new(Op::Call(call), ty) });
        }
        self.expect_word("to")?;
        let normal = self.label()?;
        let op = if keyword == "invoke" {
            self.expect_word("unwind")?;
            Op::Invoke { call, normal, unwind: self.label()? }
        } else {
            Op::CallBr { call, normal, indirect: self.list(b"[]", Self::label)? }
        };
        Ok(Inst::new(op, ty))
    }

    /// The call, and the type of its result.
    fn callee_and_arguments(&mut self) -> Result<(Call, TypeId)> {
        let (convention, result_attributes) =
            (self.convention()?, self.value_attributes(Before::Type)?);
        let space = self.address_space()?.unwrap_or(self.module.layout().program_space);
        let written = self.ty()?;
        let pointer = self.module.types.intern(Type::Ptr { space });
        let (first, callee) = (self.peek(), self.value(pointer)?);
        let (args, _) = self.variadic_list(Self::argument)?;
        let params: Vec<_> = args.iter().map(|argument| self.type_of(argument.value)).collect();
        let (signature, result) = match self.module.types.as_function(written) {
            Some((result, wanted, variadic)) => {
                self.check_arguments(first, &params, wanted, variadic)?;
                (written, result)
            }
            None => {
                let signature = Type::Function { result: written, params, variadic: false };
                (self.module.types.intern(signature), written)
            }
        };
        let attributes = self.function_attributes()?;
        let attributes = self.intern_attributes(attributes);
        let bundles = if self.is(b'[') { self.list(b"[]", Self::bundle)? } else { vec![] };
        let tail = None;
        let call = Call {
            callee,
            signature,
            args,
            tail,
            convention,
            attributes,
            result_attributes,
            bundles,
        };
        self.declare_if_reserved(&call);
        Ok((call, result))
    }

    fn check_arguments(
        &self,
        callee: Token,
        given: &[TypeId],
        wanted: &[TypeId],
        variadic: bool,
    ) -> Result<()> {
        if given == wanted || variadic && given.starts_with(wanted) {
            return Ok(());
        }
        Err(self.error_from(callee, "the arguments do not fit the function type of this call"))
    }

    fn argument(&mut self) -> Result<Argument> {
        let ty = self.value_type()?;
        let attributes = match ty == TypeId::METADATA && !self.is_at_known_attribute() {
            true => AttrsId::NONE,
            false => self.value_attributes(Before::Value)?,
        };
        Ok(Argument { value: self.value(ty)?, attributes })
    }

    fn bundle(&mut self) -> Result<Bundle> {
        Ok(Bundle { tag: self.string()?, values: self.list(b"()", Self::typed_value)? })
    }

    /// An intrinsic needs no declaration. One that comes later replaces this.
    fn declare_if_reserved(&mut self, call: &Call) {
        let Some(id) = self.module.callee(call) else { return };
        let count =
            self.module.types.as_function(call.signature).map_or(0, |(_, params, _)| params.len());
        let global = &mut self.module.globals[id];
        if matches!(global.kind, GlobalKind::Missing) && is_reserved(&global.name) {
            global.ty = call.signature;
            global.kind = GlobalKind::Function(Signature::plain(count));
        }
    }
}
