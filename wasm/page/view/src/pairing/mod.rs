//! Decides which line and which block of one listing is which of another.
//!
//! The surest evidence is used first, and each step looks only at what is still free: ids; keys
//! that are unique in the function; blocks; order within a block; and at last mere likeness.

mod blocks;
mod keys;
mod likeness;
mod renaming;

use passlens_syntax::listing::{LineKind, Listing, Role, Syntax, TokenKind};

use keys::Keys;
pub use keys::{is_hidden_line, shape_of};
use likeness::Features;
pub use likeness::shared;
pub use renaming::Renaming;

use crate::Side;
use crate::align::{self, Stretch};
use crate::sides::{Matching, Sides};

type Key = fn(&Keys) -> u64;

pub struct Pairing {
    pub lines: Matching,
    pub blocks: Matching,
    /// Whether a register's number names it on both sides, as it does from pass to pass in machine
    /// code. IR is numbered afresh each time, and two compilers number differently.
    pub keeps_numbers: bool,
}

/// Whether equal instruction ids mean the same instruction, as they do within one trace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ids {
    Shared,
    Unrelated,
}

impl Pairing {
    pub fn new(listings: Sides<&Listing>, ids: Ids) -> Self {
        let lines = Matching::new(listings.map(|listing| listing.lines.len()));
        if listings.before.syntax != listings.after.syntax {
            let blocks = blocks::pair_across_languages(listings);
            return Self { lines, blocks, keeps_numbers: false };
        }
        let mut pairer =
            Pairer { listings, keys: listings.map(keys::of_lines), lines, keeps_numbers: false };
        if ids == Ids::Shared {
            pairer.pair_by_id();
        }
        pairer.pair_unique(|keys| keys.deep);
        if listings.before.syntax == Syntax::Machine && pairer.pairs_keep_numbers() {
            pairer.keeps_numbers = true;
            pairer.pair_unique(|keys| keys.exact);
        }
        let blocks = blocks::pair(listings, &pairer.keys, &pairer.lines);
        let stretches = pairer.stretches(&blocks);
        stretches.iter().for_each(|stretch| pairer.pair_equal(stretch));
        pairer.pair_unique(|keys| keys.shape);
        pairer.extend_runs();
        stretches.iter().for_each(|stretch| pairer.pair_alike(stretch));
        Self { lines: pairer.lines, blocks, keeps_numbers: pairer.keeps_numbers }
    }

    /// The lines of two paired blocks.
    pub fn lines_of(listings: Sides<&Listing>, blocks: Sides<u32>) -> Stretch {
        Sides::from_fn(|side| {
            let lines = listings[side].block(blocks[side]).lines.clone();
            lines.filter(|&line| has_content(listings[side], line)).collect()
        })
    }
}

/// Blank lines only count in plain text.
pub fn has_content(listing: &Listing, line: u32) -> bool {
    listing.line(line).kind != LineKind::Blank || listing.syntax == Syntax::Text
}

struct Pairer<'a> {
    listings: Sides<&'a Listing>,
    keys: Sides<Vec<Keys>>,
    lines: Matching,
    keeps_numbers: bool,
}

