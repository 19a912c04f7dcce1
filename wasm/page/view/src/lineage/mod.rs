//! Follows an instruction through a function's steps.

mod emission;
mod extent;
mod link;
mod model;
mod rewrite;
mod selection;
mod walk;

use passlens_base::trace::{FunctionTrace, Snapshots};

pub(crate) use emission::printed_lines;
pub use model::{EventKind, Lineage, LineageEvent, Place, Quote, SourceLine};

use crate::Side;
use walk::Walk;

/// The steps that made, changed and removed the instruction at `place`, its ancestors and its
/// descendants.
pub fn lineage(snapshots: &Snapshots, function: &FunctionTrace, place: Place) -> Lineage {
    let mut lineage = Lineage::default();
    for towards in Side::BOTH {
        let Some(mut walk) = Walk::new(snapshots, function, place, towards) else { break };
        lineage.source = lineage.source.or_else(|| walk.source());
        for step in steps_from(place, towards, function.steps.len() as u32) {
            lineage.events.extend(walk.cross(step));
            lineage.source = lineage.source.or_else(|| walk.source());
        }
    }
    lineage.events.sort_by_key(|event| event.step);
    lineage
}

/// Where the instruction at `place`, its ancestors or its descendants stand on both sides of a step.
pub fn follow(
    snapshots: &Snapshots,
    function: &FunctionTrace,
    place: Place,
    step: u32,
) -> Vec<Place> {
    let is_later = step > place.step || step == place.step && place.side == Side::Before;
    let towards = if is_later { Side::After } else { Side::Before };
    let walk = Walk::new(snapshots, function, place, towards);
    let Some(mut walk) = walk.filter(|_| (step as usize) < function.steps.len()) else {
        return vec![];
    };
    for earlier in
        steps_from(place, towards, function.steps.len() as u32).take_while(|&it| it != step)
    {
        walk.cross(earlier);
    }
    let mut places = walk.places(step, towards.other());
    walk.cross(step);
    places.extend(walk.places(step, towards));
    places.sort_by_key(|place| (place.side, place.line));
    places
}

/// The steps that lie in one direction from a place, the nearest first.
fn steps_from(place: Place, towards: Side, count: u32) -> impl Iterator<Item = u32> {
    let next = place.step + u32::from(place.side == Side::After);
    let (earlier, later) =
        if towards == Side::Before { (0..next, 0..0) } else { (0..0, next..count) };
    earlier.rev().chain(later)
}

#[cfg(test)]
mod tests;
