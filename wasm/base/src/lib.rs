//! What every other crate builds on. None of it knows a grammar or a target.

pub mod graph;
pub mod link;
pub mod parallel;
pub mod source;
pub mod trace;
pub mod words;
