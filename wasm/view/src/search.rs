//! Finds the passes that bring a pattern in, or take it out.

use passlens_trace::{FunctionTrace, SnapshotId, Snapshots};

use crate::{Place, Side};

/// The first line that `matches`, in the earliest snapshot that has one. Its side is `Before` when
/// no pass of the trace brought it in.
pub fn first_appearance(
    snapshots: &Snapshots,
    function: &FunctionTrace,
    matches: impl Fn(&str) -> bool,
) -> Option<Place> {
    let mut searched: Option<SnapshotId> = None;
    let mut sides = (0..).zip(&function.steps).flat_map(|(index, step)| {
        [(index, Side::Before, step.before), (index, Side::After, step.after)]
    });
    sides.find_map(|(step, side, snapshot)| {
        if searched.replace(snapshot) == Some(snapshot) {
            return None;
        }
        let line = snapshots.get(snapshot)?.text.lines().position(&matches)?;
        Some(Place { step, side, line: line as u32 })
    })
}
