//! Entering a function, calling out of it, and returning.

use passlens_isa::{PhysReg, Target};
use passlens_mir::{Inst, Operand, RegOperand, Symbol};

use super::operands::Value;
use super::registers::{Slots, physical_slots};
use super::routines::{self, Routine};
use super::{Cpu, Program, Semantics, does, width_of};
use crate::lanes::Lane;
use crate::shape::Shape;
use crate::world::{End, Named};
use crate::{Bits, Roles, address};

/// A call is taken to have no more words of arguments on the stack than this.
const STACK_WORDS: u64 = 32;

impl Roles {
    /// The shape of a pointer, or of a core register.
    pub fn word(&self) -> Shape {
        Shape::scalar(Lane::signed(self.pointer_bits))
    }

    pub(super) fn is_flags(&self, reg: PhysReg) -> bool {
        self.flags == Some(reg)
    }

    /// Neither an argument nor a result.
    pub(super) fn is_plumbing(&self, reg: PhysReg) -> bool {
        let pointers = [self.stack_pointer, self.link_register];
        let is_listed = self.fixed.iter().chain(&pointers).any(|it| it.overlaps(reg));
        is_listed || self.is_flags(reg) || !self.is_worth_showing(reg)
    }

    pub(super) fn is_worth_showing(&self, reg: PhysReg) -> bool {
        !self.hidden.contains(&reg) && width_of(reg) <= 512
    }

    /// The registers that a caller gets back as it left them.
    pub(super) fn promised(&self, target: Target) -> impl Iterator<Item = PhysReg> {
        let saved = target
            .callee_saved()
            .iter()
            .copied()
            .filter(|&reg| self.restores_link || reg != self.link_register);
        saved.chain((self.pushed_by_call == 0).then_some(self.stack_pointer))
    }
}

pub fn is_callee_saved(target: Target, reg: PhysReg) -> bool {
    target.callee_saved().iter().any(|saved| saved.overlaps(reg))
}

pub fn enter(cpu: &mut Cpu) {
    let roles = cpu.program.roles;
    cpu.set_reg(roles.stack_pointer, (address::ARGUMENTS - roles.pushed_by_call).into());
    cpu.set_reg(roles.link_register, address::RETURN.into());
    cpu.program.processor.enter(cpu);
}

pub fn adjust_stack(name: &str) -> Option<Semantics> {
    let goes_down = name.ends_with("DOWN");
    does(move |cpu| {
        let (sp, size) = (cpu.program.roles.stack_pointer, cpu.input(0));
        cpu.set_reg(sp, if goes_down { cpu.reg(sp) - size } else { cpu.reg(sp) + size });
    })
}

pub fn callee(inst: &Inst) -> Option<String> {
    match &inst.operands.iter().find_map(Operand::address)?.symbol {
        Symbol::Global(name) | Symbol::External(name) | Symbol::Label(name) => {
            Some(format!("@{name}"))
        }
        Symbol::UnnamedGlobal(number) => Some(format!("@{number}")),
        _ => None,
    }
}

impl Program {
    /// The routine that a call runs. The program's own functions count only if `takes_any`.
    pub(super) fn routine(&self, call: &Inst, takes_any: bool) -> Option<Routine> {
        let name = match &call.operands.iter().find_map(Operand::address)?.symbol {
            Symbol::External(name) => name,
            Symbol::Global(name) if takes_any || name.starts_with("__") => name,
            _ => return None,
        };
        routines::find(
            self.processor.routine(name.trim_start_matches("__")),
            self.roles.pointer_bits,
        )
    }
}

