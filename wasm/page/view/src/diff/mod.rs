//! The difference between two snapshots.

mod change;
mod model;
mod outline;
mod readable;
mod render;
mod rows;
mod scope;
mod select;
mod text;

use std::cell::OnceCell;
use std::rc::Rc;

use passlens_base::trace::Snapshot;
use passlens_syntax::listing::{LineKind, Listing};

pub use model::{Counts, DiffOptions, DiffOutline, Mentions, Row, RowRange, Selection};
pub(crate) use render::{plain_text, width};
pub(crate) use rows::{Slot, unify};

use crate::graph::Union;
use crate::pairing::{Ids, Pairing, Renaming, has_content, is_hidden_line};
use crate::sides::Sides;
use crate::{Change, Side};

/// Two listings, paired and compared. Rows and graphs are made from it on demand.
pub struct Diff {
    pub(crate) listings: Sides<Rc<Listing>>,
    pub(crate) options: DiffOptions,
    pub(crate) pairing: Pairing,
    pub(crate) renaming: Renaming,
    /// For each block, whether the other side would show it if it had it.
    in_scope: Sides<Vec<bool>>,
    /// For each paired line before, how it differs from its partner, wherever that stands.
    differences: Vec<Change>,
    /// One or two lines each; the rows of the split view.
    slots: Vec<Slot>,
    rows: Vec<Slot>,
    row_of_line: Sides<Vec<Option<u32>>>,
    /// For a side in assembly, the machine code that it was printed from, if that was given.
    pub(crate) printed_from: Sides<Option<Listing>>,
    pub(crate) union: OnceCell<Union>,
}

impl Diff {
    /// For two snapshots of one function in one trace.
    pub fn new(before: &Snapshot, after: &Snapshot, options: DiffOptions) -> Self {
        Self::of_snapshots(before, after, Ids::Shared, options)
    }

    /// For snapshots of two traces, whose instruction ids have nothing to do with each other.
    pub fn across_traces(before: &Snapshot, after: &Snapshot, options: DiffOptions) -> Self {
        Self::of_snapshots(before, after, Ids::Unrelated, options)
    }

    /// For any two texts, such as a file and its upgrade. Nothing is hidden, and all is a change.
    pub fn of_texts(before: &str, after: &str, options: DiffOptions) -> Self {
        let listings = Sides::new(before, after).map(|text| Rc::new(Listing::plain(text)));
        let options = DiffOptions { compact: false, strict: true, readable: false, ..options };
        Self::of_listings(listings, Ids::Unrelated, options)
    }

    /// Gives a side in assembly the edges of the machine code that it was printed from.
    pub fn set_machine_code(&mut self, side: Side, machine: &Snapshot) {
        self.printed_from[side] = Some(Listing::new(machine));
    }

    fn of_snapshots(before: &Snapshot, after: &Snapshot, ids: Ids, options: DiffOptions) -> Self {
        let listings = Sides::new(before, after).map(|snapshot| Rc::new(Listing::new(snapshot)));
        Self::of_listings(listings, ids, options)
    }

    pub(crate) fn of_listings(
        listings: Sides<Rc<Listing>>,
        ids: Ids,
        options: DiffOptions,
    ) -> Self {
        let borrowed = listings.as_ref().map(|listing| &**listing);
        let pairing = Pairing::new(borrowed, ids);
        let mut diff = Self {
            renaming: Renaming::new(borrowed, &pairing),
            in_scope: scope::of_blocks(borrowed, &pairing.blocks),
            differences: vec![Change::Same; listings.before.lines.len()],
            row_of_line: borrowed.map(|listing| vec![None; listing.lines.len()]),
            slots: vec![],
            rows: vec![],
            printed_from: Sides::default(),
            union: OnceCell::new(),
            listings,
            options,
            pairing,
        };
        diff.differences = diff.compare_pairs();
        diff.lay_out_rows();
        diff
    }

    pub(crate) fn both(&self) -> Sides<&Listing> {
        self.listings.as_ref().map(|listing| &**listing)
    }

    pub(crate) fn is_block_in_scope(&self, side: Side, block: u32) -> bool {
        self.in_scope[side][block as usize]
    }

    /// Whether the absence of a line from the other side would mean anything.
    pub(crate) fn is_in_scope(&self, side: Side, line: u32) -> bool {
        let is_one_a_fragment = self.listings.before.is_fragment != self.listings.after.is_fragment;
        match self.listings[side].line(line).block {
            _ if !self.pairing.lines.is_free(side, line) => true,
            Some(block) => self.is_block_in_scope(side, block),
            None => !is_one_a_fragment,
        }
    }

    /// Whether a line gets a row.
    pub(crate) fn shows(&self, side: Side, line: u32) -> bool {
        let listing = &self.listings[side];
        has_content(listing, line)
            && !(self.options.compact && is_hidden_line(listing, line))
            && self.is_in_scope(side, line)
    }

    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for slot in &self.slots {
            match slot.change {
                Change::Same => {}
                Change::Renumbered => counts.renumbered += 1,
                Change::Hidden => counts.hidden += 1,
                Change::Changed if slot.is_pair => counts.changed += 1,
                Change::Moved => counts.moved += u32::from(slot.lines.after.is_some()),
                Change::Changed | Change::Added | Change::Removed => {
                    counts.removed += u32::from(slot.lines.before.is_some());
                    counts.added += u32::from(slot.lines.after.is_some());
                }
            }
        }
        if self.options.compact {
            counts.hidden +=
                Side::BOTH.map(|side| self.differing_debug_lines(side)).iter().sum::<u32>();
        }
        counts
    }

    /// A pair counts on the side before.
    fn differing_debug_lines(&self, side: Side) -> u32 {
        let listing = &self.listings[side];
        let is_debug = |&line: &u32| listing.line(line).kind == LineKind::Debug;
        let differs = |&line: &u32| match self.pairing.lines.partner(side, line) {
            Some(_) => side == Side::Before && self.differences[line as usize] == Change::Hidden,
            None => self.is_in_scope(side, line),
        };
        listing.line_numbers().filter(is_debug).filter(differs).count() as u32
    }
}

impl Counts {
    /// Whether anything differs but numbering and what Compact hides.
    pub fn any_visible(&self) -> bool {
        self.added + self.removed + self.changed + self.moved > 0
    }
}

#[cfg(test)]
mod tests;
