//! Takes the `VCTP` out of a loop's VPT blocks, now that the hardware applies its mask.

use std::collections::BTreeSet;

use crate::arm::op;
use passlens_base::trace::Reason;
use passlens_mir::{At, Function, InstId, Operand, Reg};

use super::rules;
use super::tail::{Plan, VptBlock};
use crate::arm::instructions::BlockMask;
use crate::arm::instructions::vector::{self, Arm};
use crate::arm::words::{counted, name};

pub fn apply(function: &mut Function, plan: Plan) -> Vec<Reason> {
    let mut edit = Edit { function, dead: plan.dead, openers: vec![], reasons: vec![] };
    plan.blocks.iter().for_each(|block| edit.rewrite(block));
    let Edit { function, dead, openers, mut reasons } = edit;
    for &vctp in &plan.vctps {
        let message =
            format!("{} goes: the loop itself now makes this mask.", name(function, vctp));
        reasons.push(Reason::applied(&rules::DEAD_VCTP, message).about([vctp]));
    }
    dead.into_iter().chain(plan.vctps).for_each(|inst| function.remove(inst));
    openers.into_iter().for_each(|opener| recompute_mask(function, opener));
    reasons.extend(plan.notes);
    reasons
}

/// Nothing is removed until all blocks are done, because later ones look back at earlier ones.
struct Edit<'a> {
    function: &'a mut Function,
    dead: BTreeSet<InstId>,
    /// Those whose blocks change in length.
    openers: Vec<InstId>,
    reasons: Vec<Reason>,
}

impl Edit<'_> {
    fn rewrite(&mut self, block: &VptBlock) {
        let function = &*self.function;
        if block.mask.is_only_vctp() {
            self.dissolve(block);
        } else if block.members.iter().any(|&inst| vector::is_vctp(&function[inst])) {
            self.drop_vctp_from(block);
        } else if let Some(compare) = block.compare_before {
            self.fold_earlier_compare(compare, block.opener);
        }
    }

    /// Unpredicates the members up to and with the first that narrows the mask.
    fn dissolve(&mut self, VptBlock { opener, members, .. }: &VptBlock) {
        let narrowing = members.iter().position(|&inst| vector::writes_mask(&self.function[inst]));
        let freed = narrowing.map_or(&members[..], |position| &members[..=position]);
        freed.iter().for_each(|&inst| unpredicate(self.function, inst));
        self.dead.insert(*opener);
        let message = format!(
            "The `VPST` goes: it applied only the `VCTP`'s mask, so {} can do without a predicate.",
            counted(freed.len(), "instruction")
        );
        let reason = Reason::applied(&rules::BLOCK_REMOVED, message).about([*opener]);
        self.reasons.push(reason.about(freed.iter().copied()));
        if let Some(position) = narrowing {
            self.reopen_at(members[position]);
        }
    }

    fn reopen_at(&mut self, narrowing: InstId) {
        let function = &mut *self.function;
        let next = function.insts_after(narrowing).find(|&inst| !function[inst].is_debug());
        if next.is_none_or(|next| vector::arm(&function[next]) == Arm::None) {
            return;
        }
        if vector::is_vcmp(&function[narrowing]) {
            let message = "The rest of the block still depends on this compare, so it becomes a \
                           `VPT` that opens a shorter block.";
            return self.open_with(narrowing, narrowing, message);
        }
        let vpst = function.derive(narrowing, op::MVE_VPST).imm(0);
        let vpst = function.insert(At::Before(narrowing), vpst);
        self.openers.push(vpst);
        let message = "The mask changes inside the block, so a new `VPST` opens the rest of it.";
        self.reasons
            .push(Reason::applied(&rules::BLOCK_SHORTENED, message).about([vpst, narrowing]));
    }

    fn drop_vctp_from(&mut self, VptBlock { opener, members, .. }: &VptBlock) {
        let reason = if members.len() == 1 {
            self.dead.insert(*opener);
            Reason::applied(&rules::BLOCK_REMOVED, "The block goes: it held nothing but a `VCTP`.")
        } else {
            self.openers.push(*opener);
            Reason::applied(
                &rules::BLOCK_SHORTENED,
                "The block loses its `VCTP`, and gets a new mask.",
            )
        };
        self.reasons.push(reason.about([*opener]));
    }

    fn fold_earlier_compare(&mut self, compare: InstId, vpst: InstId) {
        let function = &*self.function;
        let between = || function.insts_after(compare).take_while(|&inst| inst != vpst);
        if self.dead.contains(&compare) || between().any(|it| vector::reads_mask(&function[it])) {
            return;
        }
        if vector::is_masked(&function[compare]) {
            let message = "LLVM takes this compare out of a VPT block that stays, so it loses \
                           that block's mask, and the block loses an instruction.";
            self.reasons
                .push(Reason::warning(&rules::WARN_FOLDED_COMPARE, message).about([compare]));
        }
        self.dead.insert(vpst);
        let message = "The compare and the `VPST` merge into one `VPT`: nothing between them uses \
                       the mask or changes what is compared.";
        self.open_with(compare, vpst, message);
    }

    /// Turns `compare` into a VPT in front of `place`.
    fn open_with(&mut self, compare: InstId, place: InstId, message: &str) {
        let function = &mut *self.function;
        let Some(opcode) = vector::vpt_for(&function[compare]) else { return };
        let comparison = &function[compare].operands[1..=vector::COMPARE_CONDITION];
        let vpt = function.derive(place, opcode).imm(0).operands(comparison).made_from([compare]);
        let vpt = function.insert(At::Before(place), vpt);
        self.openers.push(vpt);
        self.dead.insert(compare);
        let reason = Reason::applied(&rules::BLOCK_COMPARE_OPENS, message).about([vpt, compare]);
        self.reasons.push(reason.about(Some(place).filter(|&place| place != compare)));
    }
}

fn unpredicate(function: &mut Function, inst: InstId) {
    let inst = &mut function[inst];
    let Some(predicate) = vector::predicate(inst) else { return };
    inst.operands[predicate.arm] = Operand::Imm(Arm::None as i64);
    inst.reg_operand_mut(predicate.mask).into_iter().for_each(|mask| mask.set_reg(Reg::None));
}

fn recompute_mask(function: &mut Function, opener: InstId) {
    let following = function.insts_after(opener).filter(|&inst| !function[inst].is_debug());
    let rest = following.skip(1).map(|inst| vector::arm(&function[inst]));
    let mask = BlockMask::of([Arm::Then].into_iter().chain(rest.take_while(|&it| it != Arm::None)));
    function[opener].operands[0] = Operand::Imm(mask.encode());
}
