//! Reads a snapshot into blocks, lines and tokens.
//!
//! This is the views' own shallow reading of text. It knows the shape of each language but builds
//! no instruction, so it serves every target and release, and any text at all gives a listing.

mod assembly;
mod brackets;
mod builder;
mod ir;
mod location;
mod machine;
mod model;
mod targets;
mod token;

pub use assembly::flow::AssemblyLine;
pub use location::SourceLocation;
pub use machine::conditions::Condition;
pub use machine::operands::MachineOperands;
pub use model::{Block, Edge, Line, LineKind, Listing, Symbol, Syntax};
pub use targets::{TargetSyntax, install};
pub use token::{Detail, Role, SymbolId, Token, TokenKind};
