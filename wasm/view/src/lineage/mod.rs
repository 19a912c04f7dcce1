//! Follows an instruction through a function's steps.

mod model;

pub use model::{EventKind, Lineage, LineageEvent, Place, Quote, SourceLine};
