//! Physical registers: each is defined where it is read, as the flags tell it.

use passlens_isa::PhysReg;
use rustc_hash::FxHashSet;

use super::Verifier;
use crate::{BlockId, Inst, InstId, RegOperand};

/// Each register is held with all its parts.
#[derive(Clone, Default)]
struct Live(FxHashSet<PhysReg>);

fn with_parts(reg: PhysReg) -> impl Iterator<Item = PhysReg> {
    reg.sub_regs().iter().copied().chain([reg])
}

impl Live {
    fn add(&mut self, reg: PhysReg) {
        self.0.extend(with_parts(reg));
    }

    fn remove(&mut self, reg: PhysReg) {
        with_parts(reg).for_each(|part| _ = self.0.remove(&part));
    }

    fn has_any_part(&self, reg: PhysReg) -> bool {
        with_parts(reg).any(|part| self.0.contains(&part))
    }
}

fn implicit_regs(inst: &Inst) -> FxHashSet<PhysReg> {
    inst.reg_operands().filter(|it| it.is_implicit()).filter_map(|it| it.reg.phys()).collect()
}

/// A read of a part is excused by an implicit operand for the whole, which is checked itself.
fn is_part_of(wholes: &FxHashSet<PhysReg>, reg: PhysReg) -> bool {
    let covers = |whole: &PhysReg| reg.units().iter().all(|unit| whole.units().contains(unit));
    wholes.iter().any(|whole| *whole != reg && covers(whole))
}

impl Verifier<'_> {
    pub(super) fn physical_liveness(&mut self) {
        let function = self.function;
        let pristine = self.pristine();
        let flags: Vec<_> = function.blocks().iter().map(|&it| self.flags_live_in(it)).collect();
        for &block in function.blocks() {
            let mut live = pristine.clone();
            function[block].live_ins.iter().for_each(|live_in| live.add(live_in.reg));
            for head in function.top_level_insts(block).filter(|&head| !function[head].is_debug()) {
                function.bundle(head).for_each(|inst| self.reads(inst, &live));
                self.step(head, &mut live);
            }
            for to in function[block].successors() {
                self.flags_reach(block, to, &flags[function.block_position(to)], &live);
            }
        }
    }

    /// The callee-saved registers that are never saved, and so always hold the caller's values.
    fn pristine(&self) -> Live {
        let (function, mut live) = (self.function, Live::default());
        if function.frame.callee_saved_info_valid {
            let by_convention = self.subtarget.target().callee_saved();
            let saved = function.callee_saved.as_deref().unwrap_or(by_convention);
            saved.iter().for_each(|&reg| live.add(reg));
            function.frame.saved_registers().for_each(|(reg, _)| live.remove(reg));
        }
        live
    }

    fn reads(&mut self, id: InstId, live: &Live) {
        let inst = &self.function[id];
        let read = inst.uses().filter(|operand| operand.reads() && !inst.is_debug());
        let mut implicit = None;
        for reg in read.filter_map(|operand| operand.reg.phys()) {
            let is_defined = live.has_any_part(reg) || self.reserved.contains(reg);
            if !is_defined
                && !self.has_said_enough()
                && !is_part_of(implicit.get_or_insert_with(|| implicit_regs(inst)), reg)
            {
                let fault = format!("{} is read, but {}", self.name(reg), self.why_dead(id, reg));
                self.bad_inst(id, &fault);
            }
        }
    }

    fn why_dead(&self, reader: InstId, reg: PhysReg) -> String {
        /// The search only improves a message, so it is kept short.
        const REACH: usize = 1000;
        let function = self.function;
        let ending = function.insts_before(reader).take(REACH).find_map(|id| {
            let inst = &function[id];
            let is_dead = inst.defs().any(|def| def.is_dead() && def.reg.covers(reg.into()));
            let how = match () {
                () if is_dead => "marks it `dead`",
                () if inst.clobbers(reg) => "clobbers it",
                () if inst.kills(reg) => "marks it `killed`",
                () => return None,
            };
            let place = inst.line.map(|line| format!(" on line {line}")).unwrap_or_default();
            Some(format!("`{}`{place} {how}", inst.opcode.name()))
        });
        ending.unwrap_or_else(|| "it is neither live in nor defined".into())
    }

    fn step(&self, head: InstId, live: &mut Live) {
        let insts = || self.function.bundle(head).map(|inst| &self.function[inst]);
        let regs = |wanted: fn(&&RegOperand) -> bool| {
            insts().flat_map(Inst::reg_operands).filter(wanted).filter_map(|it| it.reg.phys())
        };
        regs(|it| it.reads() && it.is_kill()).for_each(|reg| live.remove(reg));
        for mask in insts().flat_map(|inst| &inst.operands).filter(|it| it.is_reg_mask()) {
            live.0.retain(|&reg| !mask.clobbers(reg));
        }
        regs(|it| it.is_def() && it.is_dead()).for_each(|reg| live.remove(reg));
        regs(|it| it.is_def() && !it.is_dead()).for_each(|reg| live.add(reg));
    }

    /// Across an edge, LLVM follows only registers such as the condition flags.
    fn flags_live_in(&self, block: BlockId) -> Vec<PhysReg> {
        let is_followed = |reg: &PhysReg| {
            reg.aliases().is_empty()
                && !reg.is_in_allocatable_class()
                && !self.reserved.contains(*reg)
        };
        let mut seen = FxHashSet::default();
        let regs = self.function[block].live_ins.iter().map(|live_in| live_in.reg);
        regs.filter(|reg| is_followed(reg) && seen.insert(*reg)).collect()
    }

    fn flags_reach(&mut self, from: BlockId, to: BlockId, flags: &[PhysReg], live: &Live) {
        for &reg in flags {
            if !live.has_any_part(reg) {
                let (name, label) = (self.name(reg), self.function[from].label());
                self.bad_block(to, &format!("has {name} live in, but `{label}` leaves it dead"));
            }
        }
    }
}
