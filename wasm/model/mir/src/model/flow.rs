//! The successors that a block's instructions imply, for blocks that do not list theirs.

use rustc_hash::FxHashSet;

use super::{BlockId, Function, Inst, Operand};

/// Returns, jumps and traps of the common foreign targets, which have no tables to ask.
const FOREIGN_BARRIERS: &[&str] = &[
    "B",
    "BA",
    "BCTR",
    "BCTR8",
    "BLR8",
    "BR",
    "BRK",
    "GOTO",
    "J",
    "JR",
    "PseudoBR",
    "PseudoBRIND",
    "PseudoRET",
    "PseudoReturn",
    "PseudoReturn64",
    "PseudoTAIL",
    "RetRA",
    "Return",
    "S_BRANCH",
    "TRAP",
    "UNREACHABLE",
];
const FOREIGN_BARRIER_PREFIXES: &[&str] =
    &["RET", "ERET", "IRET", "JMP", "TAILJMP", "TCRETURN", "S_ENDPGM", "S_SETPC", "SI_RETURN"];

impl Function {
    fn is_barrier(&self, inst: &Inst) -> bool {
        if inst.opcode.foreign_index().is_none() {
            return inst.opcode.is_barrier();
        }
        let name = self.names.opcode(inst.opcode);
        FOREIGN_BARRIERS.contains(&name)
            || FOREIGN_BARRIER_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
    }

    /// Whether control can run past the block's last instruction.
    pub fn may_fall_through(&self, block: BlockId) -> bool {
        let is_head = |&inst: &_| !self.is_inside_bundle(inst) && !self[inst].is_debug();
        let last = self.insts_backwards(block).find(is_head);
        !last.is_some_and(|head| self.bundle(head).any(|inst| self.is_barrier(&self[inst])))
    }

    /// The blocks that operands name, and then the one that it falls into.
    pub(crate) fn implied_successors(&self, block: BlockId) -> Vec<BlockId> {
        let insts = self.top_level_insts(block).map(|inst| &self[inst]);
        let operands = insts.filter(|inst| !inst.is_phi()).flat_map(|inst| &inst.operands);
        let next = self.next_block(block).filter(|_| self.may_fall_through(block));
        let mut seen = FxHashSet::default();
        operands.filter_map(Operand::block).chain(next).filter(|&to| seen.insert(to)).collect()
    }
}
