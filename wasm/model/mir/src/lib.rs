//! Machine IR: model, reader, printer and verifier.

mod dialect;
mod fault;
mod file;
mod model;
mod module;
mod print;
mod read;
mod reserved;
mod rules;
mod spelling;
mod storage;
mod upgrade;
mod verify;
mod yaml;

pub use dialect::opcodes::{Addition, Filler};
pub use dialect::{Change, Dialect};
pub use file::File;
pub use model::*;
pub use module::Module;
pub use passlens_base::trace::InstId;
pub use print::{
    PrintOptions, print, print_in_shares, print_inst, print_operand, print_reg, snapshot,
};
pub use read::{ReadOptions, embedded_module, read, read_body, read_snapshot};
pub use reserved::Reserved;
pub use rules::{MirRules, NoRules, install, rules_of};
pub use storage::{storage, storage_of_dump};
pub use upgrade::{HOLE, PatternUpgrade, upgrade};
pub use verify::verify;
