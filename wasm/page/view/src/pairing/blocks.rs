//! Pairs blocks: by name, by the instructions that they share, by content, then by their place.

use std::cmp::Reverse;

use passlens_syntax::listing::{Listing, Syntax};
use rustc_hash::FxHashMap;

use super::keys::Keys;
use super::likeness::shared;
use crate::align::{self, Stretch};
use crate::sides::{Matching, Sides};
use crate::{Side, hash};

/// Two blocks, and how many paired instructions they share.
type Vote = ((u32, u32), u32);

pub fn pair(listings: Sides<&Listing>, keys: &Sides<Vec<Keys>>, lines: &Matching) -> Matching {
    let mut blocks = Matching::new(listings.map(|listing| listing.blocks.len()));
    let all = listings.map(|listing| (0..listing.blocks.len() as u32).collect::<Vec<_>>());
    blocks.join_all(by_name(listings));
    let votes = count_votes(listings, lines);
    if has_same_graph(listings, &votes) {
        blocks.join_all(all.before.iter().map(|&block| (block, block)));
    }
    let has_entry = |listing: &Listing| !listing.is_fragment && !listing.blocks.is_empty();
    if has_entry(listings.before) && has_entry(listings.after) {
        blocks.join(0, 0);
    }
    blocks.join_all(votes.iter().map(|&(pair, _)| pair));

    let content = |side: Side, block| {
        let lines = listings[side].instructions(block);
        hash::of_all(lines.map(|line| keys[side][line as usize].shape))
    };
    let label = |side: Side, block| hash::of_text(listings[side].label(block));
    if listings.before.syntax == Syntax::Machine {
        let origin = |side: Side, block| {
            let ir_block = listings[side].block(block).ir_block.as_deref();
            hash::mix(label(side, block), hash::of_text(ir_block.unwrap_or("")))
        };
        let both = |side, block| hash::mix(origin(side, block), content(side, block));
        blocks.join_all(align::unique(&free(&blocks), both));
    }
    for gap in align::gaps(&all, &blocks) {
        blocks.join_all(align::in_order(&gap, content));
    }
    pair_neighbours(listings, &mut blocks);
    blocks
}

/// Blocks of different languages share nothing but their names and numbers.
pub fn pair_across_languages(listings: Sides<&Listing>) -> Matching {
    let mut blocks = Matching::new(listings.map(|listing| listing.blocks.len()));
    let from_ir = listings.before.syntax == Syntax::Ir || listings.after.syntax == Syntax::Ir;
    let key = |side: Side, block| {
        let block = listings[side].block(block);
        if from_ir {
            block.ir_block.as_deref().map(hash::of_text)
        } else {
            block.number.map(u64::from)
        }
    };
    let keyed =
        Sides::from_fn(|side| blocks.free(side).filter(|&it| key(side, it).is_some()).collect());
    blocks.join_all(align::by_occurrence(&keyed, |side, block| key(side, block).unwrap_or(0)));
    blocks
}

fn free(blocks: &Matching) -> Stretch {
    Sides::from_fn(|side| blocks.free(side).collect())
}

/// A number is no name in IR. In machine code it is, because the IR no longer changes.
fn by_name(listings: Sides<&Listing>) -> Vec<(u32, u32)> {
    let name = |side: Side, block| {
        let (listing, block) = (listings[side], listings[side].block(block));
        let is_number = listing.syntax == Syntax::Ir && listing.symbols[block.symbol].is_numbered;
        let unlabelled = (listing.syntax == Syntax::Ir).then_some("");
        block.ir_block.as_deref().or(unlabelled).filter(|_| !is_number)
    };
    let named = Sides::from_fn(|side| {
        (0..listings[side].blocks.len() as u32).filter(|&it| name(side, it).is_some()).collect()
    });
    align::unique(&named, |side, block| hash::of_text(name(side, block).unwrap_or("")))
}

/// The strongest come first.
fn count_votes(listings: Sides<&Listing>, lines: &Matching) -> Vec<Vote> {
    let mut votes: FxHashMap<(u32, u32), u32> = FxHashMap::default();
    for (before, after) in lines.pairs() {
        if let Some(pair) = listings.before.line(before).block.zip(listings.after.line(after).block)
        {
            *votes.entry(pair).or_default() += 1;
        }
    }
    let mut votes: Vec<_> = votes.into_iter().collect();
    votes.sort_unstable_by_key(|&(pair, count)| (Reverse(count), pair));
    votes
}

/// Most passes leave the graph alone, however many instructions they move. Blocks that have only
/// traded places, as the arms of a diamond can, show by keeping none of their instructions.
fn has_same_graph(listings: Sides<&Listing>, votes: &[Vote]) -> bool {
    let ends = listings.map(|listing| listing.edges.iter().map(|edge| (edge.from, edge.to)));
    let count = listings.before.blocks.len();
    if count != listings.after.blocks.len() || !ends.before.eq(ends.after) {
        return false;
    }
    let (mut keeps, mut loses, mut gains) =
        (vec![false; count], vec![false; count], vec![false; count]);
    for &((before, after), _) in votes {
        keeps[before as usize] |= before == after;
        loses[before as usize] = true;
        gains[after as usize] = true;
    }
    (0..count).all(|block| keeps[block] || !(loses[block] && gains[block]))
}

/// The free successors of paired blocks are paired, where most of their opcodes agree.
fn pair_neighbours(listings: Sides<&Listing>, blocks: &mut Matching) {
    let opcodes = Sides::from_fn(|side| {
        let of_block = |block| {
            let opcodes =
                listings[side].instructions(block).filter_map(|it| listings[side].opcode(it));
            let mut opcodes: Vec<_> = opcodes.map(hash::of_text).collect();
            opcodes.sort_unstable();
            (block, opcodes)
        };
        blocks.free(side).map(of_block).collect::<FxHashMap<_, _>>()
    });
    let likeness = |before, after| {
        let (before, after): (&Vec<_>, &Vec<_>) =
            (&opcodes.before[&before], &opcodes.after[&after]);
        let percent = (200 * shared(before, after) + 100) / (before.len() + after.len() + 1);
        if percent > 60 { percent as u32 } else { 0 }
    };
    let mut work: Vec<_> = blocks.pairs().collect();
    while let Some((before, after)) = work.pop() {
        let ends = Sides::new(before, after);
        let successors = Sides::from_fn(|side| {
            let targets = listings[side].edges_from(ends[side]).iter().map(|edge| edge.to);
            targets.filter(|&block| blocks.is_free(side, block)).collect()
        });
        let found = align::most_alike(&successors, likeness);
        work.extend(found.into_iter().filter(|&(before, after)| blocks.join(before, after)));
    }
}
