//! Registers as stretches of 32-bit lanes, which is how S, D, Q and tuple registers alias.
//!
//! Lanes 0 to 63 are those of `d0` to `d31`; 64 to 79 are `r0` to `pc`.

use std::ops::Range;

use crate::arm::{class, sub};
use passlens_isa::{PhysReg, RegClass, SubRegIndex};

pub const FIRST_CORE: u32 = 64;
pub const COUNT: u32 = 80;

/// The classes of whole registers, by their number of lanes.
const BY_WIDTH: [(u32, RegClass); 5] =
    [(1, class::SPR), (2, class::DPR), (4, class::QPR), (8, class::QQPR), (16, class::QQQQPR)];

/// `None` for a register that is not allocated, such as `cpsr`.
pub fn of_register(reg: PhysReg) -> Option<Range<u32>> {
    let number = u32::from(reg.encoding());
    if class::GPR.contains(reg) {
        return Some(FIRST_CORE + number..FIRST_CORE + number + 1);
    }
    if class::SPR.contains(reg) {
        return Some(number..number + 1);
    }
    let (width, _) = BY_WIDTH.into_iter().find(|(_, class)| class.contains(reg))?;
    let start = 2 * u32::from(reg.sub_reg(sub::dsub_0).unwrap_or(reg).encoding());
    Some(start..start + width)
}

/// Counted from the start of the whole register.
pub fn of_part(class: RegClass, part: Option<SubRegIndex>) -> Range<u32> {
    let offset = part.and_then(SubRegIndex::offset).unwrap_or(0);
    offset / 32..(offset + part.and_then(SubRegIndex::bits).unwrap_or(class.bits())) / 32
}

/// The class of floating-point registers that have this many lanes.
pub fn class_of_width(lanes: u32) -> RegClass {
    BY_WIDTH.into_iter().find(|&(width, _)| width >= lanes).map_or(class::QQQQPR, |row| row.1)
}

/// The index of the `n`th part of this many bits.
pub fn part(bits: u32, n: u32) -> SubRegIndex {
    use sub::*;
    let parts: &[_] = match bits {
        32 => &[ssub_0, ssub_1, ssub_2, ssub_3],
        64 => &[dsub_0, dsub_1, dsub_2, dsub_3, dsub_4, dsub_5, dsub_6, dsub_7],
        _ => &[qsub_0, qsub_1, qsub_2, qsub_3],
    };
    parts[n as usize]
}

/// Only the lower 16 D registers have S registers in them.
pub fn having(class: RegClass, part: SubRegIndex) -> RegClass {
    class.with_sub_reg(part).unwrap_or(class)
}

/// Without `sp`, `pc`, and the pairs of D registers that are no Q register.
pub fn allocatable_part(class: RegClass) -> RegClass {
    let usual = [class::rGPR, class_of_width(class.bits() / 32)];
    usual.into_iter().find_map(|usual| class.common_sub_class(usual)).unwrap_or(class)
}

pub fn is_core(class: RegClass) -> bool {
    class.common_sub_class(class::rGPR).is_some()
}
