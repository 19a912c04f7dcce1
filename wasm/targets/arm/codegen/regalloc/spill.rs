//! Keeps a register in a stack slot, or computes it anew, around each instruction that names it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::arm::{class, op};
use passlens_base::trace::Reason;
use passlens_isa::{Subtarget, op as generic};
use passlens_mir::{
    At, FrameIndex, Function, Inst, InstId, MemFlags, MemOperand, Operand, Pointer, Reg, RegFlags,
    RegOperand, StackKind, VReg, print_reg,
};
use passlens_pass::Context;

use super::liveness::{Liveness, width};
use super::rules;
use crate::arm::codegen::lanes;
use crate::arm::codegen::modes::{always, by_mode};

#[derive(Default)]
pub struct Spiller {
    temporaries: BTreeSet<VReg>,
    /// `None` for a register that is computed anew.
    pub slots: BTreeMap<VReg, Option<FrameIndex>>,
}

/// The one instruction that defines a register from no other.
pub fn recomputable(function: &Function, reg: VReg) -> Option<InstId> {
    let def = function.def_of(reg)?;
    let inst = &function[def];
    let reads_pool = inst.memory.iter().any(|access| access.pointer == Some(Pointer::ConstantPool));
    let is_pure = !inst.may_store() && !inst.has_side_effects() && (!inst.may_load() || reads_pool);
    let is_whole = inst.defs().all(|def| def.reg == Reg::Virt(reg) && def.sub_reg.is_none());
    (is_pure && is_whole && inst.uses().next().is_none()).then_some(def)
}

impl Spiller {
    /// Whether the register only carries a spilled value to or from one instruction.
    pub fn made(&self, reg: VReg) -> bool {
        self.temporaries.contains(&reg)
    }

    pub fn spill(
        &mut self,
        function: &mut Function,
        liveness: &Liveness,
        reg: VReg,
        shortage: &str,
        context: &mut Context,
    ) {
        let class = function.class_of(reg).unwrap_or(class::rGPR);
        let operands = function.defs_of(reg).into_iter().chain(function.uses_of(reg));
        let mut users: BTreeSet<_> = operands.map(|operand| operand.inst).collect();
        let (name, class_name) = (print_reg(function, reg), class.name());
        let crowded = format!("No `{class_name}` register is free for all the life of `{name}`");

        if let Some(def) = recomputable(function, reg) {
            users.remove(&def);
            let copies: Vec<_> =
                users.into_iter().map(|user| self.recompute(function, reg, def, user)).collect();
            function.remove(def);
            self.slots.insert(reg, None);
            let message =
                format!("{crowded}, so this constant is made anew before each use. {shortage}");
            context.reason(Reason::applied(&rules::RECOMPUTED, message).about([def]).about(copies));
            return;
        }
        let bytes = 4 * u64::from(width(function, reg));
        let slot = function.frame.add_object(StackKind::SpillSlot, bytes, bytes.min(8));
        self.slots.insert(reg, Some(slot));
        let defined =
            liveness.variables_of(function, reg).map(|lane| liveness.definition_counts[lane] > 0);
        let slot = Slot { index: slot, defined: defined.collect(), subtarget: context.subtarget };
        let definitions: Vec<_> = function.defs_of(reg).iter().map(|def| def.inst).collect();
        let moves: Vec<_> = users
            .into_iter()
            .flat_map(|user| self.through_slot(function, reg, &slot, user))
            .collect();
        let message = format!(
            "{crowded}, and its rivals are used more densely, so it is spilled. {shortage}"
        );
        let mut reason = Reason::applied(&rules::SPILLED, message).about(definitions).about(moves);
        reason.remedy =
            Some("Keep fewer values alive at once: load each nearer to its use.".into());
        context.reason(reason);
    }

    fn recompute(
        &mut self,
        function: &mut Function,
        reg: VReg,
        def: InstId,
        user: InstId,
    ) -> InstId {
        let temporary = function.new_vreg(function.class_of(reg).unwrap_or(class::rGPR));
        self.temporaries.insert(temporary);
        let mut again = function.duplicate(def);
        named(&mut again, reg).for_each(|operand| operand.reg = temporary.into());
        named(&mut function[user], reg).for_each(|operand| operand.reg = temporary.into());
        function.insert(At::Before(user), again)
    }

