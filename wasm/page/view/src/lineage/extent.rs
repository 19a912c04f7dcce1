//! A function's loops often look alike, so a line of one loop's dump needs more than a likeness to
//! be found in a dump of another extent.

use passlens_syntax::listing::{Listing, Role};
use rustc_hash::FxHashSet;

use crate::Side;
use crate::sides::Sides;

/// Whether two lines that the diff pairs are surely of one loop: their blocks define a name in
/// common, or the lines agree even in their numbers.
pub fn is_same_place(listings: Sides<&Listing>, lines: Sides<u32>) -> bool {
    if !listings.before.is_fragment && !listings.after.is_fragment {
        return true;
    }
    let text = |side: Side| listings[side].line_text(lines[side]).split(['!', '#']).next();
    let names = Sides::from_fn(|side| names_in_block(listings[side], lines[side]));
    text(Side::Before) == text(Side::After) || !names.before.is_disjoint(&names.after)
}

/// The label and the values that a line's block defines, but for those that are only numbers.
fn names_in_block(listing: &Listing, line: u32) -> FxHashSet<&str> {
    let lines = listing.line(line).block.into_iter().flat_map(|it| listing.block(it).lines.clone());
    let symbols = lines.flat_map(|line| listing.symbols_of(line, Role::Def));
    let symbols = symbols.map(|symbol| &listing.symbols[symbol]);
    symbols.filter(|symbol| !symbol.is_numbered).map(|symbol| &*symbol.name).collect()
}
