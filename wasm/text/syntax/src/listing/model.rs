use std::ops::Range;

use cranelift_entity::PrimaryMap;
use passlens_base::trace::{InstId, Language, Snapshot};

use crate::listing::builder::Builder;
use crate::listing::{Role, SymbolId, Token, TokenKind, assembly, ir, machine};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Ir,
    /// MIR, or a machine dump.
    Machine,
    Assembly,
    /// Any text, read as lines of words.
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LineKind {
    Blank,
    Label,
    Successors,
    LiveIns,
    Instruction,
    /// More of the instruction above: the cases of a `switch`, the targets of an `invoke`.
    Continuation,
    /// It only describes the source, as `DBG_VALUE` and `.loc` do.
    Debug,
    /// It repeats what other lines say, as a list of predecessors does.
    Annotation,
    /// A function's header, a brace, a directive.
    Other,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub kind: LineKind,
    /// An index into the listing's blocks.
    pub block: Option<u32>,
    pub id: Option<InstId>,
    /// The columns before the first token that Compact shows.
    pub indent: u8,
    pub(crate) bytes: Range<u32>,
    pub(crate) tokens: Range<u32>,
}

#[derive(Clone, Debug)]
pub struct Block {
    /// Its name is the short label: `bb.2`, `for.body`.
    pub symbol: SymbolId,
    /// The IR block that this is, or that it was made from: `for.body`, `7`.
    pub ir_block: Option<String>,
    /// The number of a machine block, which assembly keeps too.
    pub number: Option<u32>,
    pub lines: Range<u32>,
}

/// No two edges have the same ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Edge {
    pub from: u32,
    pub to: u32,
    /// When the edge is taken: `true`, `ne`, `1, 2`, `default`, `unwind`.
    pub condition: Option<String>,
    pub probability: Option<f32>,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: Box<str>,
    pub kind: TokenKind,
    /// Whether its name is only a number that a printer gave it.
    pub is_numbered: bool,
}

#[derive(Clone, Debug)]
pub struct Listing {
    pub syntax: Syntax,
    /// Whether this is a loop with its neighbours, and not a whole function.
    pub is_fragment: bool,
    pub lines: Vec<Line>,
    /// The entry is first.
    pub blocks: Vec<Block>,
    /// Ordered by `from`.
    pub edges: Vec<Edge>,
    pub symbols: PrimaryMap<SymbolId, Symbol>,
    pub(crate) text: String,
    pub(crate) tokens: Vec<Token>,
}

impl Listing {
    pub fn new(snapshot: &Snapshot) -> Self {
        let mut listing = Self::read(snapshot.language, &snapshot.text);
        for (line, &id) in listing.lines.iter_mut().zip(&snapshot.instructions) {
            line.id = id;
        }
        listing
    }

    pub fn read(language: Language, text: &str) -> Self {
        match language {
            Language::Ir => ir::read(text),
            Language::Mir => machine::read(text, false),
            Language::MachineDump => machine::read(text, true),
            Language::Assembly => assembly::read(text),
        }
    }

    /// A listing with neither blocks nor symbols.
    pub fn plain(text: &str) -> Self {
        let mut builder = Builder::new(Syntax::Text, text);
        for line in Builder::lines_of(text) {
            builder.lex(line.clone(), None);
            builder.end_line(line, LineKind::Other);
        }
        builder.finish()
    }

    pub fn line(&self, line: u32) -> &Line {
        &self.lines[line as usize]
    }

    pub fn line_numbers(&self) -> Range<u32> {
        0..self.lines.len() as u32
    }

    /// The offset of a line in the text that tokens point into.
    pub fn line_start(&self, line: u32) -> u32 {
        self.line(line).bytes.start
    }

    pub fn line_text(&self, line: u32) -> &str {
        self.slice(self.line(line).bytes.clone())
    }

    pub fn slice(&self, bytes: Range<u32>) -> &str {
        &self.text[bytes.start as usize..bytes.end as usize]
    }

    pub fn tokens(&self, line: u32) -> &[Token] {
        let tokens = &self.line(line).tokens;
        &self.tokens[tokens.start as usize..tokens.end as usize]
    }

    /// The tokens of a line that Compact shows.
    pub fn visible_tokens(&self, line: u32) -> impl Iterator<Item = &Token> + Clone {
        self.tokens(line).iter().filter(|token| token.is_visible())
    }

    pub fn text_of(&self, token: &Token) -> &str {
        token.text(&self.text)
    }

    pub fn opcode(&self, line: u32) -> Option<&str> {
        let token = self.tokens(line).iter().find(|token| token.kind == TokenKind::Opcode)?;
        Some(self.text_of(token))
    }

    /// The symbols that a line mentions in a role, in order.
    pub fn symbols_of(&self, line: u32, role: Role) -> impl Iterator<Item = SymbolId> {
        let tokens = self.tokens(line).iter().filter(move |token| token.role == Some(role));
        tokens.filter_map(|token| token.symbol)
    }

    pub fn symbol_named(&self, name: &str) -> Option<SymbolId> {
        self.symbols.iter().find(|(_, symbol)| &*symbol.name == name).map(|(id, _)| id)
    }

    pub fn block(&self, block: u32) -> &Block {
        &self.blocks[block as usize]
    }

    /// A block's short label: `bb.2`, `for.body`.
    pub fn label(&self, block: u32) -> &str {
        &self.symbols[self.block(block).symbol].name
    }

    pub fn edges_from(&self, block: u32) -> &[Edge] {
        let start = self.edges.partition_point(|edge| edge.from < block);
        let end = self.edges.partition_point(|edge| edge.from <= block);
        &self.edges[start..end]
    }

    /// The lines of a block that start an instruction, debug instructions aside.
    pub fn instructions(&self, block: u32) -> impl DoubleEndedIterator<Item = u32> {
        let lines = self.block(block).lines.clone();
        lines.filter(|&line| self.line(line).kind == LineKind::Instruction)
    }

    /// For each symbol, the block that it labels.
    pub fn blocks_by_symbol(&self) -> impl Fn(SymbolId) -> Option<u32> + use<> {
        let mut blocks = vec![None; self.symbols.len()];
        for (index, block) in self.blocks.iter().enumerate().rev() {
            blocks[block.symbol.as_u32() as usize] = Some(index as u32);
        }
        move |symbol| blocks[symbol.as_u32() as usize]
    }

    /// Takes edges in the order of their sources, and merges those with the same ends.
    pub(crate) fn set_edges(&mut self, edges: impl IntoIterator<Item = Edge>) {
        let mut last_into: Vec<Option<usize>> = vec![None; self.blocks.len()];
        for edge in edges {
            let last = &mut last_into[edge.to as usize];
            match last.map(|it| &mut self.edges[it]).filter(|known| known.from == edge.from) {
                Some(known) => known.absorb(edge),
                None => {
                    *last = Some(self.edges.len());
                    self.edges.push(edge);
                }
            }
        }
    }
}

impl Edge {
    pub(crate) fn new(from: u32, to: u32, condition: Option<String>) -> Self {
        Self { from, to, condition, probability: None }
    }

    fn absorb(&mut self, other: Self) {
        match (&mut self.condition, other.condition) {
            (Some(known), Some(more)) if *known != more => known.extend([", ", &more]),
            (Some(_), Some(_)) => {}
            (condition, _) => *condition = None,
        }
        self.probability = self.probability.zip(other.probability).map(|(a, b)| a + b);
    }
}
