//! An array in which equal lists are stored once.

use std::collections::HashMap;
use std::hash::Hash;

use passlens_isa::tables::Span;

pub struct Pool<T> {
    pub items: Vec<T>,
    starts: HashMap<Vec<T>, usize>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: vec![], starts: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> Pool<T> {
    pub fn span(&mut self, list: impl IntoIterator<Item = T>) -> Span {
        let list: Vec<_> = list.into_iter().collect();
        let length = list.len();
        let start = *self.starts.entry(list).or_insert_with_key(|list| {
            self.items.extend_from_slice(list);
            self.items.len() - length
        });
        Span(start.try_into().expect("a pool fits"), length.try_into().expect("a list fits"))
    }

    pub fn index(&mut self, item: T) -> u16 {
        self.span([item]).0.try_into().expect("there are fewer of these than of opcodes")
    }
}