impl Pairer<'_> {
    /// Coalescing renames many registers, but a fresh numbering leaves hardly any line as it was.
    fn pairs_keep_numbers(&self) -> bool {
        let exact = self.key(|keys| keys.exact);
        let vote = |(before, after)| match exact(Side::Before, before) {
            _ if self.keys.before[before as usize].shape == exact(Side::Before, before) => 0,
            key if key == exact(Side::After, after) => 4,
            _ => -1,
        };
        let of_one_shape = align::unique(&self.free_lines(has_content), self.key(|it| it.shape));
        self.lines.pairs().chain(of_one_shape).map(vote).sum::<i64>() >= 0
    }

    fn key(&self, key: Key) -> impl Fn(Side, u32) -> u64 {
        move |side, line| key(&self.keys[side][line as usize])
    }

    fn free_lines(&self, wanted: impl Fn(&Listing, u32) -> bool) -> Stretch {
        Sides::from_fn(|side| {
            self.lines.free(side).filter(|&it| wanted(self.listings[side], it)).collect()
        })
    }

    fn pair_by_id(&mut self) {
        let id =
            |side: Side, line| self.listings[side].line(line).id.map_or(0, |id| id.as_u32().into());
        let with_id = self.free_lines(|listing, line| listing.line(line).id.is_some());
        self.lines.join_all(align::unique(&with_id, id));
    }

    /// Branches and returns look too much alike to be told apart without their blocks.
    fn pair_unique(&mut self, key: Key) {
        let candidates = self.free_lines(|listing, line| {
            let mut tokens = listing.tokens(line).iter();
            let defines = listing.symbols_of(line, Role::Def).next().is_some();
            let branches = tokens.clone().any(|token| token.kind == TokenKind::Block) && !defines;
            listing.line(line).kind == LineKind::Instruction
                && !branches
                && tokens.any(|token| token.symbol.is_some())
        });
        let pairs = align::unique(&candidates, self.key(key));
        self.lines.join_all(pairs);
    }

    /// The lines outside all blocks, and those of each pair of blocks, whose headers it pairs.
    fn stretches(&mut self, blocks: &Matching) -> Vec<Stretch> {
        let listings = self.listings;
        let outside =
            self.free_lines(|it, line| it.line(line).block.is_none() && has_content(it, line));
        let inside = blocks.pairs().map(|(a, b)| Pairing::lines_of(listings, Sides::new(a, b)));
        let stretches: Vec<_> = inside.chain([outside]).collect();
        for stretch in &stretches {
            for kind in [LineKind::Label, LineKind::Successors, LineKind::LiveIns] {
                let of_kind = Sides::from_fn(|side| {
                    stretch[side]
                        .iter()
                        .copied()
                        .filter(move |&it| listings[side].line(it).kind == kind)
                });
                self.lines.join_all(of_kind.before.zip(of_kind.after));
            }
        }
        stretches
    }

    fn pair_equal(&mut self, stretch: &Stretch) {
        let (deep, exact, shape): (Key, Key, Key) = (|it| it.deep, |it| it.exact, |it| it.shape);
        let strictest = if self.keeps_numbers { exact } else { deep };
        for key in [strictest, shape] {
            for gap in align::gaps(stretch, &self.lines) {
                let pairs = align::in_order(&gap, self.key(key));
                self.lines.join_all(pairs);
            }
        }
        if self.listings.before.syntax != Syntax::Text {
            let free = align::free_among(stretch.as_ref().map(Vec::as_slice), &self.lines);
            let moved = align::by_occurrence(&free, self.key(strictest));
            self.lines.join_all(moved);
        }
    }

    /// Equal lines next to a pair went where it did: this is how the tail of a split block is found.
    fn extend_runs(&mut self) {
        let pairs: Vec<_> = self.lines.pairs().collect();
        for (pair, step) in pairs.into_iter().flat_map(|pair| [(pair, 1), (pair, -1)]) {
            let mut at = Sides::new(pair.0, pair.1);
            loop {
                at = at.map(|line| line.wrapping_add_signed(step));
                let shapes = Sides::from_fn(|side| {
                    let kind = self.listings[side].lines.get(at[side] as usize)?.kind;
                    let is_code = matches!(
                        kind,
                        LineKind::Instruction | LineKind::Continuation | LineKind::Debug
                    );
                    is_code.then(|| self.keys[side][at[side] as usize].shape)
                });
                let are_equal = shapes.before.is_some() && shapes.before == shapes.after;
                if !are_equal || !self.lines.join(at.before, at.after) {
                    break;
                }
            }
        }
    }

    fn pair_alike(&mut self, stretch: &Stretch) {
        for gap in align::gaps(stretch, &self.lines) {
            let features = Sides::from_fn(|side| {
                gap[side]
                    .iter()
                    .map(|&line| Features::of(self.listings[side], line, self.keeps_numbers))
                    .collect::<Vec<_>>()
            });
            let positions = gap.as_ref().map(|lines| (0..lines.len() as u32).collect());
            let score =
                |a: u32, b: u32| features.before[a as usize].likeness(&features.after[b as usize]);
            let pairs = align::most_alike(&positions, score);
            self.lines.join_all(
                pairs.iter().map(|&(a, b)| (gap.before[a as usize], gap.after[b as usize])),
            );
        }
    }
}
