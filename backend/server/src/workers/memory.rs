//! The memory of all workers, with that of the LLVM programs that they run.
//!
//! They share one limit, so that a job can have all of it when it is alone. Past the limit the
//! largest job gives way. Only Linux says what a process holds; elsewhere all count as empty.

use std::collections::HashMap;
use std::fs;
use std::sync::Mutex;

use super::{Failure, lock};

/// A worker that holds more after its job is not kept.
const MOST_IDLE_BYTES: u64 = 64 << 20;

pub struct Ledger {
    pub limit_mb: u32,
    /// As last measured, by process id.
    bytes: Mutex<HashMap<u32, u64>>,
}

impl Ledger {
    pub fn new(limit_mb: u32) -> Self {
        Self { limit_mb, bytes: Mutex::default() }
    }

    fn limit(&self) -> u64 {
        u64::from(self.limit_mb) << 20
    }

    /// Measures a worker, and says whether it has to give way.
    pub fn check(&self, worker: u32) -> Result<(), Failure> {
        self.judge(worker, held_by(worker))
    }

    fn judge(&self, worker: u32, own: u64) -> Result<(), Failure> {
        let mut all = lock(&self.bytes);
        all.insert(worker, own);
        if own > self.limit() {
            Err(Failure::OutOfMemory(self.limit_mb))
        } else if all.values().sum::<u64>() > self.limit() && all.values().all(|it| *it <= own) {
            Err(Failure::Crowded)
        } else {
            Ok(())
        }
    }

    /// Whether a worker that has no job would keep too much memory from those that have.
    pub fn is_bloated(&self, worker: u32) -> bool {
        let own = held_by(worker);
        let mut all = lock(&self.bytes);
        all.insert(worker, own);
        own > MOST_IDLE_BYTES || all.values().sum::<u64>() > self.limit() / 4
    }

    pub fn forget(&self, worker: u32) {
        lock(&self.bytes).remove(&worker);
    }
}

/// By a process and its descendants. Program text does not count: the system can take it back.
fn held_by(process: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let field = status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.strip_suffix("kB"));
    let own = field.and_then(|kilobytes| kilobytes.trim().parse::<u64>().ok()).unwrap_or(0) << 10;
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let lists = threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok());
    let children: String = lists.collect();
    own + children.split_whitespace().filter_map(|id| id.parse().ok()).map(held_by).sum::<u64>()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limit_only_the_largest_gives_way() {
        let ledger = Ledger::new(100);
        assert!(ledger.judge(1, 70 << 20).is_ok());
        assert!(ledger.judge(2, 40 << 20).is_ok());
        assert!(matches!(ledger.judge(1, 70 << 20), Err(Failure::Crowded)));
        ledger.forget(1);
        assert!(ledger.judge(2, 100 << 20).is_ok());
        assert!(matches!(ledger.judge(2, 101 << 20), Err(Failure::OutOfMemory(100))));
    }
}
