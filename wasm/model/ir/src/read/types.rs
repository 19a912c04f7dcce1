//! Types, and the definitions of named ones.

use cranelift_entity::SecondaryMap;
use passlens_syntax::words;

use super::cursor::too_deep;
use super::lexer::{Kind, Token};
use super::{Error, Reader, Result};
use crate::limits::{MAX_INT_BITS, MAX_LANES, MAX_NESTING, MAX_TYPE_PARTS};
use crate::{FloatKind, NamedStruct, StructBody, StructId, Type, TypeId, Types};

/// The digits of a type such as `i32`, after its letter.
fn width(word: &str, letter: char) -> Option<&str> {
    word.strip_prefix(letter).filter(|rest| rest.starts_with(char::is_numeric))
}

fn simple_type(word: &str) -> Option<Type> {
    match word {
        "void" => Some(Type::Void),
        "label" => Some(Type::Label),
        "metadata" => Some(Type::Metadata),
        "token" => Some(Type::Token),
        "x86_amx" => Some(Type::X86Amx),
        _ => FloatKind::parse(word).map(Type::Float),
    }
}

pub fn is_type(word: &str) -> bool {
    // A malformed width, as in `i3x`, is still meant as a type, and is reported as one.
    word == "target" || words::ir::is_type(word) || width(word, 'i').or(width(word, 'b')).is_some()
}

