//! Where instructions may stand, and that each definition dominates its uses.

use cranelift_entity::SecondaryMap;
use passlens_base::graph::{Cfg, Dominators};

use super::{Checked, Fault, require};
use crate::{BlockId, Function, InstId, Op, Value};

#[derive(Clone, Copy)]
enum Use {
    By(InstId),
    /// By a `phi`, at the end of the block that the value comes from.
    EdgeTo(BlockId),
}

struct Flow<'a> {
    function: &'a Function,
    cfg: Cfg,
    dominators: Dominators,
    positions: SecondaryMap<InstId, usize>,
    /// For each block, the edges into it from blocks that it does not dominate.
    entrances: SecondaryMap<BlockId, usize>,
}

pub fn faults(function: &Function) -> Vec<Fault> {
    let (cfg, mut positions) = (function.cfg(), SecondaryMap::new());
    function.insts().enumerate().for_each(|(position, id)| positions[id] = position);
    let (dominators, mut entrances) = (Dominators::new(&cfg), SecondaryMap::new());
    for block in function.blocks.keys() {
        let enters = |&&from: &&_| {
            dominators.is_reachable(from) && !dominators.dominates(block.node(), from)
        };
        entrances[block] = cfg.predecessors(block.node()).iter().filter(enters).count();
    }
    let flow = Flow { function, dominators, cfg, positions, entrances };
    let mut faults = vec![];
    for block in function.blocks.keys() {
        let mut is_at_top = true;
        for id in function.insts_of(block) {
            let checked = flow.place(id, is_at_top).and_then(|()| flow.operands(id, block));
            faults.extend(checked.err().map(|rule| (id, rule)));
            is_at_top &= matches!(function[id].op, Op::Phi(_) | Op::Debug { .. });
        }
    }
    faults
}

impl Flow<'_> {
    fn place(&self, id: InstId, is_at_top: bool) -> Checked {
        let op = &self.function[id].op;
        require(is_at_top || !matches!(op, Op::Phi(_)), "a `phi` must be at the top of its block")?;
        require(is_at_top || !op.is_pad(), "a pad must come straight after its block's `phi`s")?;
        let Some(successors) = op.successors() else { return Ok(()) };
        require(self.function.next(id).is_none(), "a terminator must end its block")?;
        require(!successors.contains(&BlockId::ENTRY), "nothing may branch to the entry block")
    }

    fn operands(&self, id: InstId, block: BlockId) -> Checked {
        match &self.function[id].op {
            Op::Phi(incoming) => {
                self.phi_edges(incoming, block)?;
                incoming
                    .iter()
                    .try_for_each(|&(value, from)| self.reaches(value, from, Use::EdgeTo(block)))
            }
            op => op
                .operands()
                .into_iter()
                .try_for_each(|value| self.reaches(value, block, Use::By(id))),
        }
    }

    fn phi_edges(&self, incoming: &[(Value, BlockId)], block: BlockId) -> Checked {
        const ONE_EACH: &str = "a `phi` must have one entry for each edge into its block";
        let edges = self.cfg.predecessors(block.node());
        require(edges.len() == incoming.len(), ONE_EACH)?;
        let (mut edges, mut entries) = (edges.to_vec(), incoming.to_vec());
        edges.sort();
        entries.sort_by_key(|&(_, from)| from);
        require(entries.iter().map(|(_, from)| from.node()).eq(edges), ONE_EACH)?;
        let agree = entries.windows(2).all(|pair| pair[0].1 != pair[1].1 || pair[0] == pair[1]);
        require(agree, "a `phi` must have the same value on all edges from one block")
    }

    fn reaches(&self, value: Value, block: BlockId, user: Use) -> Checked {
        let Value::Inst(definition) = value else { return Ok(()) };
        let home = self.function.block_of(definition).ok_or("an operand has been removed")?;
        let dominates = |a: BlockId, b: BlockId| self.dominators.dominates(a.node(), b.node());
        let is_known = match (&self.function[definition].op, user) {
            _ if !self.dominators.is_reachable(block.node()) => true,
            (Op::Invoke { normal, .. }, Use::EdgeTo(successor)) if home == block => {
                successor == *normal
            }
            (Op::Invoke { normal, .. }, _) => {
                self.entrances[*normal] == 1
                    && dominates(home, *normal)
                    && dominates(*normal, block)
            }
            (_, Use::By(user)) if home == block => {
                self.positions[definition] < self.positions[user]
            }
            _ => dominates(home, block),
        };
        require(is_known, "an operand's definition does not dominate this use")
    }
}
