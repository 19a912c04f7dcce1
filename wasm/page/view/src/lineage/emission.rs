//! Infers the machine instruction that each line of assembly was printed from.

use passlens_syntax::listing::{LineKind, Listing, TokenKind};

use crate::pairing::shared;
use crate::sides::Sides;
use crate::{align, hash};

/// How far from its place a line is looked for in a block of packets.
const REACH: u32 = 8;
const SAME_MNEMONIC: u32 = 3;
const BOTH_BRANCH: u32 = 4;

/// These print no instruction.
const SILENT: [&str; 9] = [
    "BUNDLE",
    "CFI_INSTRUCTION",
    "CONSTPOOL_ENTRY",
    "EH_LABEL",
    "ENDLOOP",
    "IMPLICIT_DEF",
    "JUMPTABLE_",
    "KILL",
    "MEMBARRIER",
];

struct Clues {
    line: u32,
    /// In lower case, and without a size or type after a dot.
    opcode: String,
    /// Its registers and constants, sorted; and its first register once more.
    operands: Vec<u64>,
    /// The numbers of its registers, sorted. PowerPC's assembly has nothing more of them.
    register_numbers: Vec<u64>,
    branches: bool,
}

impl Clues {
    fn of(listing: &Listing, line: u32) -> Self {
        let opcode = listing.opcode(line).and_then(|it| it.split('.').next()).unwrap_or("");
        let tokens = listing.visible_tokens(line);
        let is_operand = |kind| {
            matches!(
                kind,
                TokenKind::Register | TokenKind::Immediate | TokenKind::Global | TokenKind::Keyword
            )
        };
        let words = tokens
            .clone()
            .filter(|token| is_operand(token.kind))
            .map(|token| listing.text_of(token));
        let mut operands: Vec<_> =
            words.map(|it| hash::of_text(it.trim_start_matches(['$', '%', '#', '@']))).collect();
        let first = tokens.clone().find(|token| token.kind == TokenKind::Register);
        operands.extend(
            first.map(|it| !hash::of_text(listing.text_of(it).trim_start_matches(['$', '%']))),
        );
        operands.sort_unstable();
        let branches = tokens.clone().any(|token| token.kind == TokenKind::Block);
        let registers = tokens.filter(|token| token.kind == TokenKind::Register);
        let number = |token| listing.text_of(token).trim_start_matches(|c: char| !c.is_numeric());
        let mut register_numbers: Vec<_> = registers.map(|it| hash::of_text(number(it))).collect();
        register_numbers.sort_unstable();
        Self { line, opcode: opcode.to_ascii_lowercase(), operands, register_numbers, branches }
    }

    /// A mnemonic often ends in a condition or a size that the opcode spells otherwise.
    fn score(&self, assembly: &Self) -> u32 {
        let stem = &assembly.opcode[..assembly.opcode.floor_char_boundary(3)];
        let numbers =
            if assembly.register_numbers.is_empty() { &self.register_numbers[..] } else { &[] };
        (shared(&self.operands, &assembly.operands) + shared(numbers, &assembly.operands)) as u32
            + if stem.len() > 1 && self.opcode.contains(stem) { SAME_MNEMONIC } else { 0 }
            + if self.branches && assembly.branches { BOTH_BRANCH } else { 0 }
    }
}

pub fn infer(listings: Sides<&Listing>) -> Vec<Sides<u32>> {
    let Sides { before: machine, after: assembly } = listings;
    let Some(homes) = assembly.homes_of_blocks(machine) else { return vec![] };
    let prints = |&line: &u32| {
        machine.opcode(line).is_some_and(|it| !SILENT.iter().any(|silent| it.starts_with(silent)))
    };
    let homes: Vec<(u32, u32)> = (0..).zip(homes).collect();
    let mut derivations = vec![];
    for blocks in homes.chunk_by(|a, b| a.1 == b.1) {
        let sources = blocks.iter().flat_map(|&(block, _)| machine.instructions(block));
        let sources: Vec<_> = sources.filter(prints).map(|it| Clues::of(machine, it)).collect();
        let own = assembly.block(blocks[0].1).lines.clone();
        // What stands before the entry's label is the printer's own.
        let label = own.clone().find(|&it| assembly.line(it).kind == LineKind::Label);
        let printed =
            assembly.instructions(blocks[0].1).filter(|&it| label.is_none_or(|label| it > label));
        let printed: Vec<_> = printed.map(|it| Clues::of(assembly, it)).collect();
        let lines = |(from, to): (u32, u32)| {
            Sides::new(sources[from as usize].line, printed[to as usize].line)
        };
        let has_packets = own.clone().any(|it| is_packet(assembly, it));
        derivations.extend(pair_block(&sources, &printed, has_packets).into_iter().map(lines));
    }
    derivations
}

/// For each line of assembly, the line of machine code that it was printed from.
pub fn printed_lines(listings: Sides<&Listing>) -> Vec<Option<u32>> {
    let mut origins = vec![None; listings.after.lines.len()];
    infer(listings).into_iter().for_each(|it| origins[it.after as usize] = Some(it.before));
    origins
}

fn is_packet(assembly: &Listing, line: u32) -> bool {
    assembly.line_text(line).trim() == "{"
}

/// Instructions are printed in order, but for those of a packet, and a pseudo may print several.
/// Such a line takes the best source nearby.
fn pair_block(machine: &[Clues], assembly: &[Clues], has_packets: bool) -> Vec<(u32, u32)> {
    let score = |from: u32, to: u32| machine[from as usize].score(&assembly[to as usize]);
    let positions = Sides::new(machine.len(), assembly.len()).map(|it| (0..it as u32).collect());
    let is_one_to_one = machine.len() == assembly.len() && !has_packets;
    let anchors = if is_one_to_one { vec![] } else { align::most_alike(&positions, score) };
    let mut in_order = with_even_gaps(anchors, (machine.len() as u32, assembly.len() as u32))
        .into_iter()
        .peekable();
    let mut centre = 0;
    let source = |&to: &u32| {
        let ordered = in_order.next_if(|pair| pair.1 == to).map(|(from, _)| from);
        centre = ordered.unwrap_or(centre);
        if ordered.is_some() && !has_packets {
            return Some((centre, to));
        }
        let (back, on) = if has_packets { (REACH, REACH) } else { (0, 2) };
        let nearby = centre.saturating_sub(back)..(machine.len() as u32).min(centre + on);
        let rank = |&from: &u32| {
            (score(from, to) + u32::from(Some(from) == ordered), REACH - centre.abs_diff(from))
        };
        nearby.max_by_key(rank).filter(|&from| score(from, to) > 0).map(|from| (from, to))
    };
    positions.after.iter().filter_map(source).collect()
}

/// Where as many instructions as lines lie between two pairs, they are pairs too. An alias such as
/// `mr` for `OR` shares nothing with its opcode.
fn with_even_gaps(anchors: Vec<(u32, u32)>, end: (u32, u32)) -> Vec<(u32, u32)> {
    let (mut pairs, mut next) = (vec![], (0, 0));
    for (from, to) in anchors.into_iter().chain([end]) {
        if from - next.0 == to - next.1 {
            pairs.extend((next.0..from).zip(next.1..to));
        }
        pairs.extend(((from, to) != end).then_some((from, to)));
        next = (from + 1, to + 1);
    }
    pairs
}
