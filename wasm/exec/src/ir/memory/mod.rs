//! Memory as objects: each has a size, an alignment and a lifetime, and a pointer knows its own.

mod access;
mod aliasing;
mod contents;
mod guards;
mod objects;
mod pointers;

pub use access::Place;
pub use aliasing::{AccessLog, AliasNote};
pub use contents::{Base, Byte, Contents, Data, encode};
pub use guards::Guards;
pub use objects::{Kind, Life, Object, ObjectId, Objects, Placement, Provenance};
pub use pointers::Offset;
