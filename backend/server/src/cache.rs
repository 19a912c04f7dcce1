//! The latest requests to the LLVM engine and its answers, kept in memory.

use std::collections::VecDeque;
use std::time::SystemTime;

use axum::body::Bytes;
use passlens_llvm::Scope;

use crate::limits::{CACHE_BYTES, CACHE_ENTRIES};

#[derive(PartialEq)]
pub enum Key {
    /// By the id of its trace.
    Request(String),
    Answer(Question),
}

/// What tells an answer from all others.
#[derive(Clone, PartialEq)]
pub struct Question {
    pub trace: String,
    pub scope: Scope,
    pub version: String,
    /// Changes when that LLVM is built again.
    pub built: Option<SystemTime>,
}

/// The most recently used entry is last.
#[derive(Default)]
pub struct Cache(VecDeque<(Key, Bytes)>);

impl Cache {
    pub fn get(&mut self, key: &Key) -> Option<Bytes> {
        let entry = self.0.remove(self.0.iter().position(|(known, _)| known == key)?)?;
        let value = entry.1.clone();
        self.0.push_back(entry);
        Some(value)
    }

    pub fn insert(&mut self, key: Key, value: Bytes) {
        if value.len() > CACHE_BYTES {
            return;
        }
        self.0.retain(|(known, _)| *known != key);
        self.0.push_back((key, value));
        let size =
            |entries: &VecDeque<(Key, Bytes)>| entries.iter().map(|it| it.1.len()).sum::<usize>();
        while self.0.len() > CACHE_ENTRIES || size(&self.0) > CACHE_BYTES {
            self.0.pop_front();
        }
    }
}
