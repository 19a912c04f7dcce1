//! The typed model. Old spellings end at the reader: everything here has one form.

mod attribute_details;
mod attributes;
mod constants;
mod conventions;
pub mod float;
mod function;
mod global;
mod inst;
mod intern;
mod keywords;
mod layout;
mod metadata;
mod module;
mod node_fields;
mod source_place;
mod text;
mod triples;
mod types;
mod typing;
mod unknown;
mod uses;

pub use attribute_details::FLOAT_CLASSES;
pub(crate) use attribute_details::canonical_details;
pub use attributes::{Attribute, AttributeSets, Attributes, AttrsId};
pub use constants::{ConstId, Constant, Constants, Expr, InlineAsm, sign_extend, truncate};
pub(crate) use conventions::convention_name;
pub use function::{Block, BlockId, Function, Param, Position};
pub use global::{Comdat, Global, GlobalId, GlobalKind, Property, Signature, Variable};
pub use inst::{Argument, Atomic, Bundle, Call, Clause, Flags, Inst, Op, Value};
pub use keywords::{
    AtomicOp, BinaryOp, CastOp, DebugKind, FloatKind, FloatPredicate, IntPredicate, Ordering, Tail,
};
pub use layout::DataLayout;
pub use metadata::{Attachment, Field, Metadata, MetadataId, Node};
pub use module::{Dialect, Module};
pub(crate) use node_fields::fields_of;
pub(crate) use passlens_syntax::words::attributes::{
    AttributeForm, OLD_MEMORY_ATTRIBUTES, attribute_form,
};
pub use source_place::SourcePlace;
pub use text::{Name, escape, unescape};
pub use types::{NamedStruct, StructBody, StructId, Type, TypeId, Types};
pub use unknown::Unknown;
pub use uses::Uses;
