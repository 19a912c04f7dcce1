//! What LLVM did with each loop, read from the dump after its pass.
//!
//! The two sides are tied by the names of their blocks, so a function without names gives nothing.

use passlens_analysis::LoopId;
use passlens_ir::BlockId;
use passlens_syntax::listing::Listing;
use rustc_hash::FxHashMap;

use super::subject::Subject;

/// The loops that the vectoriser turned into vector loops, each with whether its tail is masked.
pub fn vectorised(subject: &Subject, after: &Listing) -> FxHashMap<LoopId, bool> {
    let (old, loops) = (named_blocks(subject), subject.loops);
    let forward = after.edges.iter().filter(|edge| edge.from != edge.to);
    // The first edge wins, which for a header is the one from outside.
    let predecessors: FxHashMap<u32, u32> = forward.rev().map(|it| (it.to, it.from)).collect();
    let scalar_loop = |body: u32| {
        let ahead = std::iter::successors(Some(body), |block| predecessors.get(block).copied());
        let mut names = ahead.take(after.blocks.len()).map(|block| after.label(block));
        names.find_map(|name| match old.get(name) {
            Some(&preheader) => {
                let mut next = subject.function.successors(preheader).into_iter();
                Some(next.find_map(|block| loops.headed_by(block)))
            }
            // The vectoriser gave the loop a preheader first, and named it after the header.
            None => name.rsplit_once(".preheader").map(|(it, _)| loops.headed_by(*old.get(it)?)),
        })?
    };
    let is_new_body = |&block: &u32| {
        after.label(block).starts_with("vector.body") && !old.contains_key(after.label(block))
    };
    let bodies = (0..after.blocks.len() as u32).filter(is_new_body);
    let found = bodies.filter_map(|body| {
        // A loop that is only interleaved has no vectors.
        lines(after, body).find(|line| line.contains(" <") && line.contains(" x "))?;
        Some((scalar_loop(body)?, lines(after, body).any(masks_the_tail)))
    });
    found.collect()
}

/// With `-tail-predication=disabled`, the mask is a comparison of a vector of indices.
fn masks_the_tail(line: &str) -> bool {
    line.contains("@llvm.get.active.lane.mask")
        || line.contains("icmp ule <") && line.contains("%vec.i")
}

/// For each loop, whether `hardware-loops` gave it a counter.
pub fn with_counter(subject: &Subject, after: &Listing) -> FxHashMap<LoopId, bool> {
    let (old, loops) = (named_blocks(subject), subject.loops);
    let mut found = FxHashMap::default();
    for block in 0..after.blocks.len() as u32 {
        if let Some(id) = old.get(after.label(block)).and_then(|&it| loops.innermost(it)) {
            let counts = lines(after, block).any(|line| line.contains("@llvm.loop.decrement"));
            *found.entry(id).or_default() |= counts;
        }
    }
    found
}

fn named_blocks<'a>(subject: &Subject<'a>) -> FxHashMap<&'a str, BlockId> {
    let blocks = subject.function.blocks.iter();
    blocks.filter_map(|(id, block)| Some((block.name.as_deref()?, id))).collect()
}

fn lines(listing: &Listing, block: u32) -> impl Iterator<Item = &str> {
    listing.instructions(block).map(|line| listing.line_text(line))
}
