//! Reads a snapshot into blocks, lines and tokens.
//!
//! This is the views' own shallow reading of text. It knows the shape of each language but builds
//! no instruction, so it serves every target and release, and any text at all gives a listing.

mod assembly;
mod builder;
mod ir;
mod lexer;
mod listing;
mod location;
mod machine;
mod token;

pub use listing::{Block, Edge, Line, LineKind, Listing, Symbol, Syntax};
pub use location::SourceLocation;
pub use token::{Detail, Role, SymbolId, Token, TokenKind};

#[cfg(test)]
mod tests;
