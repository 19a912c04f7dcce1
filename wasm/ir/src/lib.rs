//! LLVM IR from 3.9 to 22: a typed model, with its reader, printer and verifier.

pub mod limits;
mod model;
mod print;
mod read;
mod verify;

pub use model::*;
pub use passlens_trace::InstId;
pub use print::{Printer, constant_text, print, print_embedded, snapshot, type_text};
pub use read::{read, read_constant};
pub use verify::verify;
