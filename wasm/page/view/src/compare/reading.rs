//! A function reduced to what tells it from another, at four levels of detail.

use passlens_base::trace::Snapshot;
use passlens_syntax::listing::{Detail, LineKind, Listing, SymbolId, Syntax, Token, TokenKind};
use passlens_syntax::words::attributes::attribute_form;
use passlens_syntax::words::{ir, mir};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::hash::{self, mix};
use crate::pairing::{is_hidden_line, shape_of};

/// Each level tells apart all that the one before does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// The instructions and their operands, without flags, attributes or register classes.
    Code,
    /// What Compact shows, however a release spells it.
    Shown,
    /// Also kill flags, memory operands, frame objects, and the order of the numbers of registers.
    Whole,
    /// The very text.
    Exact,
}

impl Level {
    pub const ALL: [Self; 4] = [Self::Code, Self::Shown, Self::Whole, Self::Exact];

    /// The first level that tells two functions apart.
    pub fn between(left: &Snapshot, right: &Snapshot) -> Option<Self> {
        let listings = (left.text != right.text).then(|| [left, right].map(Listing::new))?;
        Self::ALL.into_iter().find(|&level| {
            let [left, right] =
                listings.each_ref().map(|it| Reading::of(it, level, &FxHashSet::default()).digest);
            left != right
        })
    }
}

/// The directives that put bytes among the instructions.
const DATA: &str = ".byte .short .hword .half .2byte .long .word .4byte .quad .xword .dword .8byte \
                    .zero .space .ascii .asciz";

#[derive(Default)]
pub struct Reading {
    pub digest: u64,
    /// Of each line that counts, without the names of its values and blocks.
    pub shapes: Vec<u64>,
    pub is_fragment: bool,
}

impl Reading {
    /// Lines with a shape among `respelled` all read alike, but for the values that they name.
    pub fn of(listing: &Listing, level: Level, respelled: &FxHashSet<u64>) -> Self {
        let mut reading = Self { is_fragment: listing.is_fragment, ..Self::default() };
        let mut numbers = if level == Level::Whole { ranks(listing) } else { FxHashMap::default() };
        let (targets, mut packet) = (branch_targets(listing), None);
        for line in listing.line_numbers() {
            if level == Level::Exact {
                reading.digest = mix(reading.digest, hash::of_text(listing.line_text(line)));
            } else if counts(listing, line, level, &targets) {
                let mut shape = listing.line(line).kind as u64;
                for word in words(listing, line, level) {
                    match word {
                        Word::Local(symbol, kind) => {
                            let next = numbers.len() as u64;
                            let number = *numbers.entry(symbol).or_insert(next);
                            (shape, reading.digest) =
                                (mix(shape, kind as u64), mix(reading.digest, number));
                        }
                        Word::Fixed(word) => shape = mix(shape, word),
                        Word::Unordered(word) => shape = shape.wrapping_add(mix(1, word)),
                    }
                }
                let shape = if respelled.contains(&shape) { 0 } else { shape };
                // The instructions of a packet run at once, and releases list them in other orders.
                if listing.syntax == Syntax::Assembly && level < Level::Whole {
                    match listing.line_text(line).trim_start().bytes().next() {
                        Some(b'{') if listing.tokens(line).len() == 1 => {
                            packet = Some(reading.shapes.len())
                        }
                        Some(b'}') if let Some(start) = packet.take() => {
                            reading.shapes[start..].sort_unstable()
                        }
                        _ => {}
                    }
                }
                reading.shapes.push(shape);
            }
        }
        reading.digest = mix(reading.digest, hash::of_all(reading.shapes.iter().copied()));
        reading
    }
}

enum Word {
    /// A name that means nothing outside the function.
    Local(SymbolId, TokenKind),
    Fixed(u64),
    /// Releases print attributes and live-ins in different orders.
    Unordered(u64),
}