impl Reader<'_> {
    pub fn ty(&mut self) -> Result<TypeId> {
        let first = self.peek();
        let mut ty = self.nested(Self::plain_type)?;
        loop {
            self.check_extent(first, ty)?;
            if self.is(b'(') {
                ty = self.nested(|reader| reader.function_type(ty))?;
            } else if self.is(b'*') || self.word() == "addrspace" {
                ty = self.typed_pointer(first, ty)?;
            } else {
                return Ok(ty);
            }
        }
    }

    /// A type that a value can have.
    pub fn value_type(&mut self) -> Result<TypeId> {
        let (first, ty) = (self.peek(), self.ty()?);
        match self.module.types[ty] {
            Type::Void | Type::Function { .. } => {
                Err(self.error_from(first, "no value can have this type"))
            }
            _ => Ok(ty),
        }
    }

    fn member_type(&mut self) -> Result<TypeId> {
        let (first, ty) = (self.peek(), self.value_type()?);
        match self.module.types[ty] {
            Type::Label | Type::Metadata | Type::Token => {
                Err(self.error_from(first, "no member or element can have this type"))
            }
            _ => Ok(ty),
        }
    }

    fn check_extent(&self, first: Token, ty: TypeId) -> Result<()> {
        match self.module.types.written_extent(ty) {
            (depth, _) if depth > MAX_NESTING => Err(too_deep(first)),
            (_, parts) if parts > MAX_TYPE_PARTS => Err(Error::at(
                first,
                format!("this type is over the limit of {MAX_TYPE_PARTS} parts"),
            )),
            _ => Ok(()),
        }
    }

    fn typed_pointer(&mut self, first: Token, pointee: TypeId) -> Result<TypeId> {
        let space = self.address_space()?.unwrap_or(0);
        self.expect(b'*')?;
        if self.spelling(first) == "ptr" && matches!(self.module.types[pointee], Type::Ptr { .. }) {
            return Err(self.error_from(first, "`ptr` needs no `*`"));
        }
        let opaque = if space == 0 { "ptr".into() } else { format!("ptr addrspace({space})") };
        let span = self.span_from(first);
        let touches = self.peek().span().start == span.end && self.kind() == Kind::Word;
        self.source.respell(span, if touches { opaque + " " } else { opaque });
        Ok(self.module.pointer_to(pointee, space))
    }

    pub fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.parenthesised(|reader| {
            let layout = reader.module.layout();
            let space = match reader.spelling(reader.peek()) {
                "\"A\"" => layout.alloca_space,
                "\"G\"" => layout.global_space,
                "\"P\"" => layout.program_space,
                _ => {
                    let (token, space) = (reader.peek(), reader.number()?);
                    let too_large = || Error::at(token, "an address space has at most 24 bits");
                    return (space < 1 << 24).then_some(Some(space)).ok_or_else(too_large);
                }
            };
            reader.next();
            Ok(Some(space))
        })
    }

    fn plain_type(&mut self) -> Result<TypeId> {
        let ty = match self.kind() {
            Kind::Word => self.keyword_type()?,
            Kind::Local => {
                let token = self.next();
                let unknown = || Error::at(token, format!("{} is not a type", self.quote(token)));
                return self
                    .module
                    .named_types
                    .get(&self.name(token)?)
                    .copied()
                    .ok_or_else(unknown);
            }
            _ if self.is_at_struct() => Type::Struct(self.struct_body()?),
            Kind::Punct(b'[') => {
                self.next();
                let len = self.number()?;
                Type::Array { len, element: self.element_type(b']')? }
            }
            Kind::Punct(b'<') => self.vector_type()?,
            _ => return Err(self.expected("a type")),
        };
        Ok(self.module.types.intern(ty))
    }

    fn keyword_type(&mut self) -> Result<Type> {
        let (token, word) = (self.peek(), self.word());
        if let Some(digits) = width(word, 'i').or(width(word, 'b')) {
            self.next();
            let bits = digits.parse().ok().filter(|bits| (1..=MAX_INT_BITS).contains(bits));
            let message = || format!("an integer type has from 1 to {MAX_INT_BITS} bits");
            let bits = bits.ok_or_else(|| Error::at(token, message()))?;
            if word.starts_with('i') {
                return Ok(Type::Int(bits));
            }
            self.note_unknown("type", token.span());
            return Ok(Type::Byte(bits));
        }
        if self.eat_word("ptr") {
            return Ok(Type::Ptr { space: self.address_space()?.unwrap_or(0) });
        }
        if self.eat_word("target") {
            return self.parenthesised(Self::target_type);
        }
        if self.eat_word("x86_mmx") {
            self.source.respell(token.span(), "<1 x i64>");
            return Ok(Type::Vector { len: 1, element: TypeId::I64, scalable: false });
        }
        self.keyword("a type", simple_type)
    }

    fn target_type(&mut self) -> Result<Type> {
        let (name, mut types, mut ints) = (self.string()?, vec![], vec![]);
        while self.eat(b',') {
            if self.kind() == Kind::Int {
                ints.push(self.number()?);
            } else {
                types.push(self.ty()?);
            }
        }
        Ok(Type::Target { name, types, ints })
    }

    fn element_type(&mut self, close: u8) -> Result<TypeId> {
        self.expect_word("x")?;
        let element = self.member_type()?;
        self.expect(close)?;
        Ok(element)
    }

    fn vector_type(&mut self) -> Result<Type> {
        let first = self.next();
        let scalable = self.eat_word("vscale");
        if scalable {
            self.expect_word("x")?;
        }
        let len: u128 = self.number()?;
        let element = self.element_type(b'>')?;
        if !(1..=MAX_LANES.into()).contains(&len) {
            let message = format!("a vector has from 1 lane to the limit of {MAX_LANES}");
            return Err(self.error_from(first, message));
        }
        match self.module.types[element] {
            Type::Int(_)
            | Type::Byte(_)
            | Type::Float(_)
            | Type::Ptr { .. }
            | Type::Target { .. } => Ok(Type::Vector { len: len as u32, element, scalable }),
            _ => Err(self.error_from(first, "a vector holds integers, floats or pointers")),
        }
    }

    pub fn is_at_struct(&self) -> bool {
        self.is(b'{') || self.is(b'<') && self.ahead(1).kind == Kind::Punct(b'{')
    }

    /// `{ a, b }` or `<{ a, b }>`, and whether it is the packed one.
    pub fn struct_list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<(Vec<T>, bool)> {
        let packed = self.eat(b'<');
        let items = self.list(b"{}", item)?;
        if packed {
            self.expect(b'>')?;
        }
        Ok((items, packed))
    }

    fn struct_body(&mut self) -> Result<StructBody> {
        self.struct_list(Self::member_type).map(|(fields, packed)| StructBody { fields, packed })
    }

    fn function_type(&mut self, result: TypeId) -> Result<TypeId> {
        let (params, variadic) = self.variadic_list(Self::value_type)?;
        Ok(self.module.types.intern(Type::Function { result, params, variadic }))
    }

    /// `(a, b)` or `(a, b, ...)`, and whether it has the dots.
    pub fn variadic_list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<(Vec<T>, bool)> {
        let items = self.list(b"()", |reader| match reader.eat_kind(Kind::Ellipsis) {
            Some(_) if reader.is(b')') => Ok(None),
            Some(_) => Err(reader.expected("`)`")),
            None => item(reader).map(Some),
        })?;
        let variadic = matches!(items.last(), Some(None));
        Ok((items.into_iter().flatten().collect(), variadic))
    }

    /// Makes a struct's name known, since it may be used before its definition.
    pub fn declare_struct(&mut self) -> Result<()> {
        let token = self.peek();
        self.at += 3;
        let Ok(name) = self.name(token) else { return Ok(()) };
        if self.is_at_struct() || self.word() == "opaque" {
            if self.module.named_types.contains_key(&name) {
                return Err(Error::at(token, format!("{} is defined twice", self.quote(token))));
            }
            let id = self.module.types.structs.push(NamedStruct { name: name.clone(), body: None });
            let ty = self.module.types.intern(Type::Named(id));
            self.module.named_types.insert(name, ty);
            self.struct_tokens[id] = Some(token);
        }
        Ok(())
    }

    pub fn type_definition(&mut self) -> Result<()> {
        let name = self.name(self.peek())?;
        self.at += 3;
        if self.is_at_struct() {
            let body = self.struct_body()?;
            if let Type::Named(id) = self.module.types[self.module.named_types[&name]] {
                self.module.types.structs[id].body.get_or_insert(body);
            }
        } else if !self.eat_word("opaque") {
            let aliased = self.ty()?;
            self.module.named_types.entry(name).or_insert(aliased);
        }
        Ok(())
    }

    /// Makes opaque each struct that contains itself or too many levels of others.
    pub fn check_struct_nesting(&mut self) {
        let mut depths = SecondaryMap::new();
        for id in self.module.types.structs.keys() {
            if struct_depth(&self.module.types, id, MAX_NESTING, &mut depths).is_some() {
                continue;
            }
            self.module.types.structs[id].body = None;
            let message = format!(
                "this struct contains itself, or is nested deeper than the limit of {MAX_NESTING}"
            );
            self.errors.extend(self.struct_tokens[id].map(|token| Error::at(token, message)));
        }
    }
}

type Depths = SecondaryMap<StructId, Option<u32>>;

/// How deep a struct is, if that is at most `room`.
fn struct_depth(types: &Types, id: StructId, room: u32, known: &mut Depths) -> Option<u32> {
    if known[id].is_none() {
        let fields = types.structs[id].body.iter().flat_map(|body| body.fields.iter().copied());
        known[id] = Some(depth_around(types, fields, room, known)?);
    }
    known[id].filter(|&depth| depth <= room)
}

fn depth_around(
    types: &Types,
    mut parts: impl Iterator<Item = TypeId>,
    room: u32,
    known: &mut Depths,
) -> Option<u32> {
    let room = room.checked_sub(1)?;
    parts.try_fold(1, |deepest, part| {
        let depth = match &types[part] {
            Type::Named(id) => struct_depth(types, *id, room, known)?,
            other => depth_around(types, other.parts(), room, known)?,
        };
        Some(deepest.max(depth + 1))
    })
}
