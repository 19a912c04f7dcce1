//! Virtual registers: on every path, a definition reaches each use with no kill between.

use cranelift_entity::SecondaryMap;
use passlens_base::graph::{Dominators, Node};
use rustc_hash::FxHashMap;

use super::Verifier;
use crate::{BlockId, InstId, VReg};

/// Edges that registers are followed over. Those that dominance vouches for take none.
const MOST_STEPS: usize = 100_000_000;

/// The last thing that a block does to a register.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Live,
    Killed,
    DefinedDead,
}

#[derive(Clone, Copy)]
enum Need {
    AtStartOf(BlockId),
    AtEndOf(BlockId),
}

#[derive(Default)]
struct Facts {
    states: FxHashMap<(BlockId, VReg), State>,
    def_counts: SecondaryMap<VReg, u32>,
    /// The block of the last definition.
    homes: SecondaryMap<VReg, Option<BlockId>>,
    /// Whether the register is killed, or defined dead, in a block that has successors.
    may_end_early: SecondaryMap<VReg, bool>,
    /// Where each register has to be live, with the instruction that reads it.
    needs: SecondaryMap<VReg, Vec<(Need, InstId)>>,
    steps: usize,
    /// Reads that no definition in their own block precedes.
    exposed: Vec<(VReg, InstId)>,
}

impl Verifier<'_> {
    pub(super) fn virtual_liveness(&mut self) {
        let function = self.function;
        if function.vregs().len() == 0 {
            return;
        }
        let mut facts = Facts::default();
        for &block in function.blocks() {
            for head in function.top_level_insts(block).filter(|&head| !function[head].is_debug()) {
                function.bundle(head).for_each(|inst| self.virtual_reads(inst, &mut facts));
                function.bundle(head).for_each(|inst| self.virtual_kills(inst, &mut facts));
                function.bundle(head).for_each(|inst| self.virtual_defs(inst, &mut facts));
            }
        }
        for &(reg, inst) in facts.exposed.iter().filter(|(reg, _)| facts.def_counts[*reg] == 0) {
            self.bad_inst(inst, &format!("{} is read, and never defined", self.name(reg)));
        }
        for (&(block, reg), &state) in &facts.states {
            facts.may_end_early[reg] |= state != State::Live && !function[block].edges().is_empty();
        }
        let (dominators, mut visitor) = (Dominators::new(&function.cfg()), SecondaryMap::new());
        for reg in function.vregs() {
            if facts.def_counts[reg] > 0 && !self.is_dominated(reg, &facts, &dominators) {
                self.follow_backwards(reg, &mut facts, &mut visitor);
            }
            if facts.steps > MOST_STEPS {
                let millions = MOST_STEPS / 1_000_000;
                return self.report(None, |function| {
                    let name = &function.name;
                    format!("`{name}` is too large to verify: following its registers takes over {millions} million steps")
                });
            }
        }
    }

    /// The usual case, which needs no search: a definition dominates every read, and no kill can
    /// lie between.
    fn is_dominated(&self, reg: VReg, facts: &Facts, dominators: &Dominators) -> bool {
        let node = |block| Node::new(self.function.block_position(block));
        let Some(home) = facts.homes[reg].filter(|_| !facts.may_end_early[reg]) else {
            return false;
        };
        facts.needs[reg].iter().all(|&(need, _)| match need {
            Need::AtStartOf(block) => {
                block != home && dominators.dominates(node(home), node(block))
            }
            Need::AtEndOf(block) => {
                !self.function[block].edges().is_empty()
                    && dominators.dominates(node(home), node(block))
            }
        })
    }

    fn virtual_reads(&mut self, id: InstId, facts: &mut Facts) {
        let (inst, block) = (&self.function[id], self.function.block_of(id));
        for (index, operand) in inst.operands.iter().enumerate() {
            let read = operand.as_reg().filter(|operand| operand.reads());
            let Some(reg) = read.and_then(|operand| operand.reg.virt()) else { continue };
            if inst.is_phi() {
                let from = inst.operands.get(index + 1).and_then(|operand| operand.block());
                facts.needs[reg].extend(from.map(|from| (Need::AtEndOf(from), id)));
                facts.exposed.push((reg, id));
                continue;
            }
            match facts.states.get(&(block, reg)) {
                Some(State::Live) => {}
                Some(State::Killed) => {
                    self.bad_inst(id, &format!("{} is read after it is `killed`", self.name(reg)));
                }
                Some(State::DefinedDead) | None => {
                    facts.needs[reg].push((Need::AtStartOf(block), id));
                    facts.exposed.push((reg, id));
                }
            }
        }
    }

    fn virtual_kills(&self, id: InstId, facts: &mut Facts) {
        let inst = &self.function[id];
        let kills = inst.uses().filter(|it| it.reads() && it.is_kill() && !inst.is_phi());
        for reg in kills.filter_map(|operand| operand.reg.virt()) {
            facts.states.insert((self.function.block_of(id), reg), State::Killed);
        }
    }

    fn virtual_defs(&mut self, id: InstId, facts: &mut Facts) {
        for def in self.function[id].defs() {
            let Some(reg) = def.reg.virt() else { continue };
            let state = if def.is_dead() { State::DefinedDead } else { State::Live };
            facts.states.insert((self.function.block_of(id), reg), state);
            facts.homes[reg] = Some(self.function.block_of(id));
            facts.def_counts[reg] += 1;
            if facts.def_counts[reg] == 2 && self.function.is_ssa() {
                self.bad_inst(id, &format!("{} is defined twice in SSA form", self.name(reg)));
            }
        }
    }

    /// `visitor` has, for each block, the last register that was followed through it.
    fn follow_backwards(
        &mut self,
        reg: VReg,
        facts: &mut Facts,
        visitor: &mut SecondaryMap<BlockId, Option<VReg>>,
    ) {
        let function = self.function;
        let mut pending = std::mem::take(&mut facts.needs[reg]);
        while let Some((need, reader)) = pending.pop().filter(|_| facts.steps <= MOST_STEPS) {
            let block = match need {
                Need::AtEndOf(block) => block,
                Need::AtStartOf(block) => {
                    let predecessors = function[block].predecessors();
                    facts.steps += predecessors.len();
                    pending.extend(predecessors.iter().map(|&from| (Need::AtEndOf(from), reader)));
                    continue;
                }
            };
            if visitor[block].replace(reg) == Some(reg) {
                continue;
            }
            let fault = match facts.states.get(&(block, reg)) {
                Some(State::Live) => continue,
                Some(State::Killed) => format!("`{}` kills it", function[block].label()),
                _ if function.block_position(block) == 0 => "not every path defines it".into(),
                _ => {
                    pending.push((Need::AtStartOf(block), reader));
                    continue;
                }
            };
            return self.bad_inst(reader, &format!("{} is read, but {fault}", self.name(reg)));
        }
    }
}
