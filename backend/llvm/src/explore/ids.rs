//! Gives ids to the instructions of a dump, which has none, so that reasons can point at them.

use passlens_base::trace::{FunctionTrace, InstId, Snapshot, Snapshots};
use passlens_syntax::listing::{LineKind, Listing};

/// The lines that start an instruction, debug instructions included.
pub fn instruction_lines(listing: &Listing) -> Vec<u32> {
    let starts_one =
        |&line: &u32| matches!(listing.line(line).kind, LineKind::Instruction | LineKind::Debug);
    listing.line_numbers().filter(starts_one).collect()
}

/// The same text, with these ids on these lines.
pub fn with_ids(snapshot: &Snapshot, ids: impl IntoIterator<Item = (u32, InstId)>) -> Snapshot {
    let mut instructions = vec![None; snapshot.text.lines().count()];
    for (line, id) in ids {
        instructions.get_mut(line as usize).into_iter().for_each(|slot| *slot = Some(id));
    }
    Snapshot { instructions, ..snapshot.clone() }
}

pub fn without_ids(snapshot: &Snapshot) -> Snapshot {
    Snapshot { instructions: vec![], ..snapshot.clone() }
}

/// The lowest id above all that the function's steps use.
pub fn first_free(function: &FunctionTrace, snapshots: &Snapshots) -> u32 {
    let sides = function.steps.iter().flat_map(|step| [step.before, step.after]);
    let ids = sides.flat_map(|side| snapshots[side].instructions.iter().flatten());
    ids.map(|id| id.as_u32() + 1).max().unwrap_or(0)
}
