//! Readable names, for all that the page shows outside code.

use passlens_demangle::{brief, symbols_in};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Outcome, Session};

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReadableName {
    pub symbol: String,
    pub full: String,
    pub brief: String,
}

impl ReadableName {
    pub fn of(symbol: &str) -> Option<Self> {
        Some(Self::new(symbol, passlens_demangle::readable(symbol)?))
    }

    fn new(symbol: &str, full: String) -> Self {
        Self { symbol: symbol.to_owned(), brief: brief(&full).into_owned(), full }
    }
}

impl Session {
    /// Of the symbols in a text, in order.
    pub fn readable_names(&self, text: String) -> Outcome<Vec<ReadableName>> {
        Ok(symbols_in(&text).map(|(bytes, name)| ReadableName::new(&text[bytes], name)).collect())
    }
}
