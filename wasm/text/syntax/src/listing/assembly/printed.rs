//! Carries the edges of machine code over to the assembly that was printed from it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::listing::{Edge, Listing, Syntax};

impl Listing {
    /// `None` unless this is assembly, and each of its blocks is one of `machine`'s.
    pub fn edges_as_printed_from(&self, machine: &Self) -> Option<Vec<Edge>> {
        if (self.syntax, machine.syntax) != (Syntax::Assembly, Syntax::Machine) {
            return None;
        }
        let homes = self.homes_of_blocks(machine)?;
        let mut seen = FxHashSet::default();
        let carry = |edge: &Edge| {
            let [from, to] = [edge.from, edge.to].map(|block| homes[block as usize]);
            let runs_on = edge.to > 0 && to == homes[edge.to as usize - 1];
            (!runs_on && seen.insert((from, to))).then(|| Edge { from, to, ..edge.clone() })
        };
        Some(machine.edges.iter().filter_map(carry).collect())
    }

    /// The block of assembly that holds each machine block. Without the printer's comments, a block
    /// that is only fallen into has no label, and so is part of the one before it.
    pub fn homes_of_blocks(&self, machine: &Self) -> Option<Vec<u32>> {
        let mut labelled: FxHashMap<_, u32> =
            self.blocks.iter().map(|block| block.number).zip(0..).skip(1).collect();
        let mut home = 0;
        let homes = machine.blocks.iter().map(|block| {
            home = labelled.remove(&block.number).unwrap_or(home);
            home
        });
        let homes = homes.collect();
        (labelled.is_empty() && !self.blocks.is_empty()).then_some(homes)
    }
}
