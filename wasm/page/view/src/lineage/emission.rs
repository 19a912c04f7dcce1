//! Infers the machine instruction that each line of assembly was printed from.

use passlens_syntax::listing::{Listing, TokenKind};

use crate::pairing::shared;
use crate::sides::{Matching, Sides};
use crate::{align, hash};

/// How far from its place a line is looked for when the order does not explain it.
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
        Self { line, opcode: opcode.to_ascii_lowercase(), operands, branches }
    }

    /// A mnemonic often ends in a condition or a size that the opcode spells otherwise.
    fn score(&self, assembly: &Self) -> u32 {
        let stem = &assembly.opcode[..assembly.opcode.floor_char_boundary(3)];
        shared(&self.operands, &assembly.operands) as u32
            + if stem.len() > 1 && self.opcode.contains(stem) { SAME_MNEMONIC } else { 0 }
            + if self.branches && assembly.branches { BOTH_BRANCH } else { 0 }
    }
}

pub fn infer(listings: Sides<&Listing>, blocks: &Matching) -> Vec<Sides<u32>> {
    let mut derivations = vec![];
    for (before, after) in blocks.pairs() {
        let prints = |&line: &u32| {
            listings
                .before
                .opcode(line)
                .is_some_and(|it| !SILENT.iter().any(|silent| it.starts_with(silent)))
        };
        let machine: Vec<_> = listings
            .before
            .instructions(before)
            .filter(prints)
            .map(|it| Clues::of(listings.before, it))
            .collect();
        let assembly: Vec<_> =
            listings.after.instructions(after).map(|it| Clues::of(listings.after, it)).collect();
        let lines = |(from, to): (u32, u32)| {
            Sides::new(machine[from as usize].line, assembly[to as usize].line)
        };
        derivations.extend(pair_block(&machine, &assembly).into_iter().map(lines));
    }
    derivations
}

/// A packet's instructions are printed in any order, and a pseudo may print several, so each line
/// takes a better source nearby over the one that the order gives it.
fn pair_block(machine: &[Clues], assembly: &[Clues]) -> Vec<(u32, u32)> {
    let score = |from: u32, to: u32| machine[from as usize].score(&assembly[to as usize]);
    let positions = Sides::new(machine.len(), assembly.len()).map(|it| (0..it as u32).collect());
    let mut in_order = align::most_alike(&positions, score).into_iter().peekable();
    let mut centre = 0;
    let source = |&to: &u32| {
        let ordered = in_order.next_if(|pair| pair.1 == to).map(|(from, _)| from);
        centre = ordered.unwrap_or(centre);
        let nearby = centre.saturating_sub(REACH)..(machine.len() as u32).min(centre + REACH);
        let rank = |&from: &u32| {
            (
                score(from, to) + if Some(from) == ordered { SAME_MNEMONIC } else { 0 },
                REACH - centre.abs_diff(from),
            )
        };
        nearby.max_by_key(rank).filter(|&from| score(from, to) > 0).map(|from| (from, to))
    };
    positions.after.iter().filter_map(source).collect()
}
