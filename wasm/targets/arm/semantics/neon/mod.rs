//! NEON. Most instructions are known by their mnemonic, and by the sizes of their operands.

mod arithmetic;
mod permute;
mod structures;

use crate::arm::{class, sub};
use passlens_exec::machine::registers::physical_slots;
use passlens_mir::Inst;

use passlens_exec::Bits;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::registers::Look;
use passlens_exec::machine::{Cpu, Semantics};

pub fn decode(name: &str, inst: &Inst) -> Option<Semantics> {
    if let Some(semantics) = structures::decode(name).or_else(|| permute::by_name(name)) {
        return Some(semantics);
    }
    let mut parts = inst.opcode.mnemonic()?.strip_prefix('v')?.split('.');
    let stem = parts.next()?;
    let types: Vec<Lane> = parts.map(Lane::parse).collect::<Option<_>>()?;
    permute::by_mnemonic(stem, types.first().copied())
        .or_else(|| arithmetic::decode(stem, &types, name))
}

/// The D registers that an operand stands for.
pub trait Doubles {
    fn show_as(&mut self, lane: Lane);
    /// The slots of a D register, counted from the start of an operand. A list in a real
    /// instruction is named by its first register alone.
    fn double_slots(&self, position: usize, index: u32) -> Vec<u32>;
    fn double(&self, operand_and_index: (usize, u32)) -> Bits;
    fn set_double(&mut self, operand_and_index: (usize, u32), bits: Bits);
}

impl Doubles for Cpu<'_> {
    fn show_as(&mut self, lane: Lane) {
        self.look = Some(Look { lane, active: None });
    }

    fn double_slots(&self, position: usize, index: u32) -> Vec<u32> {
        match self.inst().reg_at(position).phys() {
            Some(reg) => {
                let first = reg.sub_reg(sub::dsub_0).unwrap_or(reg).encoding();
                let double = class::DPR.members().get(usize::from(first) + index as usize);
                double.map(|&double| physical_slots(double).to_vec()).unwrap_or_default()
            }
            None => self.slots(position).iter().copied().skip(index as usize * 2).take(2).collect(),
        }
    }

    fn double(&self, (position, index): (usize, u32)) -> Bits {
        let is_undef =
            self.inst().reg_operand(position).is_some_and(|it| it.is_undef() && it.is_use());
        let bits = self.file.read(&self.double_slots(position, index));
        if is_undef { bits.forgotten().low(64) } else { bits }
    }

    fn set_double(&mut self, (position, index): (usize, u32), bits: Bits) {
        self.file.write(&self.double_slots(position, index), bits, self.look);
    }
}
