//! What the semantics of an instruction can see and do.
//!
//! An operand that is missing reads as undefined, and a write to it is lost, so malformed
//! instructions need no care.

use passlens_isa::PhysReg;
use passlens_mir::{Function, Inst, Operand, Symbol};
use std::any::Any;

use super::operands::{Operands, Value};
use super::registers::{Look, Register, RegisterFile};
use super::{Op, Program};
use crate::world::{End, Named, World};
use crate::{Bits, address};

/// A run that copies or fills more bytes than this has used up its fuel.
const MOST_MOVED: u64 = 1 << 18;

pub struct Cpu<'a> {
    pub(super) program: &'a Program,
    /// The instruction that is being executed.
    pub(super) op: Option<&'a Op>,
    pub file: RegisterFile,
    pub world: World,
    /// The target's own.
    pub state: Box<dyn Any>,
    /// How the current instruction's results are shown.
    pub look: Option<Look>,
    /// The position of the block that the current instruction goes to.
    pub(super) jump: Option<usize>,
    pub(super) end: Option<End>,
    pub(super) results: Vec<Named>,
    /// The bytes of all blocks that were copied or filled.
    pub(super) moved: u64,
}

impl<'a> Cpu<'a> {
    fn op(&self) -> &'a Op {
        self.op.expect("an instruction is being executed")
    }

    pub fn function(&self) -> &'a Function {
        &self.program.function
    }

    pub fn inst(&self) -> &'a Inst {
        &self.program.function[self.op().id]
    }

    pub fn operands(&self) -> &'a Operands {
        &self.op().operands
    }

    /// The position of an explicit use, not counting predicates.
    pub fn input_at(&self, index: usize) -> usize {
        self.operands().inputs.get(index).copied().unwrap_or(usize::MAX)
    }

    pub fn output_at(&self, index: usize) -> usize {
        self.operands().outputs.get(index).copied().unwrap_or(usize::MAX)
    }

    pub fn input_count(&self) -> usize {
        self.operands().inputs.len()
    }

    pub fn output_count(&self) -> usize {
        self.operands().outputs.len()
    }

    /// Empty unless the operand at this position is a register.
    pub fn slots(&self, position: usize) -> &'a [u32] {
        self.register(position).map_or(&[], |register| &register.slots)
    }

    pub fn register(&self, position: usize) -> Option<&'a Register> {
        match self.operands().all.get(position) {
            Some(Value::Reg { register, .. }) => Some(register),
            _ => None,
        }
    }

    /// As [`Self::width`], but not rounded up to words.
    pub fn bits(&self, position: usize) -> u32 {
        self.register(position).map_or(0, |register| register.bits)
    }

    pub fn pointer_bits(&self) -> u32 {
        self.program.roles.pointer_bits
    }

    pub fn width(&self, position: usize) -> u32 {
        self.slots(position).len() as u32 * 32
    }

    /// The low 128 bits of an operand. An immediate is sign-extended.
    pub fn get(&self, position: usize) -> Bits {
        self.get_part(position, 0, 128)
    }

    /// `offset` and `width` are multiples of 32.
    pub fn get_part(&self, position: usize, offset: u32, width: u32) -> Bits {
        match self.operands().all.get(position) {
            Some(Value::Reg { register, is_undef }) => {
                let slots = words(&register.slots, offset, width);
                let bits = self.file.read(slots);
                let bits = if register.bits < 32 { bits.low(register.bits) } else { bits };
                if *is_undef { bits.forgotten().low(slots.len() as u32 * 32) } else { bits }
            }
            Some(Value::Number(number)) => *number,
            _ => Bits::UNDEFINED,
        }
    }

    pub fn set(&mut self, position: usize, bits: Bits) {
        match self.register(position).filter(|register| !register.home.is_empty()) {
            Some(register) => self.file.write(&register.home, bits.low(register.bits), self.look),
            None => self.set_part(position, 0, 128, bits),
        }
    }

    pub fn set_part(&mut self, position: usize, offset: u32, width: u32, bits: Bits) {
        self.file.write(words(self.slots(position), offset, width), bits, self.look);
    }

    pub fn input(&self, index: usize) -> Bits {
        self.get(self.input_at(index))
    }

    pub fn inputs<const N: usize>(&self) -> [Bits; N] {
        std::array::from_fn(|index| self.input(index))
    }

    /// The last explicit use.
    pub fn last_input(&self) -> Bits {
        self.input(self.input_count().wrapping_sub(1))
    }

    /// An input that is an immediate.
    pub fn number(&self, index: usize) -> u32 {
        self.input(index).value as u32
    }

    pub fn is_reg_input(&self, index: usize) -> bool {
        self.width(self.input_at(index)) > 0
    }

    pub fn output(&mut self, index: usize, bits: Bits) {
        self.set(self.output_at(index), bits);
    }

    /// The low word goes to the first output, and the high one to the second.
    pub fn output_pair(&mut self, bits: Bits) {
        self.output(0, bits);
        self.output(1, bits >> 32);
    }

    pub fn reg(&self, reg: PhysReg) -> Bits {
        self.file.read(&self.program.layout.of(reg))
    }

    pub fn set_reg(&mut self, reg: PhysReg, bits: Bits) {
        self.file.write(&self.program.layout.of(reg), bits, self.look);
    }

    /// The slots that the operand at `from` has, with whether it is `undef`, to copy them to `to`.
    pub(super) fn a_move(&self, to: &'a [u32], from: usize) -> (&'a [u32], &'a [u32], bool) {
        (to, self.slots(from), self.is_undef(from))
    }

    pub(super) fn is_undef(&self, position: usize) -> bool {
        matches!(self.operands().all.get(position), Some(Value::Reg { is_undef: true, .. }))
    }

    /// Copies a register of any size.
    pub fn copy(&mut self, to: usize, from: usize) {
        let only = self.a_move(self.slots(to), from);
        self.file.copy([only].into_iter());
    }

    /// Gives each definition the value of the use that it is tied to.
    pub fn copy_ties(&mut self) {
        self.operands().ties.iter().for_each(|&(def, used)| self.copy(def, used));
    }

    pub fn address(&mut self, pointer: Bits) -> u64 {
        self.world.address(pointer.low(self.pointer_bits()))
    }

    pub fn load(&mut self, pointer: Bits, size: u32) -> Bits {
        let at = self.address(pointer);
        self.world.memory.load(at, size)
    }

    pub fn store(&mut self, pointer: Bits, size: u32, value: Bits) {
        let at = self.address(pointer);
        self.world.memory.store(at, size, value);
    }

    /// The blocks may overlap.
    pub fn copy_block(&mut self, to: Bits, from: Bits, size: Bits) {
        let chunks = self.chunks(size);
        let loaded: Vec<_> =
            chunks.iter().map(|&(done, size)| self.load(from + done, size)).collect();
        for ((done, size), bytes) in chunks.into_iter().zip(loaded) {
            self.store(to + done, size, bytes);
        }
    }

    pub fn fill_block(&mut self, to: Bits, byte: Bits, size: Bits) {
        for (done, size) in self.chunks(size) {
            self.store(to + done, size, byte.splat(8));
        }
    }

    /// The offset and size of each part of a block of bytes; none if there is no fuel for them.
    fn chunks(&mut self, size: Bits) -> Vec<(Bits, u32)> {
        let size = self.address(size);
        self.moved = self.moved.saturating_add(size);
        if self.moved > MOST_MOVED {
            self.stop(End::OutOfFuel);
            return vec![];
        }
        (0..size).step_by(16).map(|done| (done.into(), (size - done).min(16) as u32)).collect()
    }

    /// Goes to the block that an operand names, or whose address it holds.
    pub fn jump(&mut self, to: Bits) {
        let position = self.address(to).wrapping_sub(address::CODE) / 4;
        match position < self.program.blocks.len() as u64 {
            true => self.jump = Some(position as usize),
            false => self.stop(End::Undefined("jumps to no block".into())),
        }
    }

    pub fn jump_if(&mut self, condition: Bits, to: Bits) {
        if self.world.decide(condition) {
            self.jump(to);
        }
    }

    /// Goes through the jump table that the instruction names.
    pub fn jump_through_table(&mut self, index: Bits) {
        let block = self.table_entry(index);
        self.jump(block);
    }

    /// The address of a block in the jump table that the instruction names.
    pub fn table_entry(&mut self, index: Bits) -> Bits {
        let table =
            self.inst().operands.iter().filter_map(Operand::address).find_map(|it| {
                match it.symbol {
                    Symbol::JumpTable(id) => self.program.jump_tables.get(id as usize),
                    _ => None,
                }
            });
        let index = usize::try_from(self.address(index)).ok();
        let block = table.zip(index).and_then(|(table, index)| table.get(index));
        if block.is_none() {
            self.stop(End::Undefined("reads past a jump table".into()));
        }
        block.map_or(Bits::ZERO, |&block| (address::CODE + 4 * block as u64).into())
    }

    pub fn stop(&mut self, end: End) {
        self.end.get_or_insert(end);
    }
}

fn words(slots: &[u32], offset: u32, width: u32) -> &[u32] {
    let rest = slots.get(offset as usize / 32..).unwrap_or_default();
    &rest[..rest.len().min(width as usize / 32)]
}
