//! Interning that keeps meaning and spelling apart.
//!
//! `i8*` and `i32*` mean the same type, so their ids are equal and no pass can tell them apart.
//! Each id also remembers how it was written, which lets the printer give old text back.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug)]
pub(super) struct Interned {
    pub meaning: u32,
    pub spelling: u32,
}

impl PartialEq for Interned {
    fn eq(&self, other: &Self) -> bool {
        self.meaning == other.meaning
    }
}

impl Eq for Interned {}

impl Hash for Interned {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.meaning.hash(state);
    }
}

/// The spellings of the parts of a value.
pub(super) type Spelling = SmallVec<[u32; 4]>;

#[derive(Clone, Debug)]
pub(super) struct Interner<T> {
    values: Vec<T>,
    meanings: FxHashMap<T, u32>,
    spellings: FxHashMap<(u32, Spelling), u32>,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: vec![], meanings: FxHashMap::default(), spellings: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + Hash> Interner<T> {
    pub fn intern(&mut self, value: T, parts: Spelling) -> Interned {
        let next = self.values.len() as u32;
        let meaning = self.meanings.get(&value).copied().unwrap_or_else(|| {
            self.meanings.insert(value.clone(), next);
            next
        });
        let spelling = *self.spellings.entry((meaning, parts)).or_insert(next);
        if spelling == next {
            self.values.push(value);
        }
        Interned { meaning, spelling }
    }

    pub fn all(&self) -> &[T] {
        &self.values
    }

    pub fn get(&self, id: Interned) -> &T {
        &self.values[id.spelling as usize]
    }
}
