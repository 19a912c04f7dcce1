//! Follows a pipeline of loop passes, to tell whether two dumps are of one loop.
//!
//! A banner calls most loops `<unnamed loop>`, and a pass may renumber or replace the header. But
//! the pipeline runs all of its passes on one loop before it starts over on the next.

use crate::record::PassId;

#[derive(Default)]
pub struct Round {
    /// The pass that the running pipeline starts with.
    first: Option<PassId>,
    /// Whether the loop that the pipeline is on has been dumped.
    has_dump: bool,
}

impl Round {
    pub fn enter(&mut self, pass: PassId, is_loop_pass: bool) {
        self.first = is_loop_pass.then_some(self.first.unwrap_or(pass));
        self.has_dump &= self.first.is_some_and(|first| first != pass);
    }

    pub fn note_dump(&mut self) {
        self.has_dump = true;
    }

    /// Whether the running pass has the loop that was dumped last.
    pub fn is_on_last_loop(&self) -> bool {
        self.has_dump
    }
}