    fn through_slot(
        &mut self,
        function: &mut Function,
        reg: VReg,
        slot: &Slot,
        user: InstId,
    ) -> Vec<InstId> {
        let whole = function.class_of(reg).unwrap_or(class::rGPR);
        let operands: Vec<RegOperand> =
            named(&mut function[user], reg).map(|operand| *operand).collect();
        // A copy of one part needs a register for that part only.
        let part = operands[0]
            .sub_reg
            .filter(|_| operands.len() == 1 && function[user].opcode == generic::COPY);
        let carried = lanes::of_part(whole, part);
        let class =
            if part.is_some() { lanes::class_of_width(carried.len() as u32) } else { whole };
        let temporary = function.new_vreg(class);
        self.temporaries.insert(temporary);
        for operand in named(&mut function[user], reg) {
            operand.reg = temporary.into();
            if part.is_some() {
                operand.sub_reg = None;
                operand.flags.remove(RegFlags::UNDEF.when(operand.is_def()));
            }
        }

        let mut made = Vec::new();
        let keeps_rest =
            |operand: &RegOperand| operand.is_use() || part.is_none() && operand.sub_reg.is_some();
        if operands.iter().any(|operand| keeps_rest(operand) && !operand.is_undef()) {
            let loads = slot.moves(function, user, temporary, carried.clone(), true);
            made.extend(loads.into_iter().map(|load| function.insert(At::Before(user), load)));
        }
        if operands.iter().any(RegOperand::is_def) && function[user].opcode != generic::IMPLICIT_DEF
        {
            let stores = slot.moves(function, user, temporary, carried, false);
            made.extend(
                stores.into_iter().rev().map(|store| function.insert(At::After(user), store)),
            );
        }
        made
    }
}

fn named(inst: &mut Inst, reg: VReg) -> impl Iterator<Item = &mut RegOperand> {
    inst.reg_operands_mut().filter(move |operand| operand.reg == Reg::Virt(reg))
}

struct Slot<'a> {
    index: FrameIndex,
    /// For each lane, whether anything defines it.
    defined: Vec<bool>,
    subtarget: &'a Subtarget,
}

impl Slot<'_> {
    /// Moves the lanes `carried` of the slot to or from `reg`, one D register at a time.
    fn moves(
        &self,
        function: &Function,
        user: InstId,
        reg: VReg,
        carried: Range<u32>,
        is_load: bool,
    ) -> Vec<Inst> {
        let is_core = function.class_of(reg).is_some_and(lanes::is_core);
        let (step, load, store) = match carried.len() {
            1 if is_core => (
                1,
                by_mode(self.subtarget, op::LDRi12, op::t2LDRi12),
                by_mode(self.subtarget, op::STRi12, op::t2STRi12),
            ),
            1 => (1, op::VLDRS, op::VSTRS),
            _ => (2, op::VLDRD, op::VSTRD),
        };
        let starts = carried.clone().step_by(step as usize);
        let starts =
            starts.filter(|&lane| self.defined[lane as usize..][..step as usize].contains(&true));
        let one = |(count, lane): (usize, u32)| {
            let part = (carried.len() > 2).then(|| lanes::part(64, (lane - carried.start) / 2));
            let (opcode, flags, access) = if is_load {
                (
                    load,
                    RegFlags::DEF | RegFlags::UNDEF.when(count == 0 && part.is_some()),
                    MemFlags::LOAD,
                )
            } else {
                (store, RegFlags::empty(), MemFlags::STORE)
            };
            let mut memory = MemOperand::new(
                access,
                4 * step,
                Some(Pointer::Frame(self.index)),
                function.frame[self.index].alignment,
            );
            memory.offset = (4 * lane).into();
            // `vldr` counts its offset in words, and a core register has only lane 0.
            let inst = function
                .derive(user, opcode)
                .sub_reg(reg, part, flags)
                .operand(Operand::Frame(self.index));
            always(inst.imm(lane.into())).with_memory([memory])
        };
        starts.enumerate().map(one).collect()
    }
}
