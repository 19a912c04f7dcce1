//! Dominators, loops and layout for control-flow graphs.
//!
//! Nothing here recurses, and nothing assumes that a graph is reducible or wholly reachable.

mod cfg;
mod dominators;
pub mod layout;
mod loops;

pub use cfg::{Cfg, Node};
pub use dominators::Dominators;
pub use loops::{LoopId, Loops};

#[cfg(test)]
mod tests;
