//! Entering a function, calling out of it, and returning.

use passlens_mir::{Inst, Operand, RegOperand, Symbol};
use passlens_target::{PhysReg, Target, arm, hexagon, lanai};

use super::{Cpu, Semantics, does, flags, width_of};
use crate::lanes::Lane;
use crate::shape::Shape;
use crate::world::{End, Named};
use crate::{Bits, address};

pub fn stack_pointer(target: Target) -> PhysReg {
    match target {
        Target::Arm => arm::reg::SP,
        Target::Lanai => lanai::reg::SP,
        Target::Hexagon => hexagon::reg::R29,
    }
}

fn link_register(target: Target) -> PhysReg {
    match target {
        Target::Arm => arm::reg::LR,
        Target::Lanai => lanai::reg::RCA,
        Target::Hexagon => hexagon::reg::R31,
    }
}

/// Neither an argument nor a result.
pub fn is_plumbing(target: Target, reg: PhysReg) -> bool {
    let others = [lanai::reg::FP, lanai::reg::R0, lanai::reg::R1, arm::reg::ZR];
    let is_listed = others
        .iter()
        .chain(&[stack_pointer(target), link_register(target)])
        .any(|it| it.overlaps(reg));
    is_listed || flags::is_flags(reg) || !is_worth_showing(reg)
}

pub fn is_callee_saved(target: Target, reg: PhysReg) -> bool {
    target.callee_saved().iter().any(|saved| saved.overlaps(reg))
}

pub fn is_worth_showing(reg: PhysReg) -> bool {
    let is_status =
        ["itstate", "fpscr", "fpscr_rm", "pc", "zr", "usr", "usr_ovf"].contains(&reg.name());
    !is_status && width_of(reg) <= 512
}

/// The registers that a caller gets back as it left them.
pub fn promised(target: Target) -> impl Iterator<Item = PhysReg> {
    let saved =
        target.callee_saved().iter().copied().filter(move |&reg| reg != link_register(target));
    // On Lanai, a return also pops the return address.
    saved.chain([stack_pointer(target)].into_iter().filter(move |_| target != Target::Lanai))
}

pub fn enter(cpu: &mut Cpu) {
    let target = cpu.program.target;
    let pushed = if target == Target::Lanai { 4 } else { 0 };
    cpu.set_reg(stack_pointer(target), (address::ARGUMENTS - pushed).into());
    cpu.set_reg(link_register(target), address::RETURN.into());
    if target == Target::Arm {
        cpu.set_reg(arm::reg::ZR, Bits::ZERO);
    }
    restore_constants(cpu);
}

/// Undoes writes to Lanai's registers that are wired to a value.
pub fn restore_constants(cpu: &mut Cpu) {
    if cpu.program.target == Target::Lanai {
        cpu.set_reg(lanai::reg::R0, Bits::ZERO);
        cpu.set_reg(lanai::reg::R1, !Bits::ZERO);
    }
}

pub fn adjust_stack(name: &str) -> Option<Semantics> {
    let goes_down = name.ends_with("DOWN");
    does(move |cpu| {
        let (sp, size) = (stack_pointer(cpu.program.target), cpu.input(0));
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
        let target = self.program.target;
        let carrier = |(position, operand): (usize, &Operand)| {
            let operand = operand.as_reg().filter(|it| it.is_implicit() && wanted(it))?;
            Some((position, operand.reg.phys().filter(|&reg| !is_plumbing(target, reg))?))
        };
        self.inst().operands.iter().enumerate().filter_map(carrier).collect()
    }

    fn named_uses(&self) -> Vec<Named> {
        let named = |(position, reg): (usize, PhysReg)| {
            let (slots, width) = (self.slots(position), self.width(position).min(128));
            let lane = self
                .file
                .look(slots)
                .map(|look| look.lane)
                .filter(|it| width > 32 || it.is_float());
            let shape = Shape::filling(width, lane.unwrap_or(Lane::signed(32)));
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
        let routine = name.as_deref().and_then(routine);
        let computed =
            routine.zip(arguments.first_chunk()).map(|(routine, [a, b])| routine(a.bits, b.bits));
        if name.is_none() {
            arguments.insert(0, Named::new("the address", Shape::WORD, self.input(0)));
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
            self.set(position, made_up.unwrap_or(computed.unwrap_or_default().lane(index, 32)));
        }
        if self.inst().opcode.is_return() {
            self.stop(End::Returned);
        }
    }

    /// The callee sees the top of the stack, and fills the empty locals that it is pointed to.
    fn share_stack(&mut self, key: u64) {
        const WORDS: u64 = 32;
        let top = self.reg(stack_pointer(self.program.target)).value as u64;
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
        let (inst, target) = (self.inst(), self.program.target);
        let Some(mask) = inst.operands.iter().find(|operand| operand.is_reg_mask()) else { return };
        let is_fixed = |reg: PhysReg| {
            reg.overlaps(stack_pointer(target))
                || reg.overlaps(lanai::reg::FP)
                || reg == arm::reg::ZR
        };
        let is_lost =
            |&reg: &PhysReg| reg.sub_regs().is_empty() && !is_fixed(reg) && mask.clobbers(reg);
        // A dump cuts its masks short.
        let is_cut = matches!(mask, Operand::CustomRegMask(_));
        for reg in
            target.regs().filter(is_lost).filter(|&it| !is_cut || !is_callee_saved(target, it))
        {
            let garbage = self.world.garbage();
            self.set_reg(reg, garbage);
        }
    }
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
    Some(match name.strip_prefix("@__")?.trim_start_matches("hexagon_") {
        "mulsi3" => |a, b| a * b,
        "divsi3" | "aeabi_idiv" | "aeabi_idivmod" => signed,
        "udivsi3" | "aeabi_uidiv" | "aeabi_uidivmod" => unsigned,
        "modsi3" => |a, b| signed(a, b) >> 32,
        "umodsi3" => |a, b| unsigned(a, b) >> 32,
        _ => return None,
    })
}
