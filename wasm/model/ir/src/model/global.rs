//! Global variables, aliases, and the headers of functions.

use cranelift_entity::entity_impl;
use passlens_base::source::Location;

use super::{Attachment, AttrsId, ConstId, Name, TypeId};

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

#[derive(Clone, Debug)]
pub struct Global {
    pub name: Name,
    /// The type of what is at the address: for a function, its function type.
    pub ty: TypeId,
    pub space: u32,
    pub kind: GlobalKind,
    /// Linkage, visibility and the like, as written: `internal`, `thread_local(localexec)`.
    pub qualifiers: Vec<String>,
    pub align: Option<u64>,
    pub properties: Vec<Property>,
    pub attributes: AttrsId,
    pub metadata: Vec<Attachment>,
    /// Where the input names it in its definition.
    pub location: Option<Location>,
}

#[derive(Clone, Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Signature),
    Alias(ConstId),
    IFunc(ConstId),
    /// Used, but never defined in a way that could be read.
    Missing,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub is_constant: bool,
    pub externally_initialized: bool,
    pub initializer: Option<ConstId>,
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// Such as `arm_aapcs_vfpcc`. `None` is C's.
    pub convention: Option<String>,
    pub result_attributes: AttrsId,
    /// One for each parameter.
    pub param_attributes: Vec<AttrsId>,
}

/// What follows a global's type or a function's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Property {
    /// `no_sanitize_address`.
    Flag(&'static str),
    /// `section "name"`, `gc "name"`.
    Text(&'static str, String),
    /// `personality ptr @f`, `prefix i32 1`.
    Constant(&'static str, ConstId),
    Comdat(Name),
    /// One that LLVM 22 does not have, as written: `prefalign(16)`.
    Unknown(String),
}

#[derive(Clone, Debug)]
pub struct Comdat {
    pub name: Name,
    pub selection: String,
}

impl Global {
    pub fn new(name: Name, ty: TypeId, kind: GlobalKind) -> Self {
        Self {
            name,
            ty,
            space: 0,
            kind,
            qualifiers: vec![],
            align: None,
            properties: vec![],
            attributes: AttrsId::NONE,
            metadata: vec![],
            location: None,
        }
    }

    pub fn signature(&self) -> Option<&Signature> {
        if let GlobalKind::Function(signature) = &self.kind { Some(signature) } else { None }
    }

    pub fn has_qualifier(&self, word: &str) -> bool {
        self.qualifiers.iter().any(|qualifier| qualifier == word)
    }

    /// Whether only this module sees it.
    pub fn is_local(&self) -> bool {
        self.has_qualifier("internal") || self.has_qualifier("private")
    }
}

impl Signature {
    /// C's convention, and no attributes.
    pub fn plain(params: usize) -> Self {
        let param_attributes = vec![AttrsId::NONE; params];
        Self { convention: None, result_attributes: AttrsId::NONE, param_attributes }
    }
}
