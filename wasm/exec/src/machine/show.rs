//! The registers of a run, as a reader sees them.

use passlens_mir::{Function, Reg, print_reg};
use rustc_hash::FxHashMap;

use super::registers::{Look, RegisterFile, physical, rank};
use super::{Cpu, Program, flags};
use crate::lanes::Lane;
use crate::shape::Shape;
use crate::world::Named;
use crate::{Processor, Shown};

/// The lanes in which each register, or what it is copied to, is first read.
pub fn lanes_as_read(function: &Function, processor: &dyn Processor) -> FxHashMap<Reg, Lane> {
    let (mut lanes, insts) = (FxHashMap::default(), function.all_insts().collect::<Vec<_>>());
    for inst in insts.into_iter().rev().map(|id| &function[id]) {
        let is_copy = inst.opcode == passlens_isa::op::COPY || inst.is_phi();
        let lane = is_copy.then(|| lanes.get(&inst.reg_at(0)).copied()).flatten();
        if let Some(lane) = lane.or_else(|| processor.lane_read_by(inst)) {
            lanes.extend(inst.uses().map(|operand| (operand.reg, lane)));
        }
    }
    lanes
}

impl Cpu<'_> {
    /// How the function reads the register at a position, or a member of it.
    pub fn lane_as_read(&self, position: usize) -> Option<Lane> {
        let (program, reg) = (self.program, self.inst().reg_at(position));
        let members = reg.phys().map(|reg| program.processor.members(reg)).unwrap_or_default();
        let mut all = members.into_iter().map(Reg::from).chain([reg]);
        all.find_map(|reg| program.lanes.get(&reg).copied())
    }
}

impl Program {
    /// How `bits` of a register divide into lanes: as they were written, or else as they are read.
    pub(super) fn shape(&self, reg: Reg, bits: u32, look: Option<Look>) -> Shape {
        let word = self.roles.word().lane;
        if let Some(ty) = reg.virt().and_then(|reg| self.function[reg].ty) {
            let lane = Lane::signed(self.layout.lane_bits(ty).max(1));
            let written = look.map(|look| look.lane).filter(|it| it.bits == lane.bits);
            return Shape::filling(bits.max(1), written.unwrap_or(lane));
        }
        let home = self.layout.register(reg).home.len() as u32 * 32;
        let lane = look.map(|look| look.lane).or_else(|| self.lanes.get(&reg).copied());
        let fits = |lane: &Lane| lane.bits <= bits && (bits > 32 || lane.is_float());
        match lane.filter(fits) {
            _ if home == word.bits => Shape::filling(bits, word),
            Some(lane) => Shape::filling(bits, lane),
            None => Shape::filling(bits, if bits == word.bits { word } else { Lane::signed(32) }),
        }
    }

    /// That of an argument whose type is not known.
    pub fn shape_of_input(&self, reg: passlens_isa::PhysReg) -> Shape {
        let bits = physical(reg).bits.min(128);
        let is_guessed = bits == 128 && !self.lanes.contains_key(&reg.into());
        match is_guessed && self.computes_with_floats() {
            true => Shape::filling(bits, Lane::float(32)),
            false => self.shape(reg.into(), bits, None),
        }
    }

    /// Then its vectors probably hold `float`s.
    fn computes_with_floats(&self) -> bool {
        let mut opcodes = self.function.all_insts().map(|id| self.function[id].opcode);
        opcodes.any(|it| {
            it.name().contains("f32") || it.mnemonic().is_some_and(|it| it.ends_with("f32"))
        })
    }

    fn named(&self, reg: Reg, file: &RegisterFile) -> Vec<Named> {
        let (register, name) = (self.layout.register(reg), print_reg(&self.function, reg));
        let slots = &register.slots;
        if reg.phys().is_some_and(|reg| self.roles.is_flags(reg)) {
            return flags::named(file.read(slots));
        }
        let class = reg.virt().and_then(|reg| self.function.class_of(reg));
        let (bits, look) = (file.read(slots), file.look(slots));
        let shown = Shown { name: &name, physical: reg.phys(), class, bits, look };
        if let Some(named) = self.processor.show(shown) {
            return vec![named];
        }
        let part = |(index, part): (usize, &[u32])| {
            let (look, width) = (file.look(part), register.bits.min(part.len() as u32 * 32));
            let name = if slots.len() > 4 { format!("{name}#{index}") } else { name.clone() };
            let active = look.and_then(|look| look.active).filter(|_| width == 128);
            Named { active, ..Named::new(name, self.shape(reg, width, look), file.read(part)) }
        };
        slots.chunks(4).enumerate().map(part).collect()
    }

    /// The physical registers that the function names, and the virtual ones that it has written.
    pub(super) fn values(&self, file: &RegisterFile) -> Vec<Named> {
        let function = &self.function;
        let operands = function.all_insts().flat_map(|id| function[id].reg_operands());
        let split = |reg: Reg| match reg.phys().map(|reg| self.processor.members(reg)) {
            Some(members) if !members.is_empty() => members.into_iter().map(Reg::from).collect(),
            _ => vec![reg],
        };
        let mut regs: Vec<Reg> = operands.flat_map(|operand| split(operand.reg)).collect();
        regs.sort();
        regs.dedup();
        let (mut physical, virtuals): (Vec<_>, Vec<_>) =
            regs.iter().partition(|it| it.virt().is_none());
        let shown = |reg: &Reg| reg.phys().filter(|&reg| self.roles.is_worth_showing(reg));
        let all: Vec<_> = physical.iter().filter_map(shown).collect();
        let is_inside = |reg| all.iter().any(|&it| it != reg && it.covers(reg));
        physical.retain(|reg| shown(reg).is_some_and(|reg| !is_inside(reg)));
        physical.sort_by_key(|reg| reg.phys().map(|reg| (self.roles.is_flags(reg), rank(reg))));
        let written = virtuals.into_iter().filter(|&reg| file.is_written(&self.layout.of(reg)));
        physical.into_iter().chain(written).flat_map(|reg| self.named(reg, file)).collect()
    }
}
