//! Reads a snapshot into blocks, lines and tokens.

mod token;

pub use token::{Detail, Role, SymbolId, Token, TokenKind};
