//! Which instructions of one snapshot became which of the next.

use std::rc::Rc;

use passlens_base::trace::Origin;
use passlens_syntax::listing::{Listing, Syntax};
use rustc_hash::FxHashMap;

use super::{EventKind, LineageEvent, Quote, emission, extent, rewrite, selection};
use crate::diff::plain_text;
use crate::pairing::Ids;
use crate::sides::Sides;
use crate::{Change, Diff, DiffOptions, Side};

pub struct Link {
    diff: Diff,
    /// A line before, and a new line that was made from it.
    derivations: Vec<Sides<u32>>,
    /// Whether both sides have ids, and so the derivations are the pass's own word.
    is_recorded: bool,
    /// Whether a loop's dump is set against text in which a likeness may be another loop's.
    needs_proof: bool,
}

/// A line of the other side, and what the step did between the two, if anything.
pub struct Relative {
    pub line: u32,
    kind: Option<EventKind>,
    inferred: bool,
}

impl Link {
    pub fn new(listings: Sides<Rc<Listing>>, origins: &[Origin]) -> Self {
        let diff = Diff::of_listings(listings, Ids::Shared, DiffOptions::default());
        let listings = diff.both();
        let has_ids = |listing: &Listing| listing.lines.iter().any(|line| line.id.is_some());
        let has_one_language = listings.before.syntax == listings.after.syntax;
        let is_recorded = has_ids(listings.before)
            && has_ids(listings.after)
            && (has_one_language || !origins.is_empty());
        let needs_proof = listings.before.is_fragment && !listings.after.is_fragment;
        let derivations = match (listings.before.syntax, listings.after.syntax) {
            _ if is_recorded => recorded(listings, origins),
            _ if needs_proof => vec![],
            _ if has_one_language => rewrite::infer(&diff),
            (Syntax::Ir, Syntax::Machine) => selection::infer(listings),
            (Syntax::Machine, Syntax::Assembly) => emission::infer(listings),
            _ => vec![],
        };
        Self { diff, derivations, is_recorded, needs_proof }
    }

    /// Between dumps with unseen passes between them, which follows lines only to their partners.
    pub fn over_gap(listings: Sides<Rc<Listing>>) -> Self {
        let diff = Diff::of_listings(listings, Ids::Shared, DiffOptions::default());
        Self { diff, derivations: vec![], is_recorded: false, needs_proof: true }
    }

    /// Whether the other side would show what became of a line, or what it came from.
    pub fn has_in_sight(&self, side: Side, line: u32) -> bool {
        let (own, other) = (&self.diff.listings[side], &self.diff.listings[side.other()]);
        if !other.is_fragment {
            return true;
        }
        let relatives = self.relatives(side, line);
        if self.needs_proof {
            return !relatives.is_empty();
        }
        // A pass may split an exit, and its dump then shows only the first part. Of two loops'
        // dumps, neither says anything of the other's blocks.
        let may_be_elsewhere = |block| match self.diff.pairing.blocks.partner(side, block) {
            Some(partner) => other.edges_from(partner).is_empty(),
            None => own.is_fragment,
        };
        let is_hidden = relatives.is_empty() && own.line(line).block.is_some_and(may_be_elsewhere);
        self.diff.is_in_scope(side, line) && !is_hidden
    }

    pub fn relatives(&self, side: Side, line: u32) -> Vec<Relative> {
        let is_lowering = self.diff.listings.before.syntax != self.diff.listings.after.syntax;
        let kind = Some(if is_lowering { EventKind::Lowered } else { EventKind::Made });
        let derived = self.derivations.iter().filter(|lines| lines[side] == line);
        let derived = derived.map(|lines| Relative {
            line: lines[side.other()],
            kind,
            inferred: !self.is_recorded,
        });
        self.partner(side, line).into_iter().chain(derived).collect()
    }

    /// The diff also pairs lines that merely look alike. What the pass recorded overrules that.
    fn partner(&self, side: Side, line: u32) -> Option<Relative> {
        let partner = self.diff.pairing.lines.partner(side, line)?;
        let lines = Sides::from_fn(|it| if it == side { line } else { partner });
        let listings = self.diff.both();
        if self.needs_proof && !extent::is_same_place(listings, lines) {
            return None;
        }
        let has_same_id = self.is_recorded
            && listings.before.line(lines.before).id == listings.after.line(lines.after).id;
        let is_derived = || self.derivations.iter().any(|it| it.after == lines.after);
        let has_same_opcode =
            listings.before.opcode(lines.before) == listings.after.opcode(lines.after);
        let kind = match self.diff.difference(lines.before) {
            _ if self.is_recorded && !has_same_id && is_derived() => return None,
            _ if !has_same_id && (self.is_recorded || !has_same_opcode) => Some(EventKind::Made),
            Change::Changed => Some(EventKind::Changed),
            _ => self.has_moved_alone(lines.before).then_some(EventKind::Moved),
        };
        Some(Relative { line: partner, kind, inferred: !has_same_id })
    }

    fn has_moved_alone(&self, before: u32) -> bool {
        let listing = &self.diff.listings.before;
        let first = listing.line(before).block.map(|block| listing.block(block).lines.start);
        let went_with_its_block =
            first.is_some_and(|it| it != before && self.diff.has_moved(Side::Before, it));
        self.diff.has_moved(Side::Before, before) && !went_with_its_block
    }

    /// One event for each kind of thing that the step did to some lines of one side.
    pub fn events(&self, step: u32, side: Side, lines: &[u32]) -> Vec<LineageEvent> {
        let mut events = vec![];
        for &line in lines {
            let relatives = self.relatives(side, line);
            if relatives.is_empty() {
                let kind = match side {
                    _ if self.needs_proof => EventKind::Unexplained,
                    Side::After => EventKind::Made,
                    Side::Before => EventKind::Removed,
                };
                self.note(&mut events, step, kind, !self.is_recorded, Sides::only(side, line));
            }
            for relative in relatives {
                let lines =
                    Sides::from_fn(|it| Some(if it == side { line } else { relative.line }));
                if let Some(kind) = relative.kind {
                    self.note(&mut events, step, kind, relative.inferred, lines);
                }
            }
        }
        events
    }

    fn note(
        &self,
        events: &mut Vec<LineageEvent>,
        step: u32,
        kind: EventKind,
        inferred: bool,
        lines: Sides<Option<u32>>,
    ) {
        let index = events
            .iter()
            .position(|it| it.kind == kind && it.inferred == inferred)
            .unwrap_or_else(|| {
                events.push(LineageEvent { step, kind, inferred, before: vec![], after: vec![] });
                events.len() - 1
            });
        let LineageEvent { before, after, .. } = &mut events[index];
        for (side, quotes) in [(Side::Before, before), (Side::After, after)] {
            if let Some(line) =
                lines[side].filter(|&line| quotes.iter().all(|quote| quote.line != line))
            {
                let text = plain_text(&self.diff.listings[side], line, self.diff.options)
                    .trim_start()
                    .to_owned();
                quotes.push(Quote { line, text });
            }
        }
    }
}

fn recorded(listings: Sides<&Listing>, origins: &[Origin]) -> Vec<Sides<u32>> {
    let lines = listings.map(|listing| {
        listing
            .line_numbers()
            .filter_map(|line| Some((listing.line(line).id?, line)))
            .collect::<FxHashMap<_, _>>()
    });
    let pairs =
        origins.iter().flat_map(|origin| origin.from.iter().map(|from| (from, &origin.made)));
    pairs
        .filter_map(|(from, made)| {
            Some(Sides::new(*lines.before.get(from)?, *lines.after.get(made)?))
        })
        .collect()
}
