//! LLVM IR from 3.9 to 22: a typed model, with its reader, printer, verifier and upgrader.

mod as_opt;
mod builder;
mod explain;
mod fold;
mod intrinsics;
pub mod limits;
pub mod masks;
mod model;
mod modernize;
mod print;
mod read;
mod upgrade;
mod verify;

pub use as_opt::{difference_from_opt, print_as_opt};
pub use builder::Builder;
pub use explain::explain;
pub use fold::fold;
pub use intrinsics::Intrinsic;
pub use model::*;
pub use modernize::{expand_retired, modernize};
pub use passlens_base::trace::InstId;
pub use print::{Printer, constant_text, print, print_embedded, snapshot, type_text};
pub use read::{DumpReader, local_names, read, read_constant};
pub use upgrade::upgrade;
pub use verify::{unchecked, verify, verify_module};
