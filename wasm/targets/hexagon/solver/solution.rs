//! What the solver has found.

use std::collections::{HashMap, HashSet};

use passlens_mir::{BlockId, InstId, VReg};

use super::Edge;
use crate::hexagon::lattice::Cell;

static TOP: Cell = Cell::TOP;

#[derive(Default)]
pub struct Solution {
    pub(super) facts: HashMap<VReg, Fact>,
    pub(super) edges: HashSet<Edge>,
    pub(super) blocks: HashSet<BlockId>,
    pub(super) insts: HashSet<InstId>,
}

pub(super) struct Fact {
    pub cell: Cell,
    /// Why the cell last moved, as a clause that starts with the register.
    pub why: String,
    /// The input that first made the cell as vague as it is.
    pub blame: Option<VReg>,
    /// For an unknown cell, where the chain of blame ends.
    pub origin: VReg,
}

impl Solution {
    pub fn cell(&self, reg: VReg) -> &Cell {
        self.facts.get(&reg).map_or(&TOP, |fact| &fact.cell)
    }

    pub fn executes(&self, inst: InstId) -> bool {
        self.insts.contains(&inst)
    }

    pub fn reaches(&self, block: BlockId) -> bool {
        self.blocks.contains(&block)
    }

    /// The first unknown value behind a register, and a clause that says why it is unknown.
    pub fn first_unknown(&self, reg: VReg) -> Option<(VReg, &str)> {
        let origin = self.facts.get(&reg).filter(|fact| fact.cell == Cell::Unknown)?.origin;
        Some((origin, &self.facts[&origin].why))
    }
}
