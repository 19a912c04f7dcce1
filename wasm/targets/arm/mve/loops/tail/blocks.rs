//! Follows the mask through the loop, and judges each VPT block by what its mask is made of.

use std::collections::BTreeMap;

use crate::arm::{Traits, op, reg};
use passlens_mir::{Inst, InstId};

use super::instructions::{MaskUse, mask_use};
use crate::arm::instructions::vector::{self, Arm};
use crate::arm::mve::loops::candidate::Candidate;
use crate::arm::mve::loops::checklist::{Checklist, Failure};
use crate::arm::mve::loops::checks::Check;
use crate::arm::words::name;

/// The value of `$vpr`. A predicated write narrows it, and any other replaces it.
#[derive(Clone, Copy, Default)]
pub struct Mask {
    /// The write that last replaced it; `None` while it is what the iteration began with.
    origin: Option<InstId>,
    writes: usize,
    has_vctp: bool,
}

impl Mask {
    pub fn is_only_vctp(self) -> bool {
        self.has_vctp && self.writes == 1
    }

    fn after(self, id: InstId, write: &Inst) -> Self {
        let replaced = Self { origin: Some(id), ..Self::default() };
        let base = if vector::is_masked(write) { self } else { replaced };
        Self { writes: base.writes + 1, has_vctp: base.has_vctp || vector::is_vctp(write), ..base }
    }
}

pub struct VptBlock {
    pub opener: InstId,
    /// When the block opens.
    pub mask: Mask,
    pub members: Vec<InstId>,
    /// For a VPST, the VCMP that made its mask, if the compared values are unchanged since.
    pub compare_before: Option<InstId>,
}

struct Survey<'a> {
    candidate: &'a Candidate<'a>,
    /// The mask that each member of a block runs under.
    masks: BTreeMap<InstId, Mask>,
}

pub fn check(candidate: &Candidate, checklist: &mut Checklist) -> Vec<VptBlock> {
    let mut survey = Survey { candidate, masks: BTreeMap::new() };
    let (mut blocks, mut orphans, mut mask) = (Vec::<VptBlock>::new(), vec![], Mask::default());
    for (id, inst) in candidate.insts() {
        if mask_use(inst) == MaskUse::Predicate {
            survey.masks.insert(id, mask);
            blocks.last_mut().map_or(&mut orphans, |block| &mut block.members).push(id);
        }
        if vector::writes_mask(inst) {
            mask = mask.after(id, inst);
        }
        if vector::opens_block(inst) {
            let compare_before = survey.compare_before(id);
            blocks.push(VptBlock { opener: id, mask, members: vec![], compare_before });
        }
    }
    checklist.record(Check::InBlock, orphans.into_iter().map(|inst| survey.orphan(inst)));
    checklist.record(Check::UnderVctp, None);
    checklist.record(Check::NoElse, None);
    for (rule, failure) in blocks.iter().flat_map(|block| survey.faults(block)) {
        checklist.record(rule, [failure]);
    }
    blocks
}

