//! Takes a machine function from its entry, instruction by instruction, to its end.

use passlens_isa::PhysReg;
use passlens_mir::{Reg, print_reg};

use super::registers::{Layout, RegisterFile};
use super::{Cpu, Op, Program, calls, flags, width_of};
use crate::interface::Place;
use crate::lanes::Lane;
use crate::program::Runner;
use crate::shape::Shape;
use crate::world::{End, Named, World};
use crate::{Bits, Parameter, Shown, address};

pub struct Machine<'a> {
    pub(super) cpu: Cpu<'a>,
    block: usize,
    next: usize,
    /// What the caller relies on, as it was on entry.
    promised: Vec<(PhysReg, Bits)>,
}

impl Program {
    pub fn start(&self, parameters: &[Parameter], arguments: &[Bits], world: World) -> Machine<'_> {
        let file = RegisterFile::new(&self.layout);
        let (op, look, jump, end, results) = Default::default();
        let state = (self.new_state)();
        let mut cpu = Cpu { program: self, op, file, world, state, look, jump, end, results };
        self.images.iter().for_each(|(at, bytes)| cpu.world.memory.preset_bytes(*at, bytes));

        // Without live-ins, any register may be an input.
        let function = &self.function;
        let is_listed = function.blocks().iter().any(|&block| !function[block].live_ins.is_empty());
        let count = Layout::physical_count(self.target);
        for slot in (0..count).step_by(4) {
            let slots = [0, 1, 2, 3].map(|next| (slot + next).min(count - 1));
            let bits = cpu.world.seeded(slot.into());
            cpu.file.write(&slots, if is_listed { bits.forgotten() } else { bits }, None);
        }
        for &reg in self.target.callee_saved().iter().chain(&self.inputs) {
            cpu.set_reg(reg, Bits::of(cpu.reg(reg).value));
        }
        calls::enter(&mut cpu);
        for (parameter, &argument) in parameters.iter().zip(arguments) {
            let mut bits = parameter.passed(argument, cpu.world.seeded(0));
            for &place in &parameter.places {
                match place {
                    Place::Reg(reg) => cpu.set_reg(reg, bits),
                    Place::Stack(offset) => {
                        cpu.world.memory.preset(address::ARGUMENTS + u64::from(offset), 4, bits)
                    }
                }
                bits = bits >> 32;
            }
        }
        let promised = self.roles.promised(self.target).map(|reg| (reg, cpu.reg(reg))).collect();
        let mut machine = Machine { cpu, block: 0, next: 0, promised };
        machine.fall_through();
        machine
    }
}

impl<'a> Machine<'a> {
    fn current(&self) -> Option<&'a Op> {
        self.cpu.program.blocks[self.block].ops.get(self.next)
    }

    /// All of a block's `PHI`s take their values at once.
    fn enter(&mut self, block: usize) {
        let program = self.cpu.program;
        let from = program.function.blocks()[self.block];
        let mut moves = vec![];
        for phi in &program.blocks[block].phis {
            self.cpu.op = Some(phi);
            let position = self.cpu.inst().operands.iter().position(|it| it.block() == Some(from));
            moves.extend(position.map(|at| self.cpu.a_move(self.cpu.slots(0), at.wrapping_sub(1))));
        }
        self.cpu.file.copy(moves.into_iter());
        (self.block, self.next) = (block, 0);
    }

    /// Goes on to the next block that has an instruction, while there is an edge to follow.
    fn fall_through(&mut self) {
        let function = &self.cpu.program.function;
        while self.current().is_none() {
            let next = function.blocks().get(self.block + 1);
            if !next
                .is_some_and(|&next| function[function.blocks()[self.block]].has_successor(next))
            {
                return;
            }
            self.enter(self.block + 1);
        }
    }

    fn named(&self, reg: Reg) -> Vec<Named> {
        let (program, file) = (self.cpu.program, &self.cpu.file);
        let (slots, name) = (program.layout.of(reg), print_reg(&program.function, reg));
        if reg.phys().is_some_and(|reg| program.roles.is_flags(reg)) {
            return flags::named(file.read(&slots));
        }
        let class = reg.virt().and_then(|reg| program.function.class_of(reg));
        let (bits, look) = (file.read(&slots), file.look(&slots));
        let shown = Shown { name: &name, physical: reg.phys(), class, bits, look };
        if let Some(named) = program.processor.show(shown) {
            return vec![named];
        }
        let part = |(index, part): (usize, &[u32])| {
            let (look, width) = (file.look(part), part.len() as u32 * 32);
            let lane = look.map(|look| look.lane).filter(|lane| width > 32 || lane.is_float());
            let name = if slots.len() > 4 { format!("{name}#{index}") } else { name.clone() };
            let shape = Shape::filling(width, lane.unwrap_or(Lane::signed(32)));
            let active = look.and_then(|look| look.active).filter(|_| width == 128);
            Named { active, ..Named::new(name, shape, file.read(part)) }
        };
        slots.chunks(4).enumerate().map(part).collect()
    }
}

