use std::hash::BuildHasher;
use std::ops::Index;

use cranelift_entity::entity_impl;
use rustc_hash::{FxBuildHasher, FxHashMap};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Names an instruction for as long as its function stays in one language. Never reused.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct InstId(u32);
entity_impl!(InstId, "inst");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
pub struct SnapshotId(u32);
entity_impl!(SnapshotId, "snapshot");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Language {
    /// LLVM IR, from `define` to the closing brace.
    Ir,
    /// The `body:` of a MIR function, without YAML's indentation, with all `successors:` written out.
    Mir,
    /// A machine function as `-print-after` prints it.
    MachineDump,
    Assembly,
}

/// One function at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    pub language: Language,
    pub text: String,
    /// The instruction that starts on each line of `text`. Empty where ids are unknown, as in a log.
    pub instructions: Vec<Option<InstId>>,
}

/// Interned snapshots: equal snapshots have equal ids.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Snapshots {
    all: Vec<Snapshot>,
    #[serde(skip)]
    by_hash: FxHashMap<u64, Vec<SnapshotId>>,
}

impl Snapshots {
    pub fn intern(&mut self, snapshot: Snapshot) -> SnapshotId {
        let candidates = self.by_hash.entry(FxBuildHasher.hash_one(&snapshot)).or_default();
        if let Some(&id) = candidates.iter().find(|id| self.all[id.0 as usize] == snapshot) {
            return id;
        }
        let id = SnapshotId(self.all.len() as u32);
        candidates.push(id);
        self.all.push(snapshot);
        id
    }

    pub fn get(&self, id: SnapshotId) -> Option<&Snapshot> {
        self.all.get(id.0 as usize)
    }
}

impl Index<SnapshotId> for Snapshots {
    type Output = Snapshot;

    fn index(&self, id: SnapshotId) -> &Snapshot {
        &self.all[id.0 as usize]
    }
}
