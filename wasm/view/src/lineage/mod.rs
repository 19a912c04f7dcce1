//! Follows an instruction through a function's steps.

mod model;

use passlens_trace::{FunctionTrace, Snapshots};

pub use model::{EventKind, Lineage, LineageEvent, Place, Quote, SourceLine};

pub fn lineage(_snapshots: &Snapshots, _function: &FunctionTrace, _place: Place) -> Lineage {
    Lineage::default()
}

pub fn follow(_: &Snapshots, _: &FunctionTrace, _place: Place, _step: u32) -> Vec<Place> {
    vec![]
}
