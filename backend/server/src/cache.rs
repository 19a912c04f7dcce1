//! The latest answers of the LLVM engine, kept in memory.

use std::collections::VecDeque;
use std::time::SystemTime;

use axum::body::Bytes;

use crate::limits::{CACHE_BYTES, CACHE_ENTRIES};

#[derive(PartialEq)]
pub struct Key {
    pub version: String,
    /// Changes when that LLVM is built again.
    pub built: Option<SystemTime>,
    /// A copy, since the body itself may keep a connection's whole buffer alive.
    pub request: Vec<u8>,
}

/// The most recently used entry is last.
#[derive(Default)]
pub struct Cache(VecDeque<(Key, Bytes)>);

impl Cache {
    pub fn get(&mut self, key: &Key) -> Option<Bytes> {
        let entry = self.0.remove(self.0.iter().position(|(known, _)| known == key)?)?;
        let answer = entry.1.clone();
        self.0.push_back(entry);
        Some(answer)
    }

    pub fn insert(&mut self, key: Key, answer: Bytes) {
        let size = |(key, answer): &(Key, Bytes)| key.request.len() + answer.len();
        let entry = (key, answer);
        if size(&entry) > CACHE_BYTES {
            return;
        }
        self.0.push_back(entry);
        while self.0.len() > CACHE_ENTRIES || self.0.iter().map(size).sum::<usize>() > CACHE_BYTES {
            self.0.pop_front();
        }
    }
}
