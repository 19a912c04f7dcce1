//! Which of its caller's registers a function saves.

use passlens_isa::{PhysReg, Target};
use passlens_mir::{Function, Inst, InstFlags};

use super::calls::is_callee_saved;
use crate::Roles;

pub struct Prologue {
    /// Whether each register of the caller's that the function writes is saved. Until the prologue
    /// is inserted, none is.
    pub is_inserted: bool,
    stored: Vec<PhysReg>,
}

impl Prologue {
    pub(super) fn of(function: &Function, target: Target, roles: &Roles) -> Self {
        let insts = || function.all_insts().map(|id| &function[id]);
        let stores =
            insts().filter(|it| it.flags.contains(InstFlags::FRAME_SETUP) && it.opcode.may_store());
        let reads = stores.flat_map(Inst::uses).filter(|it| it.reads());
        let mut stored: Vec<_> = reads.filter_map(|it| it.reg.phys()).collect();
        let live_ins = function[function.blocks()[0]].live_ins.iter().map(|it| it.reg);
        let mut saved: Vec<_> = stored.iter().copied().chain(live_ins).collect();
        saved.sort_unstable();
        saved.dedup();
        let is_inserted = (insts().flat_map(Inst::defs).filter_map(|it| it.reg.phys()))
            .filter(|&reg| is_callee_saved(target, reg) && !roles.is_plumbing(reg))
            .all(|reg| saved.iter().any(|it| it.overlaps(reg)));
        stored.retain(|&reg| !roles.is_plumbing(reg));
        Self { is_inserted, stored }
    }

    pub fn saves(&self, reg: PhysReg) -> bool {
        self.stored.contains(&reg)
    }
}
