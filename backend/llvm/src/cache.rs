//! The latest Explorations, kept in memory.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::time::SystemTime;

use passlens_engine::{Exploration, Request};
use passlens_trace::Step;

const ENTRY_LIMIT: usize = 256;
const SIZE_LIMIT: usize = 256 << 20;

#[derive(PartialEq)]
pub struct Key {
    pub llvm: String,
    /// Changes when that LLVM is built again.
    pub built: Option<SystemTime>,
    pub request: Request,
}

struct Entry {
    key: Key,
    exploration: Arc<Exploration>,
    size: usize,
}

/// The most recently used entry is last.
#[derive(Default)]
pub struct Cache(VecDeque<Entry>);

impl Cache {
    pub fn get(&mut self, key: &Key) -> Option<Arc<Exploration>> {
        let entry = self.0.remove(self.0.iter().position(|entry| entry.key == *key)?)?;
        let exploration = Arc::clone(&entry.exploration);
        self.0.push_back(entry);
        Some(exploration)
    }

    pub fn insert(&mut self, key: Key, exploration: Arc<Exploration>) {
        let size = key.request.source.len() + rough_size(&exploration);
        if size > SIZE_LIMIT {
            return;
        }
        self.0.push_back(Entry { key, exploration, size });
        while self.0.len() > ENTRY_LIMIT
            || self.0.iter().map(|it| it.size).sum::<usize>() > SIZE_LIMIT
        {
            self.0.pop_front();
        }
    }
}

fn rough_size(Exploration { trace, test, .. }: &Exploration) -> usize {
    let steps: Vec<&Step> = trace.functions.iter().flat_map(|function| &function.steps).collect();
    let snapshots: BTreeSet<_> = steps.iter().flat_map(|step| [step.before, step.after]).collect();
    let texts = snapshots.into_iter().map(|id| trace.snapshots[id].text.len());
    let checks = test.iter().flat_map(|test| &test.runs).flat_map(|run| &run.checks);
    let reports = checks.map(|report| report.input.len() + size_of_val(&report.directives[..]));
    steps.len() * size_of::<Step>() + texts.chain(reports).sum::<usize>()
}
