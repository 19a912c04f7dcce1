//! Carries a set of instructions from snapshot to snapshot, in one direction.

use std::rc::Rc;

use passlens_listing::{LineKind, Listing};
use passlens_trace::{FunctionTrace, Origin, SnapshotId, Snapshots};

use super::link::Link;
use super::{LineageEvent, Place, SourceLine};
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
        let Some(ends) = self.ends(step).filter(|ends| ends.before != ends.after) else {
            return vec![];
        };
        let origins = &self.function.steps[step as usize].origins;
        let crossing = self.gather(ends[self.towards.other()]).and_then(|track| {
            let (link, lines) = self.carry(track, ends[self.towards], origins)?;
            Some(link.events(step, self.towards.other(), &lines))
        });
        let events = crossing.unwrap_or_default();
        self.has_inferred |= events.iter().any(|event| event.inferred);
        events
    }

    pub fn places(&mut self, step: u32, side: Side) -> Vec<Place> {
        let Some(track) = self.ends(step).and_then(|ends| self.gather(ends[side])) else {
            return vec![];
        };
        let places = track.lines.iter().map(|&line| Place { step, side, line }).collect();
        self.tracks.push(track);
        places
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

    /// Takes out the instructions that a snapshot shows. In a log, one step need not start from the
    /// very text that the last one ended with.
    fn gather(&mut self, snapshot: SnapshotId) -> Option<Track> {
        for track in std::mem::take(&mut self.tracks) {
            if track.snapshot == snapshot {
                self.add(track);
            } else {
                self.carry(track, snapshot, &[]);
            }
        }
        let position = self.tracks.iter().position(|track| track.snapshot == snapshot)?;
        Some(self.tracks.remove(position))
    }

    /// Moves a track to another snapshot. Returns the link, and the lines that were within its sight.
    fn carry(
        &mut self,
        track: Track,
        snapshot: SnapshotId,
        origins: &[Origin],
    ) -> Option<(Link, Vec<u32>)> {
        let (near, listing) = (self.towards.other(), self.listing(snapshot)?);
        let listings =
            Sides::from_fn(|side| Rc::clone(if side == near { &track.listing } else { &listing }));
        let link = Link::new(listings, origins);
        let (seen, unseen): (Vec<_>, Vec<_>) =
            track.lines.iter().partition(|&&line| link.has_in_sight(near, line));
        let lines =
            seen.iter().flat_map(|&line| link.relatives(near, line)).map(|it| it.line).collect();
        self.add(Track { lines: unseen, ..track });
        self.add(Track { snapshot, listing, lines });
        Some((link, seen))
    }

    fn add(&mut self, mut track: Track) {
        if let Some(position) =
            self.tracks.iter().position(|known| known.snapshot == track.snapshot)
        {
            track.lines.append(&mut self.tracks.remove(position).lines);
        }
        track.lines.sort_unstable();
        track.lines.dedup();
        track.lines.truncate(MOST_LINES);
        if !track.lines.is_empty() {
            self.tracks.push(track);
        }
    }
}