impl Runner for Machine<'_> {
    fn step(&mut self) -> Result<(), End> {
        // Many tests end without a return.
        let is_last = self.block + 1 == self.cpu.program.blocks.len();
        let op = self.current().ok_or(match is_last {
            true => End::Returned,
            false => End::Undefined("runs off the end of a block".into()),
        })?;
        let semantics = op.semantics.as_ref().map_err(|what| End::Unsupported(what.clone()))?;
        (self.cpu.op, self.cpu.look) = (Some(op), None);
        self.cpu.program.processor.execute(&mut self.cpu, semantics);
        self.cpu.look = None;
        if let Some(end) = self.cpu.end.take() {
            return Err(end);
        }
        match self.cpu.jump.take() {
            Some(block) => self.enter(block),
            None => self.next += 1,
        }
        self.fall_through();
        Ok(())
    }

    fn line(&self) -> Option<u32> {
        self.cpu.program.function[self.current()?.id].line?.checked_sub(1)
    }

    fn block(&self) -> usize {
        self.block
    }

    fn world(&self) -> &World {
        &self.cpu.world
    }

    fn values(&self) -> Vec<Named> {
        let (program, function) = (self.cpu.program, &self.cpu.program.function);
        let operands = function.all_insts().flat_map(|id| function[id].reg_operands());
        let mut regs: Vec<Reg> = operands.map(|operand| operand.reg).collect();
        regs.sort();
        regs.dedup();
        let (mut physical, virtuals): (Vec<_>, Vec<_>) =
            regs.iter().partition(|it| it.virt().is_none());
        let shown = |reg: &Reg| reg.phys().filter(|&reg| program.roles.is_worth_showing(reg));
        let all: Vec<_> = physical.iter().filter_map(shown).collect();
        let is_inside = |reg| all.iter().any(|&it| it != reg && it.covers(reg));
        physical.retain(|reg| shown(reg).is_some_and(|reg| !is_inside(reg)));
        physical.sort_by_key(|reg| {
            reg.phys().map(|reg| (program.roles.is_flags(reg), width_of(reg), reg.encoding()))
        });
        let written =
            virtuals.into_iter().filter(|&reg| self.cpu.file.is_written(&program.layout.of(reg)));
        physical.into_iter().chain(written).flat_map(|reg| self.named(reg)).collect()
    }

    fn results(&self) -> Vec<Named> {
        self.cpu.results.clone()
    }

    /// Until registers are allocated, nobody has to keep them.
    fn kept(&self) -> Vec<(String, bool)> {
        let is_allocated = self.cpu.program.function.vregs().len() == 0;
        let promised = self.promised.iter().filter(|_| is_allocated);
        promised
            .map(|&(reg, old)| (format!("${}", reg.name()), self.cpu.reg(reg).value == old.value))
            .collect()
    }
}
