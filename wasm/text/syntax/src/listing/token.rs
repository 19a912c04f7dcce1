use cranelift_entity::entity_impl;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum TokenKind {
    /// Punctuation, and the space between tokens.
    Plain,
    Opcode,
    /// A flag or any other reserved word: `killed`, `implicit`, `nsw`, `align`.
    Keyword,
    /// A physical register.
    Register,
    /// A virtual register or an IR value.
    Value,
    /// A block's label, or a reference to one.
    Block,
    /// A function, a global, a stack slot, a constant-pool entry or a jump table.
    Global,
    Immediate,
    /// An IR type, a register class or a sub-register index.
    Type,
    String,
    Metadata,
    Comment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Def,
    Use,
}

/// Why Compact hides a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Detail {
    Renamable,
    KillFlag,
    DefaultPredicate,
    MemoryOperand,
    DebugData,
    /// What a printer adds for its reader: slot indexes, predecessors, percentages.
    Annotation,
}

/// A register, value, block or global of one listing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(u32);
entity_impl!(SymbolId, "symbol");

/// A piece of a line. A line's tokens cover all of it but its white space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    /// Byte offsets into the listing's text.
    pub start: u32,
    pub end: u32,
    pub kind: TokenKind,
    pub role: Option<Role>,
    pub detail: Option<Detail>,
    pub symbol: Option<SymbolId>,
    /// The operand that this is part of. In machine code, definitions come first, as in LLVM.
    pub operand: Option<u16>,
}

impl Token {
    pub(crate) fn new(start: usize, end: usize, kind: TokenKind) -> Self {
        let (start, end) = (start as u32, end as u32);
        Self { start, end, kind, role: None, detail: None, symbol: None, operand: None }
    }

    pub(crate) fn text<'a>(&self, source: &'a str) -> &'a str {
        &source[self.start as usize..self.end as usize]
    }

    /// Whether Compact shows it.
    pub fn is_visible(&self) -> bool {
        self.detail.is_none()
    }
}

/// Hides the tokens, but keeps the cause of any that is hidden already.
pub(crate) fn hide(tokens: &mut [Token], detail: Detail) {
    for token in tokens {
        token.detail.get_or_insert(detail);
    }
}