impl Survey<'_> {
    fn inst(&self, id: InstId) -> &Inst {
        &self.candidate.function[id]
    }

    fn compare_before(&self, opener: InstId) -> Option<InstId> {
        let defs = &self.candidate.defs;
        let compare =
            defs.local_def(opener, reg::VPR).filter(|&it| vector::is_vcmp(self.inst(it)))?;
        let mut compared =
            vector::COMPARED.iter().filter_map(|&it| self.inst(compare).reg_at(it).phys());
        let is_unchanged = compared.all(|reg| defs.have_same_def(compare, opener, reg));
        (self.inst(opener).opcode == op::MVE_VPST && is_unchanged).then_some(compare)
    }

    fn is_under_vctp(&self, inst: InstId) -> bool {
        self.masks.get(&inst).is_some_and(|mask| mask.has_vctp)
            && vector::arm(self.inst(inst)) != Arm::Else
    }

    fn faults(&self, block: &VptBlock) -> Vec<(Check, Failure)> {
        let has_else = block.members.iter().any(|&it| vector::arm(self.inst(it)) == Arm::Else);
        if (block.mask.has_vctp && !has_else) || self.is_harmless_vpt(block) {
            return vec![];
        }
        if let [only] = block.members[..]
            && vector::is_vpt(self.inst(block.opener))
            && vector::is_vctp(self.inst(only))
        {
            let cause = "a `VPT` block holds nothing but the `VCTP`, and LLVM cannot empty it";
            let remedy =
                "Make the `VCTP` first, and compare under it: `vcmp…q_m(a, b, vctp32q(n))`.";
            return vec![(Check::UnderVctp, Failure::new(block.opener, cause, remedy).see([only]))];
        }
        block.members.iter().filter_map(|&member| self.fault(member)).collect()
    }

    /// A block that a VPT opens needs no VCTP if its lanes past the end cannot be seen, or if it
    /// compares values that were made under the VCTP, perhaps with one from outside the loop.
    fn is_harmless_vpt(&self, VptBlock { opener, members, .. }: &VptBlock) -> bool {
        let is_visible = |inst: &Inst| {
            let reduces = Traits::of(inst.opcode).is_horizontal_reduction();
            inst.may_load() || inst.may_store() || reduces || vector::is_vctp(inst)
        };
        if !vector::is_vpt(self.inst(*opener)) {
            return false;
        }
        if !members.iter().any(|&member| is_visible(self.inst(member))) {
            return true;
        }
        let Candidate { function, defs, header, .. } = self.candidate;
        let compared =
            || vector::COMPARED.iter().filter_map(|&it| function[*opener].reg_at(it).phys());
        let is_masked =
            |reg| defs.unique_def(*opener, reg).is_some_and(|it| self.is_under_vctp(it));
        let is_invariant =
            |reg| defs.all_defs(*opener, reg).iter().all(|&def| function.block_of(def) != *header);
        compared().any(is_masked) && compared().all(|reg| is_masked(reg) || is_invariant(reg))
    }

    fn fault(&self, member: InstId) -> Option<(Check, Failure)> {
        let inst = self.inst(member);
        let is_fine = match vector::is_vctp(inst) {
            true => vector::arm(inst) == Arm::Then,
            false => vector::writes_mask(inst) || self.is_under_vctp(member),
        };
        match vector::arm(inst) {
            _ if is_fine => None,
            Arm::Else => Some((Check::NoElse, self.on_else_arm(member))),
            _ => Some((Check::UnderVctp, self.outside_vctp(member))),
        }
    }

    fn on_else_arm(&self, member: InstId) -> Failure {
        let cause = format!(
            "{} is on the else arm of its block, so it runs on lanes past the end",
            name(self.candidate.function, member)
        );
        let remedy = "Give the else branch a comparison of its own under the `VCTP`, as in \
                      `vcmpleq_m(a, b, p)`, instead of inverting the mask.";
        Failure::new(member, cause, remedy)
    }

    fn outside_vctp(&self, member: InstId) -> Failure {
        let function = self.candidate.function;
        let origin = self.masks.get(&member).and_then(|mask| mask.origin);
        let source = origin.map_or("before the iteration".into(), |it| name(function, it));
        let cause = format!(
            "{} runs under a mask from {source} that the `VCTP` does not limit",
            name(function, member)
        );
        let remedy = match origin.map(|origin| &function[origin]) {
            Some(reload) if reload.may_load() => {
                "The mask is reloaded because there is one mask register: use only the `VCTP` and \
                 masks that `vcmp…q_m` derives from it, one after the other."
            }
            _ => "Derive every mask from the `VCTP`'s: compare with `vcmp…q_m(a, b, p)`.",
        };
        Failure::new(member, cause, remedy).see(origin)
    }

    fn orphan(&self, inst: InstId) -> Failure {
        let cause = format!(
            "{} is predicated, but no `VPT` or `VPST` comes before it",
            name(self.candidate.function, inst)
        );
        Failure::new(inst, cause, "Run `arm-mve-vpt` first, or add the `MVE_VPST`.")
    }
}
