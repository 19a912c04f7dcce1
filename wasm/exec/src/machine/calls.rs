//! Entering a function, calling out of it, and returning.

use passlens_isa::{PhysReg, Target};
use passlens_mir::{Inst, Operand, RegOperand, Symbol};

use super::operands::Value;
use super::registers::{Slots, physical_slots};
use super::{Cpu, Semantics, does, width_of};
use crate::lanes::Lane;
use crate::shape::Shape;
use crate::world::{End, Named};
use crate::{Bits, Roles, address};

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

    /// Records the call, and makes up its results. The compiler's own arithmetic routines are run.
    pub fn call(&mut self) {
        let (name, mut arguments) = (callee(self.inst()), self.named_uses());
        let routine = name
            .as_deref()
            .and_then(|name| routine(self.program.processor.routine(name.strip_prefix("@__")?)));
        let computed =
            routine.zip(arguments.first_chunk()).map(|(routine, [a, b])| routine(a.bits, b.bits));
        if name.is_none() {
            arguments
                .insert(0, Named::new("the address", self.program.roles.word(), self.input(0)));
        }
        let key = computed
            .is_none()
            .then(|| self.world.call(name.unwrap_or("a pointer".into()), arguments));
        if let Some(key) = key.filter(|_| self.world.shares_stack) {
            self.share_stack(key);
        }
        self.clobber();
        let results = self.carriers(|operand| operand.is_def() && !operand.is_dead());
        for ((position, _), index) in results.into_iter().zip(0..) {
            let made_up = key.map(|key| self.world.seeded(key + u64::from(index)));
            let result = made_up.unwrap_or(computed.unwrap_or_default().lane(index, 32));
            self.set_part(position, 0, 128, result);
        }
        if self.inst().opcode.is_return() {
            self.stop(End::Returned);
        }
    }

    /// The callee sees the top of the stack, and fills the empty locals that it is pointed to.
    fn share_stack(&mut self, key: u64) {
        const WORDS: u64 = 32;
        let top = self.reg(self.program.roles.stack_pointer).value as u64;
        let words = (0..WORDS).map(|it| self.world.memory.written_word(top + it * 4)).collect();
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

/// The result in the low word, and a remainder in the next.
fn routine(name: &str) -> Option<fn(Bits, Bits) -> Bits> {
    fn signed(a: Bits, b: Bits) -> Bits {
        let quotient =
            Bits::word([a, b], |[a, b]| (a as i32).checked_div(b as i32).unwrap_or(0) as u32);
        Bits::join(32, [quotient, a - quotient * b])
    }
    fn unsigned(a: Bits, b: Bits) -> Bits {
        let quotient = Bits::word([a, b], |[a, b]| a.checked_div(b).unwrap_or(0));
        Bits::join(32, [quotient, a - quotient * b])
    }
    Some(match name {
        "mulsi3" => |a, b| a * b,
        "divsi3" => signed,
        "udivsi3" => unsigned,
        "modsi3" => |a, b| signed(a, b) >> 32,
        "umodsi3" => |a, b| unsigned(a, b) >> 32,
        _ => return None,
    })
}
