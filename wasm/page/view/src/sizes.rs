//! How large a function is along its pipeline.

use passlens_base::trace::{FunctionTrace, Snapshots};
use passlens_syntax::listing::{LineKind, Listing};

/// Reading more would hold up the next diff.
const MOST_BYTES: usize = 16 << 20;

/// The instructions that each step leaves. `None` if counting them would take long.
pub fn sizes(snapshots: &Snapshots, function: &FunctionTrace) -> Option<Vec<u32>> {
    let runs = function.steps.chunk_by(|a, b| a.after == b.after);
    let runs: Vec<_> =
        runs.map(|run| Some((snapshots.get(run[0].after)?, run.len()))).collect::<Option<_>>()?;
    if runs.iter().map(|(snapshot, _)| snapshot.text.len()).sum::<usize>() > MOST_BYTES {
        return None;
    }
    let mut sizes = vec![];
    for (snapshot, steps) in runs {
        let listing = Listing::new(snapshot);
        let lines = listing.line_numbers();
        let size = lines.filter(|&it| listing.line(it).kind == LineKind::Instruction).count();
        sizes.resize(sizes.len() + steps, size as u32);
    }
    Some(sizes)
}
