//! Finds which numbered values and blocks have only been given another number.

use std::cmp::Reverse;

use passlens_syntax::listing::{Listing, Role, SymbolId, Token, TokenKind};
use rustc_hash::FxHashMap;

use super::Pairing;
use super::keys::is_numbered_metadata;
use crate::sides::{Matching, Sides};
use crate::{Side, hash};

pub struct Renaming(Matching);

/// How often paired lines have one value in the place of another.
#[derive(Clone, Copy, Default)]
struct Evidence {
    definitions: u32,
    uses: u32,
}

impl Renaming {
    pub fn new(listings: Sides<&Listing>, pairing: &Pairing) -> Self {
        let mut symbols = Matching::new(listings.map(|listing| listing.symbols.len()));
        for (before, after) in pairing.blocks.pairs() {
            let pair = Sides::new(
                listings.before.block(before).symbol,
                listings.after.block(after).symbol,
            );
            if Side::BOTH.into_iter().all(|side| listings[side].symbols[pair[side]].is_numbered) {
                symbols.join(pair.before.as_u32(), pair.after.as_u32());
            }
        }
        symbols.join_all(renumbered_values(listings, pairing));
        if listings.before.is_fragment && listings.after.is_fragment {
            symbols.join_all(renumbered_outer_blocks(listings, &pairing.lines));
        }
        Self(symbols)
    }

    pub fn counterpart(&self, side: Side, symbol: SymbolId) -> Option<SymbolId> {
        self.0.partner(side, symbol.as_u32()).map(SymbolId::from_u32)
    }

    /// Equal for tokens of the two sides that mean the same.
    pub fn meaning(&self, side: Side, listing: &Listing, token: &Token) -> u64 {
        let pair = token.symbol.and_then(|own| Some((own, self.counterpart(side, own)?)));
        match pair {
            Some((own, other)) => {
                u64::from(if side == Side::Before { own } else { other }.as_u32())
            }
            None if is_numbered_metadata(listing, token) => u64::MAX,
            None => hash::of_text(listing.text_of(token)),
        }
    }
}

/// The best candidates come first. A value is its definition, except where passes keep numbers:
/// there a number that still stands where it stood keeps its meaning.
fn renumbered_values(listings: Sides<&Listing>, pairing: &Pairing) -> Vec<(u32, u32)> {
    let definitions = listings.map(count_definitions);
    let rank = |((before, after), evidence): ((SymbolId, SymbolId), Evidence)| {
        let same_name = listings.before.symbols[before].name == listings.after.symbols[after].name;
        let keeps_name = pairing.keeps_numbers && same_name;
        let pair = (before.as_u32(), after.as_u32());
        let counts = (definitions.before[pair.0 as usize], definitions.after[pair.1 as usize]);
        let is_defined_alike = evidence.definitions == counts.0 && evidence.definitions == counts.1;
        let is_defined_unseen = counts.0 == 0 || counts.1 == 0;
        (keeps_name || is_defined_alike || is_defined_unseen)
            .then_some((Reverse((keeps_name, evidence.definitions, evidence.uses)), pair))
    };
    let mut candidates: Vec<_> =
        gather_evidence(listings, &pairing.lines).into_iter().filter_map(rank).collect();
    candidates.sort_unstable();
    candidates.into_iter().map(|(_, pair)| pair).collect()
}

/// A loop's dump names blocks that it does not show. Those in the same place are the same.
fn renumbered_outer_blocks(listings: Sides<&Listing>, lines: &Matching) -> Vec<(u32, u32)> {
    let definitions = listings.map(count_definitions);
    let outer = |side: Side, line| {
        let (listing, definitions) = (listings[side], &definitions[side]);
        let blocks = listing.tokens(line).iter().filter(|token| token.kind == TokenKind::Block);
        let numbered =
            blocks.filter_map(|it| it.symbol).filter(|&it| listing.symbols[it].is_numbered);
        numbered.map(SymbolId::as_u32).filter(|&it| definitions[it as usize] == 0)
    };
    let of_line = |(before, after)| outer(Side::Before, before).zip(outer(Side::After, after));
    lines.pairs().flat_map(of_line).collect()
}

fn gather_evidence(
    listings: Sides<&Listing>,
    lines: &Matching,
) -> FxHashMap<(SymbolId, SymbolId), Evidence> {
    let mut evidence: FxHashMap<_, Evidence> = FxHashMap::default();
    for (before, after) in lines.pairs() {
        for role in [Role::Def, Role::Use] {
            let pairs = listings
                .before
                .symbols_of(before, role)
                .zip(listings.after.symbols_of(after, role));
            for (before, after) in pairs {
                let symbols = [&listings.before.symbols[before], &listings.after.symbols[after]];
                if symbols
                    .iter()
                    .all(|symbol| symbol.is_numbered && symbol.kind == TokenKind::Value)
                {
                    let found = evidence.entry((before, after)).or_default();
                    *if role == Role::Def { &mut found.definitions } else { &mut found.uses } += 1;
                }
            }
        }
    }
    evidence
}

fn count_definitions(listing: &Listing) -> Vec<u32> {
    let mut counts = vec![0; listing.symbols.len()];
    for symbol in listing.line_numbers().flat_map(|line| listing.symbols_of(line, Role::Def)) {
        counts[symbol.as_u32() as usize] += 1;
    }
    counts
}
