//! Carries a set of instructions from snapshot to snapshot, in one direction.

use std::rc::Rc;

use passlens_base::trace::{FunctionTrace, Gap, SnapshotId, Snapshots};
use passlens_syntax::listing::{LineKind, Listing};

use super::link::Link;
use super::{EventKind, LineageEvent, Place, SourceLine};
use crate::Side;
use crate::sides::Sides;

/// Unrolling and inlining multiply an instruction. Only so many of the copies are followed.
const MOST_LINES: usize = 32;

/// Instructions of one snapshot.
struct Track {
    snapshot: SnapshotId,
    listing: Rc<Listing>,
    lines: Vec<u32>,
}

pub struct Walk<'a> {
    snapshots: &'a Snapshots,
    function: &'a FunctionTrace,
    towards: Side,
    /// More than one only while a loop's dump leaves some of the instructions out of sight.
    tracks: Vec<Track>,
    has_inferred: bool,
}

impl<'a> Walk<'a> {
    /// A further line of an instruction stands for its first.
    pub fn new(
        snapshots: &'a Snapshots,
        function: &'a FunctionTrace,
        place: Place,
        towards: Side,
    ) -> Option<Self> {
        let mut walk = Self { snapshots, function, towards, tracks: vec![], has_inferred: false };
        let snapshot = walk.ends(place.step)?[place.side];
        let listing = walk.listing(snapshot)?;
        let lines = listing.lines.get(..=place.line as usize)?;
        let line = lines.iter().rposition(|line| line.kind != LineKind::Continuation)?;
        if lines[line].kind != LineKind::Instruction {
            return None;
        }
        walk.tracks.push(Track { snapshot, listing, lines: vec![line as u32] });
        Some(walk)
    }

    /// Goes to the far side of a step, and says what the step did to the instructions.
    pub fn cross(&mut self, step: u32) -> Vec<LineageEvent> {
        let steps = &self.function.steps;
        let Some((ends, crossed)) = self.ends(step).zip(steps.get(step as usize)) else {
            return vec![];
        };
        let (near, gap) = (self.towards.other(), crossed.gap());
        let is_at_an_end = step == 0 || step as usize == steps.len() - 1;
        if !crossed.changed() && gap.is_none() && !is_at_an_end {
            return vec![];
        }
        // An unknown input is a blank, or the result once more.
        let is_crossed = crossed.changed() && gap != Some(Gap::Input);
        let mut events = self.gather(if is_crossed { ends[near] } else { ends.after }, step);
        if is_crossed
            && let Some(track) = self.take(ends[near])
            && let Some((link, lines)) =
                self.carry(track, ends[self.towards], |it| Link::new(it, &crossed.origins))
        {
            let own = link.events(step, near, &lines);
            let is_shared = matches!(gap, Some(Gap::EarlierChanges | Gap::LaterDump));
            events.extend(if is_shared { unexplained(own) } else { own });
        }
        self.has_inferred |= events.iter().any(|event| event.inferred);
        events
    }

    pub fn places(&mut self, step: u32, side: Side) -> Vec<Place> {
        let Some(ends) = self.ends(step) else { return vec![] };
        // A blank stands for an unknown input, and the instructions are not gone for that.
        if side == Side::After
            || self.function.steps[step as usize].gap() != Some(Gap::Input)
            || ends.before == ends.after
        {
            self.gather(ends[side], step);
        }
        let tracks = self.tracks.iter().filter(|track| track.snapshot == ends[side]);
        tracks.flat_map(|track| &track.lines).map(|&line| Place { step, side, line }).collect()
    }

    /// The first location that any of the instructions has.
    pub fn source(&self) -> Option<SourceLine> {
        let mut locations = self
            .tracks
            .iter()
            .flat_map(|it| it.lines.iter().filter_map(|&line| it.listing.source_location(line)));
        locations.next().map(|location| SourceLine {
            file: location.file.map(str::to_owned),
            line: location.line,
            column: location.column,
            inferred: self.has_inferred,
        })
    }

    fn ends(&self, step: u32) -> Option<Sides<SnapshotId>> {
        self.function.steps.get(step as usize).map(|step| Sides::new(step.before, step.after))
    }

    fn listing(&self, snapshot: SnapshotId) -> Option<Rc<Listing>> {
        Some(Rc::new(Listing::new(self.snapshots.get(snapshot)?)))
    }

    /// Brings the instructions that a snapshot shows to it. In a log, one step need not start from
    /// the very text that the last one ended with, and then no pass is to blame for the difference.
    fn gather(&mut self, snapshot: SnapshotId, step: u32) -> Vec<LineageEvent> {
        let mut events = vec![];
        for track in std::mem::take(&mut self.tracks) {
            if track.snapshot == snapshot {
                self.add(track);
            } else if let Some((link, lines)) = self.carry(track, snapshot, Link::over_gap) {
                events.extend(unexplained(link.events(step, self.towards.other(), &lines)));
            }
        }
        events
    }

    fn take(&mut self, snapshot: SnapshotId) -> Option<Track> {
        let position = self.tracks.iter().position(|track| track.snapshot == snapshot)?;
        Some(self.tracks.remove(position))
    }

    /// Moves a track to another snapshot. Returns the link, and the lines that went over it.
    fn carry(
        &mut self,
        track: Track,
        snapshot: SnapshotId,
        link: impl FnOnce(Sides<Rc<Listing>>) -> Link,
    ) -> Option<(Link, Vec<u32>)> {
        let (near, listing) = (self.towards.other(), self.listing(snapshot)?);
        let listings =
            Sides::from_fn(|side| Rc::clone(if side == near { &track.listing } else { &listing }));
        let link = link(listings);
        let (seen, unseen): (Vec<_>, Vec<_>) =
            track.lines.iter().partition(|&&line| link.has_in_sight(near, line));
        let lines =
            seen.iter().flat_map(|&line| link.relatives(near, line)).map(|it| it.line).collect();
        self.add(Track { lines: unseen, ..track });
        self.add(Track { snapshot, listing, lines });
        Some((link, seen))
    }

    fn add(&mut self, mut track: Track) {
        if let Some(mut known) = self.take(track.snapshot) {
            track.lines.append(&mut known.lines);
        }
        track.lines.sort_unstable();
        track.lines.dedup();
        track.lines.truncate(MOST_LINES);
        if !track.lines.is_empty() {
            self.tracks.push(track);
        }
    }
}

/// A loop's dump has its blocks in an order of its own, so a move says nothing here.
fn unexplained(events: Vec<LineageEvent>) -> Vec<LineageEvent> {
    let changes = events.into_iter().filter(|event| event.kind != EventKind::Moved);
    changes.map(|event| LineageEvent { kind: EventKind::Unexplained, ..event }).collect()
}
