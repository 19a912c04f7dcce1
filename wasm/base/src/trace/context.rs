use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trace::{SnapshotId, Snapshots, Step};

/// What a dump of a function names but does not hold: its module's types, globals, callees,
/// attribute groups and metadata, as they were before and after one step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    /// The pieces of a module for each side, which steps share. The first is the function, line for
    /// line as in its snapshot, and the second has the target, the types and the globals.
    pub sides: [Vec<SnapshotId>; 2],
    /// The pass saw the whole module, so it may rely on all the uses of what is local to that.
    pub is_of_module: bool,
}

impl Context {
    /// The context and the side that one of these steps has for a snapshot.
    pub fn of_snapshot<'a>(
        mut steps: impl Iterator<Item = &'a Step>,
        snapshot: SnapshotId,
    ) -> Option<(&'a Self, usize)> {
        steps.find_map(|step| {
            let side = [step.before, step.after].iter().position(|&it| it == snapshot);
            step.context.as_deref().zip(side)
        })
    }

    /// The module of side 0 or 1. It starts with the function, so lines keep their numbers.
    pub fn module(&self, side: usize, snapshots: &Snapshots) -> String {
        self.sides[side].iter().map(|&piece| snapshots[piece].text.as_str()).collect()
    }

    /// The same module, in an order that LLVM reads.
    pub fn module_for_llvm(&self, side: usize, snapshots: &Snapshots) -> String {
        let (first, rest) = self.sides[side].split_at(self.sides[side].len().min(2));
        let pieces = first.iter().rev().chain(rest).map(|&piece| snapshots[piece].text.as_str());
        pieces.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    }

    pub fn pieces_mut(&mut self) -> impl Iterator<Item = &mut SnapshotId> {
        self.sides.iter_mut().flatten()
    }
}
