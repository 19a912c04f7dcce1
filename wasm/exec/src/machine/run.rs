//! Takes a machine function from its entry, instruction by instruction, to its end.

use passlens_isa::PhysReg;

use super::registers::{Layout, RegisterFile};
use super::{Cpu, Op, Program, calls, width_of};
use crate::interface::Place;
use crate::program::Runner;
use crate::world::{End, Named, World};
use crate::{Bits, Parameter, address};

pub struct Machine<'a> {
    pub(super) cpu: Cpu<'a>,
    block: usize,
    next: usize,
    /// The block that it goes to once the current bundle is over.
    jump: Option<usize>,
    /// What the caller relies on, as it was on entry.
    promised: Vec<(PhysReg, Bits)>,
}

impl Program {
    pub fn start(&self, parameters: &[Parameter], arguments: &[Bits], world: World) -> Machine<'_> {
        let file = RegisterFile::new(&self.layout);
        let (op, look, jump, end, results, moved) = Default::default();
        let state = (self.new_state)();
        let mut cpu =
            Cpu { program: self, op, file, world, state, look, jump, end, results, moved };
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
                    Place::Reg(reg) => {
                        cpu.set_reg(reg, bits);
                        bits = bits >> width_of(reg);
                    }
                    Place::Stack(offset) => {
                        cpu.world.memory.preset(address::ARGUMENTS + u64::from(offset), 4, bits);
                        bits = bits >> 32;
                    }
                }
            }
        }
        let promised = self.roles.promised(self.target).map(|reg| (reg, cpu.reg(reg))).collect();
        let mut machine = Machine { cpu, block: 0, next: 0, jump: None, promised };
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
            let Some(source) = position.and_then(|at| at.checked_sub(1)) else { continue };
            if let (Some(to), Some(from)) = (self.cpu.register(0), self.cpu.register(source)) {
                // The slots that only the result has are left undefined.
                moves.push((to.reach(), to.reach(), true));
                moves.push((to.reach(), from.reach(), self.cpu.is_undef(source)));
            }
        }
        self.cpu.file.copy(moves.into_iter());
        (self.block, self.next) = (block, 0);
    }

    /// How a run ends at the end of a block. Many tests have no return, and nothing follows a call
    /// that does not return. Where such a block lies in the function must make no difference.
    fn run_off(&mut self) -> End {
        let Program { function, blocks, .. } = self.cpu.program;
        let ops = &blocks[self.block].ops;
        let has_call = ops.iter().any(|op| function[op.id].opcode.is_call());
        let has_return = function.all_insts().any(|id| function[id].opcode.is_return());
        if has_call {
            self.promised.clear();
        }
        let is_the_end = match has_call || ops.is_empty() && has_return {
            true => !has_return,
            false => self.block + 1 == blocks.len(),
        };
        if is_the_end {
            End::Returned
        } else {
            End::Undefined("runs off the end of a block".into())
        }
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
}

impl Runner for Machine<'_> {
    fn step(&mut self) -> Result<(), End> {
        let Some(op) = self.current() else { return Err(self.run_off()) };
        let semantics = op.semantics.as_ref().map_err(|what| End::Unsupported(what.clone()))?;
        (self.cpu.op, self.cpu.look) = (Some(op), None);
        self.cpu.program.processor.execute(&mut self.cpu, semantics);
        self.cpu.look = None;
        if let Some(end) = self.cpu.end.take() {
            if end != End::Returned {
                self.promised.clear();
            }
            return Err(end);
        }
        // Of a bundle's jumps the first counts, and then it neither calls nor returns.
        self.jump = self.jump.or(self.cpu.jump.take());
        self.next += 1;
        let leaves = |op: &Op| {
            let opcode = self.cpu.program.function[op.id].opcode;
            opcode.is_call() || opcode.is_return()
        };
        let is_over = op.ends_bundle || self.current().is_some_and(leaves);
        if let Some(block) = self.jump.take_if(|_| is_over) {
            self.enter(block);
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
        self.cpu.program.values(&self.cpu.file)
    }

    fn results(&self) -> Vec<Named> {
        self.cpu.results.clone()
    }

    /// Until registers are allocated, nobody has to keep them.
    fn kept(&self) -> Vec<(PhysReg, bool)> {
        let is_allocated = self.cpu.program.function.vregs().len() == 0;
        let promised = self.promised.iter().filter(|_| is_allocated);
        promised.map(|&(reg, old)| (reg, self.cpu.reg(reg).value == old.value)).collect()
    }
}