/// Later passes visit registers and blocks in the order of their numbers, but no gap tells.
fn ranks(listing: &Listing) -> FxHashMap<SymbolId, u64> {
    let is_machine = listing.syntax == Syntax::Machine;
    let numbered = listing.symbols.iter().filter(|(_, symbol)| is_machine && symbol.is_numbered);
    let mut all: Vec<_> = numbered.map(|(id, it)| (it.name.len(), &it.name, id)).collect();
    all.sort_unstable_by(|a, b| (a.1.starts_with('%'), a).cmp(&(b.1.starts_with('%'), b)));
    all.into_iter().map(|(.., id)| id).zip(0..).collect()
}

/// In assembly, a block that is only fallen into has a comment for a label.
fn branch_targets(listing: &Listing) -> FxHashSet<SymbolId> {
    let lines = listing.line_numbers().filter(|_| listing.syntax == Syntax::Assembly);
    let lines = lines.filter(|&line| listing.line(line).kind != LineKind::Label);
    let tokens = lines.flat_map(|line| listing.tokens(line));
    tokens.filter(|token| token.kind == TokenKind::Block).filter_map(|token| token.symbol).collect()
}

fn counts(listing: &Listing, line: u32, level: Level, targets: &FxHashSet<SymbolId>) -> bool {
    let (facts, Some(first)) = (listing.line(line), listing.visible_tokens(line).next()) else {
        return false;
    };
    let word = listing.text_of(first);
    match (listing.syntax, facts.kind) {
        _ if is_hidden_line(listing, line) => false,
        (Syntax::Assembly, LineKind::Label) => first.symbol.is_some_and(|it| targets.contains(&it)),
        _ if level == Level::Whole => true,
        // MIR and dumps say the rest in different ways.
        (Syntax::Machine, _) if facts.block.is_none() => false,
        // Releases differ in which directives they print, and where.
        (Syntax::Assembly, LineKind::Other) => {
            matches!(word, "{" | "}") || DATA.split(' ').any(|it| it == word)
        }
        _ if level == Level::Shown => true,
        (_, LineKind::Successors | LineKind::LiveIns) => false,
        _ => first.kind != TokenKind::Comment && listing.opcode(line) != Some("CFI_INSTRUCTION"),
    }
}

