//! Keeps each distinct text once.

use passlens_base::trace::{Snapshot, SnapshotId, Snapshots};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128_with_seed;

use crate::body::Dump;

pub const MOST_MEGABYTES: usize = 1024;

pub struct Store {
    ids: FxHashMap<u128, SnapshotId>,
    snapshots: Option<Snapshots>,
    bytes: usize,
}

impl Store {
    pub fn keeping_text() -> Self {
        Self { snapshots: Some(Snapshots::default()), ..Self::forgetting_text() }
    }

    /// Its ids tell texts apart, but lead nowhere.
    pub fn forgetting_text() -> Self {
        Self { ids: FxHashMap::default(), snapshots: None, bytes: 0 }
    }

    pub fn intern(&mut self, dump: Dump) -> SnapshotId {
        let next = SnapshotId::from_u32(self.ids.len() as u32);
        *self.ids.entry(xxh3_128_with_seed(dump.text, dump.language as u64)).or_insert_with(|| {
            let Some(snapshots) = &mut self.snapshots else { return next };
            self.bytes += dump.text.len();
            let text = String::from_utf8(dump.text.to_vec())
                .unwrap_or_else(|_| String::from_utf8_lossy(dump.text).into_owned());
            snapshots.intern(Snapshot { language: dump.language, text, instructions: vec![] })
        })
    }

    pub fn exceeded_limit(&self) -> Option<String> {
        (self.bytes > MOST_MEGABYTES << 20)
            .then(|| format!("the log's distinct dumps are over {MOST_MEGABYTES} MB"))
    }

    pub fn take_snapshots(&mut self) -> Snapshots {
        self.snapshots.take().unwrap_or_default()
    }
}
