//! LLVM IR from 3.9 to 22: a typed model, with its reader, printer and verifier.

mod model;

pub use model::*;
pub use passlens_trace::InstId;
