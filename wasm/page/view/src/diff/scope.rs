//! A loop pass prints only its loop. Set against a whole function, that has not lost the rest.

use passlens_syntax::listing::Listing;

use crate::sides::{Matching, Sides};

/// For each block, whether the other side would show it if it had it. A fragment shows the
/// successors of all its blocks but the exits, which are those without edges there.
pub fn of_blocks(listings: Sides<&Listing>, blocks: &Matching) -> Sides<Vec<bool>> {
    Sides::from_fn(|side| {
        let (own, other) = (listings[side], listings[side.other()]);
        let all = 0..own.blocks.len() as u32;
        if own.is_fragment || !other.is_fragment {
            return vec![true; all.len()];
        }
        let mut in_scope: Vec<_> = all.clone().map(|block| !blocks.is_free(side, block)).collect();
        let leads_on = |&block: &u32| {
            blocks.partner(side, block).is_some_and(|partner| !other.edges_from(partner).is_empty())
        };
        let mut work: Vec<_> = all.filter(leads_on).collect();
        while let Some(block) = work.pop() {
            for edge in own.edges_from(block) {
                if !std::mem::replace(&mut in_scope[edge.to as usize], true) {
                    work.push(edge.to);
                }
            }
        }
        in_scope
    })
}
