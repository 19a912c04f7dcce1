//! The registers that the operands show to be live on entry to each block, against LLVM's lists.

use std::collections::BTreeSet;

use passlens_analysis::{Budget, LiveRegs, Liveness};
use passlens_engine::{Invocation, Subtargets, Tool};
use passlens_isa::{PhysReg, Subtarget};
use passlens_mir::{BlockId, Function, Reserved};

use crate::conformance::Case;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lists {
    /// As the rewriter has just made them.
    Fresh,
    /// Later passes do not take a register off the list when they remove its last use.
    Stale,
}

/// One case for each block of the functions that have no virtual registers.
pub fn judge(name: &str, mir: &str, lists: Lists) -> Vec<Case> {
    let Ok(file) = super::read(mir, None) else { return vec![] };
    let call = Invocation::new(Tool::Llc, &[] as &[&str]);
    let mut subtargets = Subtargets::new(&call, file.triple.as_deref());
    let mut cases = vec![];
    for function in file.functions.iter().filter(|it| it.tracks_liveness() && !has_values(it)) {
        if let Some(subtarget) = subtargets.get(|name| function.attributes.get(name)) {
            cases.extend(of_function(name, function, &subtarget, lists));
        }
    }
    cases
}

fn has_values(function: &Function) -> bool {
    let mut operands = function.all_insts().flat_map(|inst| function[inst].reg_operands());
    operands.any(|operand| operand.reg.virt().is_some())
}

fn of_function(name: &str, function: &Function, subtarget: &Subtarget, lists: Lists) -> Vec<Case> {
    let (budget, reserved) = (Budget::new(usize::MAX), Reserved::new(function, subtarget));
    let liveness = Liveness::new(function, &budget).expect("the budget has no end");
    // LLVM does not list reserved registers.
    let smallest = |regs: Vec<PhysReg>| -> BTreeSet<_> {
        let regs = regs.into_iter().filter(|&reg| !reserved.contains(reg));
        let parts = regs.flat_map(|reg| reg.sub_regs().iter().copied().chain([reg]));
        parts.filter(|&part| part.sub_regs().is_empty() && !reserved.contains(part)).collect()
    };
    let is_entered_from_outside = |block: BlockId| {
        function.block_position(block) == 0 || function[block].attributes.landing_pad
    };
    let of_block = |block: BlockId| {
        let ours = smallest(liveness.on_entry(block).iter().filter_map(|it| it.phys()).collect());
        let mut listed = LiveRegs::default();
        function[block].live_ins.iter().for_each(|&live_in| listed.add_live_in(live_in));
        let listed = smallest(listed.largest(|_| true));
        // LLVM lists the whole register of a value of which only a part is read.
        let is_needed =
            |reg: PhysReg| reserved.contains(reg) || ours.iter().any(|it| it.overlaps(reg));
        let are_needed = function[block].live_ins.iter().all(|live_in| is_needed(live_in.reg));
        let agree = ours.is_subset(&listed) && (are_needed || lists == Lists::Stale);
        let fault = || format!("LLVM lists {listed:?}, we find {ours:?}");
        let name = format!("{name} @{} {}", function.name, function[block].label());
        Case::new(name, agree.then_some(()).ok_or_else(fault))
    };
    let blocks = function.blocks().iter().copied();
    blocks
        .filter(|&it| lists == Lists::Stale || !is_entered_from_outside(it))
        .map(of_block)
        .collect()
}
