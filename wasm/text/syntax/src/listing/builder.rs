//! Collects a listing, line by line.

use std::ops::Range;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use crate::lexer::{self, Kind, is_number};
use crate::listing::token::hide;
use crate::listing::{
    Block, Detail, Line, LineKind, Listing, Symbol, SymbolId, Syntax, Token, TokenKind,
};

pub struct Builder<'a> {
    pub source: &'a str,
    pub listing: Listing,
    /// The tokens of the line that is being read.
    pub tokens: Vec<Token>,
    symbols: FxHashMap<(&'a str, TokenKind), SymbolId>,
    in_block: bool,
}

impl<'a> Builder<'a> {
    pub fn new(syntax: Syntax, source: &'a str) -> Self {
        let listing = Listing {
            syntax,
            is_fragment: false,
            lines: vec![],
            blocks: vec![],
            edges: vec![],
            symbols: PrimaryMap::new(),
            text: source.to_owned(),
            tokens: Vec::with_capacity(source.len() / 5),
        };
        Self { source, listing, tokens: vec![], symbols: FxHashMap::default(), in_block: false }
    }

    /// The bytes of each line, without its ending.
    pub fn lines_of(source: &str) -> impl Iterator<Item = Range<usize>> {
        source.split_inclusive('\n').scan(0, |next, line| {
            let start = std::mem::replace(next, *next + line.len());
            Some(start..start + line.trim_end_matches(['\n', '\r']).len())
        })
    }

    /// Words, with any sigil, come out as `Keyword`, for the language's reader to tell apart.
    pub fn lex(&mut self, line: Range<usize>, comment_mark: Option<&str>) {
        self.tokens.clear();
        for token in lexer::tokens(self.source, line, comment_mark) {
            let kind = match token.kind {
                Kind::Word => TokenKind::Keyword,
                Kind::Number => TokenKind::Immediate,
                Kind::String => TokenKind::String,
                Kind::Comment => TokenKind::Comment,
                Kind::Punctuation => TokenKind::Plain,
            };
            self.tokens.push(Token::new(token.start, token.end(), kind));
        }
    }

    /// The text of a token of the current line; empty if there is none.
    pub fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text(self.source))
    }

    pub fn symbol(&mut self, name: &'a str, kind: TokenKind) -> SymbolId {
        let symbols = &mut self.listing.symbols;
        *self.symbols.entry((name, kind)).or_insert_with(|| symbols.push(Symbol::new(name, kind)))
    }

    /// The symbol of a block that some line has mentioned.
    pub fn known_block(&self, name: &str) -> Option<SymbolId> {
        self.symbols.get(&(name, TokenKind::Block)).copied()
    }

    /// Makes a token of the current line a mention of a symbol.
    pub fn name_token(&mut self, index: usize, name: &'a str, kind: TokenKind) -> SymbolId {
        let symbol = self.symbol(name, kind);
        self.tokens[index].kind = kind;
        self.tokens[index].symbol = Some(symbol);
        symbol
    }

    /// The current line is the first of a block.
    pub fn start_block(&mut self, symbol: SymbolId, ir_block: Option<&str>, number: Option<u32>) {
        let line = self.listing.lines.len() as u32;
        let ir_block = ir_block.map(str::to_owned);
        self.listing.blocks.push(Block { symbol, ir_block, number, lines: line..line });
        self.in_block = true;
    }

    /// The current line and those after it are in no block.
    pub fn leave_block(&mut self) {
        self.in_block = false;
    }

    pub fn is_in_block(&self) -> bool {
        self.in_block
    }

    pub fn end_line(&mut self, bytes: Range<usize>, kind: LineKind) {
        let kind = if self.tokens.is_empty() { LineKind::Blank } else { kind };
        match kind {
            LineKind::Debug => hide(&mut self.tokens, Detail::DebugData),
            LineKind::Annotation => hide(&mut self.tokens, Detail::Annotation),
            _ => {}
        }
        let indent = self.indent(&bytes);
        let listing = &mut self.listing;
        let block = self.in_block.then(|| listing.blocks.len() as u32 - 1);
        if let Some(block) = block.filter(|_| kind != LineKind::Blank) {
            listing.blocks[block as usize].lines.end = listing.lines.len() as u32 + 1;
        }
        let first_token = listing.tokens.len() as u32;
        listing.tokens.append(&mut self.tokens);
        let tokens = first_token..listing.tokens.len() as u32;
        let bytes = bytes.start as u32..bytes.end as u32;
        listing.lines.push(Line { kind, block, id: None, indent, bytes, tokens });
    }

    /// A dump's slot indexes and their tab are no indentation; an assembler's tab is two columns.
    fn indent(&self, bytes: &Range<usize>) -> u8 {
        let mut line = &self.source[bytes.clone()];
        if self.listing.syntax == Syntax::Machine {
            let after_slot = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == 'B');
            line = after_slot.strip_prefix('\t').unwrap_or(line);
        }
        let spaces = line.bytes().take_while(u8::is_ascii_whitespace);
        let columns: usize = spaces.map(|byte| if byte == b'\t' { 2 } else { 1 }).sum();
        u8::try_from(columns).unwrap_or(u8::MAX)
    }

    pub fn finish(self) -> Listing {
        self.listing
    }
}

impl Symbol {
    pub(crate) fn new(name: &str, kind: TokenKind) -> Self {
        let is_numbered = match kind {
            TokenKind::Value => name.strip_prefix('%').is_some_and(is_number),
            TokenKind::Block => is_number(name.strip_prefix("bb.").unwrap_or(name)),
            _ => false,
        };
        Self { name: name.into(), kind, is_numbered }
    }
}
