//! Lanai's MIR beyond its tables, and how it changed since LLVM 3.9.

use passlens_isa::Opcode;
use passlens_mir::{Addition, Change, Filler, Inst, MirRules};

use super::{Lanai, op};

impl MirRules for Lanai {
    fn know_old_releases(&self) -> bool {
        true
    }

    fn plain_branch_is_conditional(&self, inst: &Inst) -> Option<bool> {
        matches!(inst.opcode, op::BT | op::BRCC).then_some(inst.opcode == op::BRCC)
    }

    fn addition(&self, opcode: Opcode) -> Option<Addition> {
        let (change, fillers) = (Change::CallFrameOperand, &[Filler::Zero]);
        (opcode == op::ADJCALLSTACKDOWN).then_some(Addition { change, position: 1, fillers })
    }
}
