//! What the page can ask about a snapshot, whichever engine made it.

mod evolution;
mod explain;
mod guide;
mod overlay;
#[cfg(test)]
mod tests;

pub use evolution::evolution;
pub use explain::{Explanation, explain};
pub use overlay::{LineFacts, NoOverlay, overlay};
use passlens_base::trace::Snapshot;
use passlens_mir::{Function, read_snapshot};

fn machine_function(triple: Option<&str>, snapshot: &Snapshot) -> Option<Function> {
    Some(read_snapshot(snapshot, triple)?.0)
}