fn words(listing: &Listing, line: u32, level: Level) -> Vec<Word> {
    let (syntax, kind) = (listing.syntax, listing.line(line).kind);
    let is_shown = |token: &&Token| match token.detail {
        Some(Detail::Annotation | Detail::DebugData) => false,
        detail => detail.is_none() || level == Level::Whole,
    };
    let length = if kind == LineKind::Label && level < Level::Whole { 1 } else { usize::MAX };
    let tokens: Vec<&Token> = listing.tokens(line).iter().filter(is_shown).take(length).collect();
    let texts: Vec<&str> = tokens.iter().map(|token| listing.text_of(token)).collect();
    // LLVM 22 took a size out of the one's arguments, and an alignment out of the other's.
    let has_retired_argument =
        texts.iter().any(|it| it.starts_with("@llvm.lifetime.") || it.starts_with("@llvm.masked."));
    let (mut words, mut at) = (vec![], 0);
    while let Some(&token) = tokens.get(at) {
        let (rest, mut length) = (&texts[at..], 1);
        let is_constant =
            |at: usize| tokens.get(at).is_some_and(|it| it.kind == TokenKind::Immediate);
        let fact = |word: u64| (level > Level::Code).then_some(Word::Unordered(word));
        let word = match (syntax, token.kind, rest[0]) {
            (_, TokenKind::Plain, ",") => None,
            // LLVM 19 put a name that starts with `$` in brackets.
            (Syntax::Assembly, _, "(")
                if let [_, name, ")", ..] = rest
                    && name.starts_with('$') =>
            {
                length = 3;
                Some(Word::Fixed(of_texts(&[name])))
            }
            (Syntax::Ir, TokenKind::Plain, "<") if let Some(lanes) = equal_lanes(rest) => {
                length = 3 * lanes + 1;
                Some(Word::Fixed(splat(rest[2], level)))
            }
            (Syntax::Ir, _, "splat") if let [_, "(", _, lane, ")", ..] = rest => {
                length = 5;
                Some(Word::Fixed(splat(lane, level)))
            }
            (Syntax::Ir, _, "i32" | "i64")
                if has_retired_argument && level < Level::Whole && is_constant(at + 1) =>
            {
                length = 2;
                None
            }
            (Syntax::Ir, TokenKind::Keyword, word) if attribute_form(word).is_some() => {
                length = attribute_length(rest);
                match &rest[..length] {
                    ["captures", "(", "none", ")"] => fact(of_texts(&["nocapture"])),
                    ["align", _] if has_retired_argument && level < Level::Whole => None,
                    attribute => fact(of_texts(attribute)),
                }
            }
            (Syntax::Ir, TokenKind::Keyword, word)
                if ir::FLAGS.contains(&word) && word != "volatile" =>
            {
                fact(hash::of_text(word))
            }
            (Syntax::Ir, TokenKind::Metadata, _) => fact(shape_of(listing, token)),
            (Syntax::Ir, _, "undef") if level == Level::Code => {
                Some(Word::Fixed(of_texts(&["poison"])))
            }
            (Syntax::Machine, _, "implicit" | "implicit-def") if level == Level::Code => {
                length = tokens[at..].iter().take_while(|it| it.operand == token.operand).count();
                None
            }
            (Syntax::Machine, _, "(")
                if level == Level::Code && rest.get(1) == Some(&"tied-def") =>
            {
                length = 4;
                None
            }
            (Syntax::Machine, _, word)
                if word.starts_with(':') || mir::is_inst_flag(word) || mir::is_reg_flag(word) =>
            {
                (level > Level::Code).then(|| Word::Fixed(hash::of_text(word)))
            }
            // What machine code says of the IR that it came from.
            (Syntax::Machine, TokenKind::Block | TokenKind::Global, _)
                if token.symbol.is_none() =>
            {
                None
            }
            _ if kind == LineKind::LiveIns => Some(Word::Unordered(shape_of(listing, token))),
            _ if let Some(symbol) = token.symbol.filter(|_| is_local(syntax, token, rest[0])) => {
                Some(Word::Local(symbol, token.kind))
            }
            (_, TokenKind::Metadata, _) => Some(Word::Fixed(shape_of(listing, token))),
            _ => Some(Word::Fixed(of_texts(&rest[..1]))),
        };
        words.extend(word);
        at += length;
    }
    words
}

/// The assembler's own labels, such as `.Ltmp7`, are counted through the whole file.
fn is_local(syntax: Syntax, token: &Token, text: &str) -> bool {
    let is_counted = text.starts_with(".L")
        && !text.starts_with(".L.")
        && text.ends_with(|last: char| last.is_ascii_digit());
    matches!(token.kind, TokenKind::Value | TokenKind::Block)
        || syntax == Syntax::Assembly && is_counted
}

fn of_texts(texts: &[&str]) -> u64 {
    hash::of_all(texts.iter().map(|text| hash::of_text(text)))
}

fn splat(lane: &str, level: Level) -> u64 {
    of_texts(&["splat", if lane == "undef" && level == Level::Code { "poison" } else { lane }])
}

/// The lanes of `<i32 1, i32 1>`, which LLVM 20 prints as `splat (i32 1)`.
fn equal_lanes(texts: &[&str]) -> Option<usize> {
    let (first, mut lanes) = (texts.get(1..3)?, texts[1..].chunks_exact(3));
    let last = lanes.position(|lane| lane[..2] != *first || lane[2] != ",")?;
    (texts[1 + 3 * last..].starts_with(&[first[0], first[1], ">"])).then_some(last + 1)
}

/// With its argument: `align 4`, `range(i32 0, 8)`.
fn attribute_length(texts: &[&str]) -> usize {
    let mut depth = 0;
    let closes = |text: &&str| {
        depth += i32::from(*text == "(") - i32::from(*text == ")");
        depth == 0
    };
    match texts {
        [_, "(", ..] => texts[1..].iter().position(closes).map_or(1, |last| last + 2),
        ["align", _, ..] => 2,
        _ => 1,
    }
}