impl Cpu<'_> {
    /// The positions of the implicit operands that carry arguments or results.
    fn carriers(&self, wanted: fn(&RegOperand) -> bool) -> Vec<(usize, PhysReg)> {
        let roles = self.program.roles;
        let carrier = |(position, operand): (usize, &Operand)| {
            let operand = operand.as_reg().filter(|it| it.is_implicit() && wanted(it))?;
            Some((position, operand.reg.phys().filter(|&reg| !roles.is_plumbing(reg))?))
        };
        self.inst().operands.iter().enumerate().filter_map(carrier).collect()
    }

    fn named_uses(&self) -> Vec<Named> {
        let named = |(position, reg): (usize, PhysReg)| {
            let look = self.file.look(self.slots(position));
            let shape = self.program.shape(reg.into(), self.bits(position).min(128), look);
            Named::new(format!("${}", reg.name()), shape, self.get(position))
        };
        self.carriers(RegOperand::is_use).into_iter().map(named).collect()
    }

    pub fn leave(&mut self) {
        // Predicated returns and pops name the registers that they restore, which are no results.
        let target = self.program.target;
        let is_result =
            |it: &Named| !target.reg(&it.name[1..]).is_some_and(|it| is_callee_saved(target, it));
        self.results = self.named_uses().into_iter().filter(is_result).collect();
        self.stop(End::Returned);
    }

    /// Runs the callee if it is one of the compiler's routines, and otherwise records the call.
    pub fn call(&mut self) {
        let (name, answers) = (callee(self.inst()), self.world.answers.as_ref());
        let answer = answers.and_then(|it| it.get(self.world.calls.len()));
        let answer = answer.filter(|it| name.as_ref().is_none_or(|name| it.callee == *name));
        let (answer, is_extra) =
            (answer.map(|it| it.results.clone()), answers.is_some() && answer.is_none());
        let routine = self.program.routine(self.inst(), is_extra).filter(|_| answer.is_none());
        if routine.and_then(|it| self.run_routine(&it)).is_none() {
            self.record_call(name, answer);
        }
        if self.inst().opcode.is_return() {
            self.stop(End::Returned);
        }
    }

    /// `None` if not all its arguments are in registers.
    fn run_routine(&mut self, routine: &Routine) -> Option<()> {
        let (mut registers, mut arguments) = (self.named_uses().into_iter(), [Bits::ZERO; 3]);
        for (argument, &size) in arguments.iter_mut().zip(&routine.parameters) {
            let mut filled = 0;
            while filled < size {
                let part = registers.next()?;
                *argument = match self.world.memory.is_big_endian {
                    true => *argument << part.shape.bits() | part.bits,
                    false => *argument | part.bits << filled,
                };
                filled += part.shape.bits();
            }
            *argument = argument.low(size);
        }
        let results = (routine.body)(self, arguments).map(|it| (it, routine.result));
        self.clobber();
        self.receive(&results);
        Some(())
    }

    /// Its results are those that IR got, or else made up.
    fn record_call(&mut self, name: Option<String>, answer: Option<Vec<Named>>) {
        let mut arguments = self.named_uses();
        if name.is_none() {
            arguments
                .insert(0, Named::new("the address", self.program.roles.word(), self.input(0)));
        }
        let key = self.world.call(name.unwrap_or("a pointer".into()), arguments);
        if self.world.shares_stack {
            self.share_stack(key);
        } else if self.world.answers.is_some() {
            self.show_stack();
        }
        self.clobber();
        for ((position, _), index) in self.carriers(RegOperand::is_def).into_iter().zip(0..) {
            let made_up = self.world.seeded(key + index);
            self.set_part(position, 0, 128, made_up);
        }
        answer.iter().for_each(|it| {
            self.receive(&Vec::from_iter(it.iter().map(|it| (it.bits, it.shape.bits()))))
        });
    }

    /// Puts results, each with its size, into the registers that the call defines. Those of a tail
    /// call are the function's own.
    fn receive(&mut self, results: &[(Bits, u32)]) {
        if self.inst().opcode.is_return() {
            let named = |&(bits, size): &(Bits, u32)| {
                Named::new("", Shape::scalar(Lane::signed(size)), bits)
            };
            // A tail call names no registers. Words add up to those of any other machine code.
            let is_big_endian = self.world.memory.is_big_endian;
            let words = |&(bits, size): &(Bits, u32)| {
                let bits = if is_big_endian && size > 32 { bits.reversed(32, size) } else { bits };
                (0..size.div_ceil(32)).map(move |index| (bits.lane(index, 32), size.min(32)))
            };
            let parts = match self.world.answers {
                Some(_) => results.to_vec(),
                None => results.iter().flat_map(words).collect(),
            };
            return self.results = parts.iter().map(named).collect();
        }
        let mut registers = self.carriers(RegOperand::is_def).into_iter();
        for &(bits, size) in results {
            let (whole, mut filled) = (self.world.seeded(size.into()).with_field(0, size, bits), 0);
            while let Some((position, _)) = (filled < size).then(|| registers.next()).flatten() {
                let width = self.bits(position).min(128);
                let from_top = size.saturating_sub(filled + width);
                let offset = if self.world.memory.is_big_endian { from_top } else { filled };
                self.set_part(position, 0, 128, whole >> offset);
                filled += width;
            }
        }
    }

    /// Notes all that lies on top of the stack, as a tail call may leave arguments where they were.
    fn show_stack(&mut self) {
        let (roles, is_tail) = (self.program.roles, self.inst().opcode.is_return());
        let top =
            self.reg(roles.stack_pointer).value as u64 + u64::from(is_tail) * roles.pushed_by_call;
        let words =
            (0..STACK_WORDS).map(|it| Some(self.world.memory.word_at(top + it * 4))).collect();
        if let Some(call) = self.world.calls.last_mut() {
            call.stack = words;
        }
    }

    /// The callee sees the top of the stack, and fills the empty locals that it is pointed to.
    fn share_stack(&mut self, key: u64) {
        let top = self.reg(self.program.roles.stack_pointer).value as u64;
        let words =
            (0..STACK_WORDS).map(|it| self.world.memory.written_word(top + it * 4)).collect();
        let Some(call) = self.world.calls.last_mut() else { return };
        call.stack = words;
        let pointers: Vec<_> = call.arguments.iter().map(|it| it.bits.value as u64).collect();
        for at in pointers.into_iter().filter(|at| address::PRIVATE.contains(at) && at % 4 == 0) {
            if self.world.memory.written_word(at).is_none() {
                let value = self.world.seeded(key ^ at);
                self.world.memory.store(at, 4, value);
            }
        }
    }

    fn clobber(&mut self) {
        for operand in &self.operands().all {
            let Value::Lost(slots) = operand else { continue };
            for slots in slots.chunks(4) {
                let garbage = self.world.garbage();
                self.file.write(slots, garbage, None);
            }
        }
    }
}

/// The slots that a call with this register mask may change.
pub fn lost_slots(target: Target, roles: &Roles, mask: &Operand) -> Slots {
    let is_fixed =
        |reg: PhysReg| roles.fixed.iter().chain([&roles.stack_pointer]).any(|it| it.overlaps(reg));
    // A dump may cut its masks short.
    let is_cut = matches!(mask, Operand::CustomRegMask(_));
    let is_kept = |reg| is_fixed(reg) || is_cut && is_callee_saved(target, reg);
    let is_lost = |&reg: &PhysReg| reg.sub_regs().is_empty() && mask.clobbers(reg) && !is_kept(reg);
    target.regs().filter(is_lost).flat_map(|reg| physical_slots(reg).to_vec()).collect()
}
