//! The opcodes that all targets have.

use passlens_isa::op;
use passlens_mir::{Inst, Operand};

use super::operands::part;
use super::{Cpu, Semantics, does};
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
    );
    let is_physical_kill = inst.opcode == op::KILL && inst.reg_at(0).virt().is_none();
    is_marker || is_physical_kill || inst.is_debug() || inst.is_position()
}

pub fn decode(inst: &Inst) -> Option<Semantics> {
    match inst.opcode {
        op::COPY | op::COPY_TO_REGCLASS | op::KILL | op::PHI => does(|cpu| cpu.copy(0, 1)),
        op::IMPLICIT_DEF | op::INIT_UNDEF => does(|cpu| cpu.file.forget(cpu.slots(0))),
        op::REG_SEQUENCE => does(|cpu| {
            let positions = (1..cpu.inst().explicit_operands().len()).step_by(2);
            let moves: Vec<_> =
                positions.map(|at| cpu.a_move(part_of(cpu, 0, at + 1), at)).collect();
            cpu.file.forget(cpu.slots(0));
            cpu.file.copy(moves.into_iter());
        }),
        op::INSERT_SUBREG => does(|cpu| {
            let moves = [cpu.a_move(cpu.slots(0), 1), cpu.a_move(part_of(cpu, 0, 3), 2)];
            cpu.file.copy(moves.into_iter());
        }),
        op::SUBREG_TO_REG => does(|cpu| {
            let (inserted, source) =
                (part_of(cpu, 0, 3), cpu.input_at(cpu.input_count().wrapping_sub(2)));
            let value = cpu.get(source);
            cpu.set(0, Bits::UNDEFINED);
            cpu.file.write(inserted, value, None);
        }),
        op::EXTRACT_SUBREG => does(|cpu| cpu.set(0, cpu.file.read(part_of(cpu, 1, 2)))),
        _ => None,
    }
}

/// Of the register at one position, the part that the operand at another names.
fn part_of<'a>(cpu: &Cpu<'a>, register: usize, index: usize) -> &'a [u32] {
    match cpu.inst().operands.get(index) {
        Some(Operand::SubRegIndex(index)) => part(cpu.slots(register), *index).unwrap_or_default(),
        _ => &[],
    }
}
