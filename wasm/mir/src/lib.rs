//! Machine IR: model, reader, printer and verifier.

mod file;
mod model;

pub use file::*;
pub use model::*;
pub use passlens_trace::InstId;
