//! One function of the assembly that `llc` writes, for any target.

mod edges;
pub mod flow;
mod printed;

use crate::lexer::{is_number, split_number};
use crate::listing::brackets::number_operands;
use crate::listing::builder::Builder;
use crate::listing::{Detail, LineKind, Listing, Role, Syntax, Token, TokenKind};

const NAMED_REGISTERS: [&str; 10] =
    ["sp", "lr", "pc", "fp", "ip", "ra", "gp", "zero", "xzr", "wzr"];

pub fn read(text: &str) -> Listing {
    let mark = comment_mark(text);
    let mut builder = Builder::new(Syntax::Assembly, text);
    for line in Builder::lines_of(text) {
        builder.lex(line.clone(), Some(mark));
        let kind = read_line(&mut builder);
        builder.end_line(line, kind);
    }
    let mut listing = builder.finish();
    for symbol in listing.symbols.values_mut().filter(|it| it.kind == TokenKind::Block) {
        symbol.is_numbered = true;
    }
    listing.set_edges(edges::find(&listing));
    listing
}

/// Each target has its own. It is what stands before the entry block's `%bb.0:`.
fn comment_mark(text: &str) -> &str {
    let before_entry = text.lines().find_map(|line| line.split_once(" %bb."));
    let mark = before_entry.map_or("", |(mark, _)| mark.trim());
    ["//", "@", "#", ";", "!"].into_iter().find(|it| mark.starts_with(it)).unwrap_or("//")
}

/// The number in `.LBB0_12`, whichever prefix the object format gives to local labels.
fn block_number(label: &str) -> Option<u32> {
    let (function, block) = unprefixed(label).strip_prefix("BB")?.split_once('_')?;
    block.parse().ok().filter(|_| is_number(function))
}

fn is_jump_table(label: &str) -> bool {
    unprefixed(label).starts_with("JTI")
}

fn is_temporary(label: &str) -> bool {
    ["tmp", "func_begin"].iter().any(|it| unprefixed(label).starts_with(it))
}

fn unprefixed(label: &str) -> &str {
    label.trim_start_matches(['#', '.', 'L', '$', '_'])
}

fn read_line(builder: &mut Builder) -> LineKind {
    let Some(&first) = builder.tokens.first() else { return LineKind::Blank };
    if first.kind == TokenKind::Comment {
        return read_comment(builder);
    }
    split_differences(builder);
    classify(builder);
    let word = builder.word(0);
    let is_label = builder.word(1) == ":" && builder.tokens[2..].iter().all(|it| !it.is_visible());
    match word {
        _ if is_label => read_label(builder),
        ".loc" | ".file" | ".cv_loc" => LineKind::Debug,
        _ if word.starts_with(".cfi_") => LineKind::Debug,
        // MIPS defines one label by another.
        _ if builder.word(1) == "=" && is_temporary(word) => LineKind::Debug,
        // The end of NVPTX's list of parameters.
        ")" => LineKind::Other,
        _ if word.starts_with(['.', '{', '}']) && !word.starts_with(".inst") => {
            builder.tokens[0].kind = TokenKind::Keyword;
            LineKind::Other
        }
        _ => read_instruction(builder),
    }
}

/// A block that is only fallen into has a comment for a label: `@ %bb.3:`.
fn read_comment(builder: &mut Builder) -> LineKind {
    let comment = builder.word(0);
    let Some(at) = comment.find(" %bb.").filter(|&at| at <= 2).map(|at| at + 2) else {
        return if comment.contains("DEBUG_") { LineKind::Debug } else { LineKind::Annotation };
    };
    let (number, rest) = split_number(&comment[at + "bb.".len()..]);
    let name = &comment[at..comment.len() - rest.len()];
    let tail = rest.strip_prefix(':').unwrap_or(rest);
    let Token { end, .. } = builder.tokens[0];
    builder.tokens[0].end -= tail.len() as u32;
    if !tail.is_empty() {
        let start = end as usize - tail.trim_ascii_start().len();
        let note = Token::new(start, end as usize, TokenKind::Comment);
        builder.tokens.push(Token { detail: Some(Detail::Annotation), ..note });
    }
    builder.name_token(0, name, TokenKind::Block);
    start_block(builder, number.parse().ok())
}

