//! Global variables, aliases, and the headers of functions.

use passlens_syntax::words::ir::{GLOBAL_KINDS, GLOBAL_QUALIFIERS, GLOBAL_SANITIZERS};

use super::attributes::is_convention;
use super::lexer::{Kind, Token};
use super::unknown::Before;
use super::{Error, Reader, Result};
use crate::{
    Attribute, AttrsId, Global, GlobalId, GlobalKind, Name, Property, Signature, Type, TypeId,
    Variable,
};

pub struct WrittenParam {
    pub ty: TypeId,
    attributes: AttrsId,
    pub name: Option<Token>,
}

impl Reader<'_> {
    fn global_named(&mut self, name: Name) -> GlobalId {
        *self.module.by_name.entry(name).or_insert_with_key(|name| {
            self.module.globals.push(Global::new(name.clone(), TypeId::I8, GlobalKind::Missing))
        })
    }

    pub fn global_use(&mut self) -> Result<GlobalId> {
        let token = self.expect_kind(Kind::Global, "a global")?;
        let count = self.module.globals.len();
        let id = self.global_named(self.name(token)?);
        if self.module.globals.len() > count {
            self.awaited_globals.insert(id, token);
        }
        Ok(id)
    }

    fn define(&mut self, first: Token, name: Token, global: Global) -> Result<GlobalId> {
        let count = self.module.globals.len();
        let id = self.global_named(global.name.clone());
        if self.module.globals.len() == count && self.awaited_globals.remove(&id).is_none() {
            return Err(Error::at(name, format!("{} is defined twice", self.quote(name))));
        }
        self.module.globals[id] =
            Global { location: Some(self.lines.locate(name.span())), ..global };
        self.module.order.push(id);
        self.source.globals.push((id, self.span_from(first)));
        Ok(id)
    }

    /// `@""` is the next unnamed global.
    fn defined_name(&mut self, token: Token) -> Result<Name> {
        let name = match self.name(token)? {
            Name::Text(text) if text.is_empty() => Name::Number(self.next_global_number),
            name => name,
        };
        if let Name::Number(number) = name {
            self.next_global_number = number.saturating_add(1);
        }
        Ok(name)
    }

    fn qualifiers(&mut self, all: &mut Vec<String>) -> Result<()> {
        loop {
            let Some(word) = self.eat_any(GLOBAL_QUALIFIERS) else {
                if !self.is_at_unknown_qualifier() {
                    return Ok(());
                }
                all.push(self.unknown_with_details("qualifier", false)?);
                continue;
            };
            if word == "thread_local" && self.is(b'(') {
                let model =
                    self.parenthesised(|reader| reader.expect_kind(Kind::Word, "a model"))?;
                all.push(format!("{word}({})", self.spelling(model)));
            } else if !matches!(word, "default" | "dso_preemptable") {
                all.push(word.to_owned());
            }
        }
    }

    /// Any other unknown word before a function's type is taken for an attribute of its result.
    fn is_at_unknown_qualifier(&self) -> bool {
        let is_word = !is_convention(self.word()) && !self.is_at_known_attribute();
        is_word && self.is_at_unknown(Before::Type) && {
            let next = self.word_after();
            GLOBAL_QUALIFIERS.contains(&next) || GLOBAL_KINDS.contains(&next) || is_convention(next)
        }
    }

    pub fn global_definition(&mut self) -> Result<()> {
        let token = self.next();
        self.expect(b'=')?;
        let mut global = Global::new(self.defined_name(token)?, TypeId::I8, GlobalKind::Missing);
        self.qualifiers(&mut global.qualifiers)?;
        global.space = self.address_space()?.unwrap_or(0);
        let externally_initialized = self.eat_word("externally_initialized");
        let kind = self.eat_any(GLOBAL_KINDS);
        let kind = kind.ok_or_else(|| self.expected("`global`, `constant`, `alias` or `ifunc`"))?;
        global.ty = self.ty()?;
        global.kind = if matches!(kind, "global" | "constant") {
            let is_declared =
                global.has_qualifier("external") || global.has_qualifier("extern_weak");
            let initializer = if is_declared { None } else { Some(self.constant(global.ty)?) };
            let is_constant = kind == "constant";
            GlobalKind::Variable(Variable { is_constant, externally_initialized, initializer })
        } else {
            self.expect(b',')?;
            global.qualifiers.retain(|word| word != "external");
            let untyped = ["bitcast", "getelementptr", "addrspacecast", "inttoptr"];
            let ty = if untyped.contains(&self.word()) { TypeId::PTR } else { self.value_type()? };
            let target = self.inferred_constant(ty)?;
            global.space =
                self.module.types.address_space(self.type_of(target.into())).unwrap_or(0);
            if kind == "alias" { GlobalKind::Alias(target) } else { GlobalKind::IFunc(target) }
        };
        while self.eat(b',') {
            if !self.property(&mut global)? {
                return Err(self.expected("a property, such as `align 4`"));
            }
        }
        let attributes = self.function_attributes()?;
        global.attributes = self.intern_attributes(attributes);
        self.define(token, token, global).map(drop)
    }

    /// Reads one of the things that may follow a definition, if one does.
    fn property(&mut self, global: &mut Global) -> Result<bool> {
        if let Some(attachment) = self.attachment()? {
            global.metadata.push(attachment);
        } else if self.eat_word("align") {
            global.align = Some(self.alignment()?).filter(|&align| align != 0);
        } else if let Some(word) = self.eat_any(&["section", "partition", "code_model", "gc"]) {
            global.properties.push(Property::Text(word, self.string()?));
        } else if let Some(word) = self.eat_any(&["prefix", "prologue", "personality"]) {
            global.properties.push(Property::Constant(word, self.typed_constant()?));
        } else if let Some(word) = self.eat_any(GLOBAL_SANITIZERS) {
            global.properties.push(Property::Flag(word));
        } else if self.eat_word("comdat") {
            let mut name = global.name.clone();
            if self.is(b'(') {
                let token = self.parenthesised(|r| r.expect_kind(Kind::Comdat, "a comdat"))?;
                name = self.name(token)?;
            }
            global.properties.push(Property::Comdat(name));
        } else if self.is_at_unknown(Before::EndOfLine) && !self.is_at_known_attribute() {
            global.properties.push(Property::Unknown(self.unknown_with_details("property", true)?));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    pub fn function_definition(&mut self) -> Result<()> {
        let first = self.next();
        let (mut metadata, mut qualifiers) = (vec![], vec![]);
        while let Some(attachment) = self.attachment()? {
            metadata.push(attachment);
        }
        self.qualifiers(&mut qualifiers)?;
        qualifiers.retain(|word| word != "external");
        let (convention, result_attributes) =
            (self.convention()?, self.value_attributes(Before::Type)?);
        let result = self.ty()?;
        let name = self.expect_kind(Kind::Global, "the function's name")?;
        let (params, variadic) = self.variadic_list(Self::param)?;
        let types = params.iter().map(|param| param.ty).collect();
        let ty = self.module.types.intern(Type::Function { result, params: types, variadic });
        let param_attributes = params.iter().map(|param| param.attributes).collect();
        let kind =
            GlobalKind::Function(Signature { convention, result_attributes, param_attributes });
        let mut global =
            Global { metadata, qualifiers, ..Global::new(self.defined_name(name)?, ty, kind) };
        self.after_params(&mut global)?;
        let id = self.define(first, name, global)?;
        if self.spelling(first) == "define" { self.body(first, id, &params) } else { Ok(()) }
    }

    fn param(&mut self) -> Result<WrittenParam> {
        let (ty, attributes) = (self.value_type()?, self.value_attributes(Before::Anything)?);
        Ok(WrittenParam { ty, attributes, name: self.eat_kind(Kind::Local) })
    }

    fn after_params(&mut self, global: &mut Global) -> Result<()> {
        self.qualifiers(&mut global.qualifiers)?;
        global.space = self.address_space()?.unwrap_or(self.module.layout().program_space);
        let mut attributes = self.function_attributes()?;
        attributes.retain(|attribute| {
            let Attribute::Int("align", align) = attribute else { return true };
            global.align = Some(*align);
            false
        });
        global.attributes = self.intern_attributes(attributes);
        while self.property(global)? {}
        Ok(())
    }
}
