//! The difference between two snapshots.

mod model;

pub use model::{Counts, DiffOptions, DiffOutline, Mentions, Row, RowRange, Selection};
