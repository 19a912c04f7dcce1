//! How many loops of a function use vectors, from its assembly alone.

use rustc_hash::FxHashSet;

use crate::read::assembly::{self, Instruction};
use crate::units::{self, Work};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    /// The tail-predicated ones are among these.
    pub vectorised: u32,
    pub tail_predicated: u32,
}

impl Tally {
    /// `None` for a target whose vector unit is not known. The assembly has to have its comments.
    pub fn of(triple: &str, function: &str) -> Option<Self> {
        let (unit, blocks) = (units::of(triple)?, assembly::blocks(function));
        let loops_with = |is_mark: &dyn Fn(&Instruction) -> bool| {
            let marked = blocks.iter().filter(|block| block.instructions.iter().any(is_mark));
            marked.filter_map(|block| block.header).collect::<FxHashSet<_>>().len() as u32
        };
        Some(Self {
            vectorised: loops_with(&|it| unit.work(it) != Work::Scalar && !it.is_spill()),
            tail_predicated: loops_with(&|it| unit.closes_tail_predicated_loop(it)),
        })
    }
}