fn read_label(builder: &mut Builder) -> LineKind {
    let label = builder.word(0);
    if let Some(number) = block_number(label) {
        return start_block(builder, Some(number));
    }
    if unprefixed(label).starts_with("func_end") {
        builder.leave_block();
    }
    if is_temporary(label) { LineKind::Debug } else { LineKind::Other }
}

fn start_block(builder: &mut Builder, number: Option<u32>) -> LineKind {
    let ir_block = builder.word(builder.tokens.len() - 1).split(' ').nth(1);
    let ir_block =
        ir_block.filter(|_| builder.tokens.len() > 1).and_then(|it| it.strip_prefix('%'));
    builder.tokens[0].role = Some(Role::Def);
    let Some(symbol) = builder.tokens[0].symbol else { return LineKind::Label };
    match &mut builder.listing.blocks[..] {
        // What runs before the entry's label, such as PowerPC's global entry point, is part of it.
        [entry] if entry.number == number => {
            (entry.symbol, entry.ir_block) = (symbol, ir_block.map(str::to_owned));
        }
        _ => builder.start_block(symbol, ir_block, number),
    }
    LineKind::Label
}

/// Hexagon writes `r0 = add(r1,r2)`, and NVPTX `@%p1 bra`. There the opcode is the first word that
/// is nothing else.
fn read_instruction(builder: &mut Builder) -> LineKind {
    if builder.listing.blocks.is_empty() {
        let entry = builder.symbol("bb.0", TokenKind::Block);
        builder.start_block(entry, None, Some(0));
    }
    let follows_operands =
        builder.word(0) == "@" || (1..builder.tokens.len()).any(|index| builder.word(index) == "=");
    let is_word = |token: &Token| token.kind == TokenKind::Keyword;
    let opcode = if follows_operands { builder.tokens.iter().position(is_word) } else { Some(0) };
    if let Some(opcode) = opcode {
        let token = &mut builder.tokens[opcode];
        (token.kind, token.symbol, token.role) = (TokenKind::Opcode, None, None);
        number_operands(builder.source, &mut builder.tokens[opcode + 1..]);
    }
    LineKind::Instruction
}

/// A dash is part of a word elsewhere, but a jump table's `.LBB0_3-.LJTI0_0` is two labels.
fn split_differences(builder: &mut Builder) {
    let mut index = 0;
    while let Some(&token) = builder.tokens.get(index) {
        let word = builder.word(index);
        if let Some((label, rest)) = word.split_once('-')
            && block_number(label).is_some()
        {
            let (dash, end) = (token.start as usize + label.len(), token.end as usize);
            builder.tokens[index].end = dash as u32;
            let kind = if rest.is_empty() { TokenKind::Plain } else { TokenKind::Global };
            builder.tokens.insert(index + 1, Token::new(dash, end, kind));
            return;
        }
        index += 1;
    }
}

fn classify(builder: &mut Builder) {
    for index in 0..builder.tokens.len() {
        let word = builder.word(index);
        let token = &mut builder.tokens[index];
        let kind = match token.kind {
            TokenKind::Comment => {
                token.detail = Some(Detail::Annotation);
                continue;
            }
            TokenKind::Keyword => kind_of(word),
            _ => continue,
        };
        token.kind = kind;
        if matches!(kind, TokenKind::Block | TokenKind::Register | TokenKind::Global) {
            token.role = Some(Role::Use);
            builder.name_token(index, word.trim_start_matches('#'), kind);
        }
    }
}

fn kind_of(word: &str) -> TokenKind {
    let is_immediate = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit() || c == '-');
    match word.as_bytes()[0] {
        _ if block_number(word).is_some() => TokenKind::Block,
        _ if is_jump_table(word) || word.starts_with(".L") => TokenKind::Global,
        b'#' | b'$' if is_immediate(&word[1..]) => TokenKind::Immediate,
        b'%' => TokenKind::Register,
        _ if is_register(word) => TokenKind::Register,
        _ => TokenKind::Keyword,
    }
}

/// `r12`, `xmm3`, `v0.4s`, `sp`.
fn is_register(word: &str) -> bool {
    let name = word.split('.').next().unwrap_or(word);
    let bank = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let is_bank = bank.len() == 1 || bank.len() == 3 && bank.ends_with("mm");
    is_bank && bank.len() < name.len() || NAMED_REGISTERS.contains(&name)
}
