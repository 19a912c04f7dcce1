//! Virtual registers: on every path, a definition reaches each use with no kill between.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Verifier;
use crate::{BlockId, InstId, VReg};

/// The last thing that a block does to a register.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Live,
    Killed,
    DefinedDead,
}

#[derive(Default)]
struct Facts {
    states: FxHashMap<(BlockId, VReg), State>,
    def_counts: SecondaryMap<VReg, u32>,
    /// The blocks that have to hand each register on, with the instruction that reads it.
    needed_from: SecondaryMap<VReg, Vec<(BlockId, InstId)>>,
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
        let mut visitor = SecondaryMap::new();
        for reg in function.vregs() {
            if facts.def_counts[reg] > 0 {
                self.follow_backwards(reg, &mut facts, &mut visitor);
            }
        }
    }

    fn virtual_reads(&mut self, id: InstId, facts: &mut Facts) {
        let (inst, block) = (&self.function[id], self.function.block_of(id));
        for (index, operand) in inst.operands.iter().enumerate() {
            let read = operand.as_reg().filter(|operand| operand.reads());
            let Some(reg) = read.and_then(|operand| operand.reg.virt()) else { continue };
            if inst.is_phi() {
                let from = inst.operands.get(index + 1).and_then(|operand| operand.block());
                facts.needed_from[reg].extend(from.map(|from| (from, id)));
                facts.exposed.push((reg, id));
                continue;
            }
            match facts.states.get(&(block, reg)) {
                Some(State::Live) => {}
                Some(State::Killed) => {
                    self.bad_inst(id, &format!("{} is read after it is `killed`", self.name(reg)));
                }
                Some(State::DefinedDead) | None => {
                    let predecessors = self.function[block].predecessors().iter();
                    facts.needed_from[reg].extend(predecessors.map(|&from| (from, id)));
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
        let mut pending = std::mem::take(&mut facts.needed_from[reg]);
        while let Some((block, reader)) = pending.pop() {
            if visitor[block].replace(reg) == Some(reg) {
                continue;
            }
            let fault = match facts.states.get(&(block, reg)) {
                Some(State::Live) => continue,
                Some(State::Killed) => format!("`{}` kills it", function[block].label()),
                _ if function.block_position(block) == 0 => "not every path defines it".into(),
                _ => {
                    pending.extend(function[block].predecessors().iter().map(|&b| (b, reader)));
                    continue;
                }
            };
            return self.bad_inst(reader, &format!("{} is read, but {fault}", self.name(reg)));
        }
    }
}
