//! The opcodes that all targets have.

use passlens_isa::op;
use passlens_mir::{Inst, RegOperand};

use super::{Cpu, Semantics, does, gisel};
use crate::Bits;

/// It changes no value, and costs nothing.
pub fn is_silent(inst: &Inst) -> bool {
    let is_marker = matches!(
        inst.opcode,
        op::BUNDLE
            | op::LIFETIME_START
            | op::LIFETIME_END
            | op::PSEUDO_PROBE
            | op::FAKE_USE
            | op::MEMBARRIER
            | op::JUMP_TABLE_DEBUG_INFO
    );
    let is_physical_kill = inst.opcode == op::KILL && inst.reg_at(0).virt().is_none();
    is_marker || is_physical_kill || inst.is_debug() || inst.is_position()
}

pub fn decode(inst: &Inst) -> Option<Semantics> {
    match inst.opcode {
        op::COPY | op::COPY_TO_REGCLASS | op::KILL | op::PHI | op::G_PHI => {
            let keeps = |def: &RegOperand| def.sub_reg.is_some() && !def.is_undef();
            let above = match inst.reg_operand(0) {
                Some(def) if keeps(def) => Above::Kept,
                _ if inst.reg_at(0).phys().is_some() => Above::Cleared,
                _ => Above::Carried,
            };
            does(move |cpu| cpu.copy_low(0, 1, above))
        }
        op::IMPLICIT_DEF | op::INIT_UNDEF | op::G_IMPLICIT_DEF => does(|cpu| cpu.forget(0)),
        op::REG_SEQUENCE => does(|cpu| {
            let positions = (1..cpu.inst().explicit_operands().len()).step_by(2);
            let moves: Vec<_> = positions.map(|at| cpu.a_move(cpu.slots(at + 1), at)).collect();
            cpu.forget(0);
            cpu.file.copy(moves.into_iter());
        }),
        op::INSERT_SUBREG => does(|cpu| {
            cpu.copy(0, 1);
            cpu.copy_low(3, 2, Above::Kept);
        }),
        op::SUBREG_TO_REG => does(|cpu| {
            let last = cpu.inst().explicit_operands().len().saturating_sub(1);
            let source = last.wrapping_sub(1);
            if cpu.register(last).is_some_and(|part| part.home.is_empty()) {
                let value = cpu.get(source);
                cpu.set(0, Bits::UNDEFINED);
                return cpu.set(last, value);
            }
            let is_physical = cpu.inst().reg_at(0).phys().is_some();
            cpu.copy_low(last, source, if is_physical { Above::Cleared } else { Above::Carried });
        }),
        op::LOAD_STACK_GUARD => does(|cpu| {
            let guard = cpu.load(cpu.last_input(), cpu.program.roles.pointer_bits / 8);
            cpu.output(0, guard);
        }),
        op::EXTRACT_SUBREG => does(|cpu| cpu.copy_low(0, 2, Above::Carried)),
        _ => gisel::decode(inst),
    }
}

/// What a copy leaves above its bits, on a target where a write clears the rest of a register.
///
/// A copy that is executed clears them, and one that is coalesced leaves those of its source. So
/// they are defined only where the source has zeros, as it has after a real instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Above {
    /// Between physical registers, it is going to be executed.
    Cleared,
    /// It may yet be coalesced, so the code must also work with the source's bits.
    Carried,
    /// It fills a part of a register, and only undefined bits of the rest may change.
    Kept,
}

impl Cpu<'_> {
    fn forget(&mut self, position: usize) {
        self.file.forget(self.register(position).map_or(&[], |register| register.reach()));
    }

    fn copy_low(&mut self, to: usize, from: usize, above: Above) {
        let (Some(target), Some(source)) = (self.register(to), self.register(from)) else { return };
        let bits = target.bits.min(source.bits);
        let old = self.file.read(&target.home) >> bits;
        let carried = self.file.copy_register(target, source, self.is_undef(from));
        if bits >= target.home.len() as u32 * 32 || target.slots == source.slots {
            return;
        }
        let stays_in_bank = target.home.len() == source.home.len();
        let value = if stays_in_bank && above != Above::Cleared { carried.value } else { 0 };
        let rest = match above {
            Above::Kept => {
                Bits { value: old.value & !old.undefined | value & old.undefined, ..old }
            }
            _ => Bits { value, undefined: carried.value | carried.undefined },
        };
        self.file.fill_above(target, bits, rest);
    }
}
