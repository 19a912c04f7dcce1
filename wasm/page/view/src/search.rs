//! Finds the passes that bring a pattern in, or take it out.

use passlens_base::trace::{FunctionTrace, SnapshotId, Snapshots};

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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{mir, trace};

    #[test]
    fn a_pattern_is_found_after_the_pass_that_brings_it_in() {
        let [old, new] = ["bb.0:\n  A\n", "bb.0:\n  A\n  VCTP\n"];
        let trace = trace(mir(old), [("one", mir(old)), ("two", mir(new)), ("three", mir(new))]);
        let find = |text| {
            first_appearance(&trace.snapshots, &trace.functions[0], |line| line.contains(text))
        };
        assert_eq!(find("VCTP"), Some(Place { step: 1, side: Side::After, line: 2 }));
        assert_eq!(find("A"), Some(Place { step: 0, side: Side::Before, line: 1 }));
        assert_eq!(find("DLSTP"), None);
    }
}
