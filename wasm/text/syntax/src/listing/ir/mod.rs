//! LLVM IR of any release: a function, its blocks alone, or the fragment that a loop pass prints.

mod edges;
mod words;

use rustc_hash::FxHashSet;

use crate::lexer::{is_number, split_number};
use crate::listing::brackets::{nesting, number_operands};
use crate::listing::builder::Builder;
use crate::listing::{LineKind, Listing, Role, Symbol, SymbolId, Syntax, TokenKind};
use crate::words::ir::{CLAUSES, Tail};

struct Reader<'a> {
    builder: Builder<'a>,
    has_header: bool,
    /// The number of an entry block without a label: that of the arguments without a name.
    entry_number: Option<usize>,
    labels: FxHashSet<SymbolId>,
    /// A fragment prints an exit block again for each further edge to it.
    in_repeated_block: bool,
    /// The brackets that the lines so far of a `switch` have left open.
    open_brackets: i32,
}

pub fn read(text: &str) -> Listing {
    let mut reader = Reader {
        builder: Builder::new(Syntax::Ir, text),
        has_header: false,
        entry_number: None,
        labels: FxHashSet::default(),
        in_repeated_block: false,
        open_brackets: 0,
    };
    for line in Builder::lines_of(text) {
        reader.builder.lex(line.clone(), Some(";"));
        let kind = reader.read_line();
        reader.builder.end_line(line, kind);
    }
    reader.finish()
}

impl Reader<'_> {
    fn read_line(&mut self) -> LineKind {
        let first = self.builder.word(0);
        let old_label = first.strip_prefix("; <label>:").map(|rest| split_number(rest).0);
        if let Some(label) = old_label.or((self.builder.word(1) == ":").then_some(first)) {
            return self.read_label(label.len(), old_label.is_some());
        }
        match first {
            "" => LineKind::Blank,
            "define" => self.read_header(),
            "}" => {
                self.builder.leave_block();
                LineKind::Other
            }
            _ if first.starts_with("; Function Attrs:") => LineKind::Other,
            _ if first.starts_with(';') => {
                if matches!(first, "; Loop:" | "; Exit blocks") {
                    self.builder.listing.is_fragment = true;
                    self.builder.leave_block();
                }
                LineKind::Annotation
            }
            _ if self.in_repeated_block => LineKind::Annotation,
            _ => self.read_instruction(),
        }
    }

    fn read_header(&mut self) -> LineKind {
        let builder = &mut self.builder;
        words::classify(builder, None);
        let mut numbered = 0;
        for index in 0..builder.tokens.len() {
            let ends_an_argument = matches!(builder.word(index + 1), "," | ")");
            let follows_a_type = index > 0 && !matches!(builder.word(index - 1), "(" | ",");
            if builder.tokens[index].kind == TokenKind::Value && ends_an_argument && follows_a_type
            {
                builder.tokens[index].role = Some(Role::Def);
                numbered += usize::from(is_number(&builder.word(index)[1..]));
            }
        }
        self.has_header = true;
        self.entry_number = Some(numbered);
        LineKind::Other
    }

    /// Until LLVM 9 a numbered block's label was a comment: `; <label>:3:  ; preds = %0`.
    fn read_label(&mut self, length: usize, is_comment: bool) -> LineKind {
        let builder = &mut self.builder;
        if is_comment {
            let mut rest = builder.tokens[0];
            let end = builder.word(0).find("  ").unwrap_or(builder.word(0).len());
            let padding = builder.word(0)[end..].bytes().take_while(|&byte| byte == b' ').count();
            builder.tokens[0].end = rest.start + end as u32;
            rest.start += (end + padding) as u32;
            builder.tokens.extend(Some(rest).filter(|rest| rest.start < rest.end));
        }
        let start = if is_comment { "; <label>:".len() } else { 0 };
        let name = &builder.word(0)[start..start + length];
        let symbol = builder.symbol(name, TokenKind::Block);
        self.open_brackets = 0;
        self.in_repeated_block = !self.labels.insert(symbol);
        if self.in_repeated_block {
            builder.leave_block();
            return LineKind::Annotation;
        }
        builder.name_token(0, name, TokenKind::Block);
        builder.tokens[0].role = Some(Role::Def);
        words::hide_comment(builder);
        builder.start_block(symbol, Some(name), None);
        LineKind::Label
    }

    fn read_instruction(&mut self) -> LineKind {
        if !self.builder.is_in_block() {
            self.start_unlabelled_entry();
        }
        let builder = &mut self.builder;
        let clause = CLAUSES.contains(&builder.word(0));
        let continues = clause || self.open_brackets > 0;
        let has_result = builder.word(1) == "=";
        let mut opcode = if has_result { 2 } else { 0 };
        opcode += usize::from(Tail::parse(builder.word(opcode)).is_some());
        let opcode = Some(opcode).filter(|&it| !continues && it < builder.tokens.len());
        words::classify(builder, opcode);
        let Some(opcode) = opcode else {
            self.count_brackets();
            return LineKind::Continuation;
        };
        if has_result {
            builder.tokens[0].role = Some(Role::Def);
        }
        number_operands(builder.source, &mut builder.tokens[opcode + 1..]);
        let calls_debug_intrinsic = builder.word(opcode + 2).starts_with("@llvm.dbg.");
        if calls_debug_intrinsic || builder.word(opcode).starts_with("#dbg_") {
            return LineKind::Debug;
        }
        if builder.word(opcode) == "switch" {
            self.count_brackets();
        }
        LineKind::Instruction
    }

    fn count_brackets(&mut self) {
        let words = (0..self.builder.tokens.len()).map(|index| self.builder.word(index));
        self.open_brackets = (self.open_brackets + words.map(nesting).sum::<i32>()).max(0);
    }

    /// The block gets its name in `finish`, when the phis that mention it have been read.
    fn start_unlabelled_entry(&mut self) {
        let symbol = self.builder.listing.symbols.push(Symbol::new("entry", TokenKind::Block));
        self.builder.start_block(symbol, None, None);
    }

    fn finish(mut self) -> Listing {
        let name = self.entry_number.map(|number| number.to_string());
        let mentioned = name.as_ref().and_then(|name| self.builder.known_block(name));
        let mentioned = mentioned.filter(|symbol| !self.labels.contains(symbol));
        let listing = &mut self.builder.listing;
        if let Some(entry) = listing.blocks.first_mut().filter(|block| block.ir_block.is_none())
            && let Some(name) = name
        {
            listing.symbols[entry.symbol] = Symbol::new(&name, TokenKind::Block);
            entry.symbol = mentioned.unwrap_or(entry.symbol);
            entry.ir_block = Some(name);
        }
        let mut listing = self.builder.finish();
        words::mark_named_types(&mut listing, self.has_header);
        listing.set_edges(edges::find(&listing));
        // A loop without a preheader starts at its header, and nothing branches to an entry.
        listing.is_fragment |= !self.has_header && listing.edges.iter().any(|edge| edge.to == 0);
        listing
    }
}
