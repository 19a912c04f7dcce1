//! Intrinsics, by family. Each gives `None` for a name or for types that it has no semantics for.

mod arithmetic;
mod effects;
pub mod vectors;

use super::layout::Lanes;
use super::step::Step;
use crate::processor;

/// The name has neither `llvm.` nor types.
pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    // A test of a target's intrinsic need not name that target.
    (processor::all().find_map(|processor| processor.intrinsic(name, x)))
        .or_else(|| arithmetic::run(name, x))
        .or_else(|| vectors::run(name, x))
        .or_else(|| effects::run(name, x))
}
