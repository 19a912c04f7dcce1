//! Types, interned: two types are the same when their ids are equal.

use std::ops::Index;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashSet;

use super::intern::{Interned, Interner, Spelling};
use super::{FloatKind, Name};

/// All pointers of an address space are equal, whatever old text says that they point to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeId(pub(super) Interned);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StructId(u32);
entity_impl!(StructId, "struct");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Label,
    Metadata,
    Token,
    X86Amx,
    Int(u32),
    /// `b8`, of LLVM 23. Only its size is understood.
    Byte(u32),
    Float(FloatKind),
    Ptr {
        space: u32,
    },
    Vector {
        len: u32,
        element: TypeId,
        scalable: bool,
    },
    Array {
        len: u64,
        element: TypeId,
    },
    Struct(StructBody),
    Named(StructId),
    Function {
        result: TypeId,
        params: Vec<TypeId>,
        variadic: bool,
    },
    Target {
        name: String,
        types: Vec<TypeId>,
        ints: Vec<u32>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StructBody {
    pub fields: Vec<TypeId>,
    pub packed: bool,
}

#[derive(Clone, Debug)]
pub struct NamedStruct {
    pub name: Name,
    /// `None` for an opaque struct.
    pub body: Option<StructBody>,
}

#[derive(Clone, Debug)]
pub struct Types {
    interner: Interner<Type>,
    /// By spelling.
    written: Vec<Written>,
    pub structs: PrimaryMap<StructId, NamedStruct>,
}

#[derive(Clone, Copy, Debug)]
struct Written {
    pointee: Option<TypeId>,
    depth: u32,
    parts: u32,
}

impl TypeId {
    pub const VOID: Self = Self::builtin(0);
    pub const METADATA: Self = Self::builtin(1);
    pub const TOKEN: Self = Self::builtin(2);
    pub const PTR: Self = Self::builtin(3);
    pub const I1: Self = Self::builtin(4);
    pub const I8: Self = Self::builtin(5);
    pub const I32: Self = Self::builtin(7);
    pub const I64: Self = Self::builtin(8);
    pub const HALF: Self = Self::builtin(9);
    pub const FLOAT: Self = Self::builtin(10);

    const fn builtin(index: u32) -> Self {
        Self(Interned { meaning: index, spelling: index })
    }

    /// Whether a value of one type can stand for one of the other even in old text.
    pub fn is_spelled_as(self, other: Self) -> bool {
        self.0.spelling == other.0.spelling
    }
}

impl Type {
    /// The types that this one is written with.
    pub fn parts(&self) -> impl Iterator<Item = TypeId> {
        let (first, rest): (_, &[TypeId]) = match self {
            Self::Vector { element, .. } | Self::Array { element, .. } => (Some(*element), &[]),
            Self::Struct(body) => (None, &body.fields),
            Self::Function { result, params, .. } => (Some(*result), params),
            Self::Target { types, .. } => (None, types),
            _ => (None, &[]),
        };
        first.into_iter().chain(rest.iter().copied())
    }
}

impl Default for Types {
    fn default() -> Self {
        let mut types =
            Self { interner: Interner::default(), written: vec![], structs: PrimaryMap::new() };
        let simple = [Type::Void, Type::Metadata, Type::Token, Type::Ptr { space: 0 }];
        let ints = [1, 8, 16, 32, 64].map(Type::Int);
        let floats = [FloatKind::Half, FloatKind::Float, FloatKind::Double].map(Type::Float);
        for builtin in simple.into_iter().chain(ints).chain(floats) {
            types.intern(builtin);
        }
        types
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        self.interner.get(id.0)
    }
}

impl Types {
    pub fn intern(&mut self, ty: Type) -> TypeId {
        self.intern_written(ty, None)
    }

    fn intern_written(&mut self, ty: Type, pointee: Option<TypeId>) -> TypeId {
        let spelling: Spelling = ty.parts().chain(pointee).map(|part| part.0.spelling).collect();
        let mut written = Written { pointee, depth: 1, parts: 1 };
        for part in spelling.iter().map(|&part| self.written[part as usize]) {
            written.depth = written.depth.max(part.depth + 1);
            written.parts = written.parts.saturating_add(part.parts);
        }
        let id = self.interner.intern(ty, spelling);
        if id.spelling as usize == self.written.len() {
            self.written.push(written);
        }
        TypeId(id)
    }

    pub fn int(&mut self, bits: u32) -> TypeId {
        self.intern(Type::Int(bits))
    }

    pub fn vector(&mut self, len: u32, element: TypeId) -> TypeId {
        self.intern(Type::Vector { len, element, scalable: false })
    }

    pub fn tuple(&mut self, fields: Vec<TypeId>) -> TypeId {
        self.intern(Type::Struct(StructBody { fields, packed: false }))
    }

    /// A pointer that old text spells `pointee*`.
    pub fn pointer_to(&mut self, pointee: TypeId, space: u32) -> TypeId {
        self.intern_written(Type::Ptr { space }, Some(pointee))
    }

    /// `element` in as many lanes as `shape` has; `element` itself if `shape` is no vector.
    pub fn shaped_like(&mut self, shape: TypeId, element: TypeId) -> TypeId {
        match self[shape] {
            Type::Vector { len, scalable, .. } => {
                self.intern(Type::Vector { len, element, scalable })
            }
            _ => element,
        }
    }

    pub(crate) fn written_pointee(&self, id: TypeId) -> Option<TypeId> {
        self.written[id.0.spelling as usize].pointee
    }

    /// How deep the type is nested as written, and how many types it is written with.
    pub(crate) fn written_extent(&self, id: TypeId) -> (u32, u32) {
        let Written { depth, parts, .. } = self.written[id.0.spelling as usize];
        (depth, parts)
    }

    /// The length and element of a vector of fixed length.
    pub fn as_vector(&self, id: TypeId) -> Option<(u32, TypeId)> {
        match self[id] {
            Type::Vector { len, element, scalable: false } => Some((len, element)),
            _ => None,
        }
    }

    /// The lanes of a vector, and whether they scale.
    pub fn shape(&self, id: TypeId) -> Option<(u32, bool)> {
        match self[id] {
            Type::Vector { len, scalable, .. } => Some((len, scalable)),
            _ => None,
        }
    }

    /// The element of a vector; any other type itself.
    pub fn scalar(&self, id: TypeId) -> TypeId {
        match self[id] {
            Type::Vector { element, .. } => element,
            _ => id,
        }
    }

    /// The width of an integer or a float, or of a vector's lane if it is one.
    pub fn scalar_bits(&self, id: TypeId) -> Option<u32> {
        match self[self.scalar(id)] {
            Type::Int(bits) => Some(bits),
            Type::Float(kind) => Some(kind.bits()),
            _ => None,
        }
    }

    /// The address space of a pointer or of a vector of pointers.
    pub fn address_space(&self, id: TypeId) -> Option<u32> {
        match self[self.scalar(id)] {
            Type::Ptr { space } => Some(space),
            _ => None,
        }
    }

    /// The body of a literal or a named struct.
    pub fn as_struct(&self, id: TypeId) -> Option<&StructBody> {
        match &self[id] {
            Type::Struct(body) => Some(body),
            Type::Named(named) => self.structs[*named].body.as_ref(),
            _ => None,
        }
    }

    /// Every type that the module has had.
    pub(crate) fn all(&self) -> &[Type] {
        self.interner.all()
    }

    /// Whether a type, or one that it is made of, is `wanted`.
    pub(crate) fn contains(&self, ty: TypeId, wanted: impl Fn(TypeId) -> bool) -> bool {
        let (mut stack, mut seen) = (vec![ty], FxHashSet::default());
        while let Some(ty) = stack.pop() {
            if wanted(ty) {
                return true;
            }
            let fields =
                self.as_struct(ty).into_iter().flat_map(|body| body.fields.iter().copied());
            stack.extend(self[ty].parts().chain(fields).filter(|&part| seen.insert(part)));
        }
        false
    }

    /// How many members a struct, an array or a vector of fixed length has.
    pub fn member_count(&self, id: TypeId) -> Option<u64> {
        match self[id] {
            Type::Vector { len, scalable: false, .. } => Some(len.into()),
            Type::Array { len, .. } => Some(len),
            _ => Some(self.as_struct(id)?.fields.len() as u64),
        }
    }

    /// The type of a member. Only a struct has its bounds checked.
    pub fn member(&self, id: TypeId, index: u64) -> Option<TypeId> {
        match self[id] {
            Type::Vector { element, .. } | Type::Array { element, .. } => Some(element),
            _ => self.as_struct(id)?.fields.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// The result, the parameters and whether more arguments may follow.
    pub fn as_function(&self, id: TypeId) -> Option<(TypeId, &[TypeId], bool)> {
        match &self[id] {
            Type::Function { result, params, variadic } => Some((*result, params, *variadic)),
            _ => None,
        }
    }
}
