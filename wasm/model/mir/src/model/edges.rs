//! The edges between blocks. Branches are the caller's business.

use passlens_base::graph::Cfg;

use super::{BlockId, Function, Probability, Successor};

impl Function {
    /// The graph of the blocks; a node's index is the block's position in [`Self::blocks`].
    pub fn cfg(&self) -> Cfg {
        let edges = self.blocks().iter().enumerate().flat_map(|(from, &block)| {
            self[block].successors().map(move |to| (from, self.block_position(to)))
        });
        Cfg::new(self.blocks().len(), edges)
    }

    pub fn add_successor(&mut self, from: BlockId, to: BlockId, probability: Option<Probability>) {
        self[from].successors.push(Successor { block: to, probability });
        self[to].predecessors.push(from);
    }

    /// Removes the first such edge. The other probabilities stay, until they are normalized.
    pub fn remove_successor(&mut self, from: BlockId, to: BlockId) -> Option<Successor> {
        let position = self[from].successors().position(|block| block == to)?;
        self.forget_predecessor(to, from);
        Some(self[from].successors.remove(position))
    }

    fn forget_predecessor(&mut self, block: BlockId, predecessor: BlockId) {
        let predecessors = &mut self[block].predecessors;
        if let Some(position) = predecessors.iter().position(|&other| other == predecessor) {
            predecessors.remove(position);
        }
    }

    /// Redirects an edge. If there already is one to `new`, that takes over the probability.
    pub fn replace_successor(&mut self, from: BlockId, old: BlockId, new: BlockId) {
        let position = |to| self[from].successors().position(|block| block == to);
        match (position(old), position(new)) {
            (Some(edge), None) => {
                self[from].successors[edge].block = new;
                self.forget_predecessor(old, from);
                self[new].predecessors.push(from);
            }
            (Some(edge), Some(kept)) if edge != kept => {
                let edges = &mut self[from].successors;
                if let (Some(a), Some(b)) = (edges[kept].probability, edges[edge].probability) {
                    edges[kept].probability = Some(a.saturating_add(b));
                }
                self.remove_successor(from, old);
            }
            _ => {}
        }
    }

    /// Gives all edges that leave `from` to `to`, with their probabilities.
    pub fn transfer_successors(&mut self, from: BlockId, to: BlockId) {
        for edge in std::mem::take(&mut self[from].successors) {
            self.forget_predecessor(edge.block, from);
            self.add_successor(to, edge.block, edge.probability);
        }
    }

    pub fn normalize_probabilities(&mut self, block: BlockId) {
        let edges = &mut self[block].successors;
        let shares = Probability::normalized(edges.iter().map(|edge| edge.probability));
        for (edge, share) in edges.iter_mut().zip(shares) {
            edge.probability = Some(share);
        }
    }
}
