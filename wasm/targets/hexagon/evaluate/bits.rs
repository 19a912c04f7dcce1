//! Fields, counts and splats of constants.

use super::width_of;
use crate::hexagon::lattice::{Cell, Constant};
use crate::hexagon::solver::Inputs;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    Sign,
    Zero,
}

/// `length` bits from `offset` on, extended to `width`. The field lies within 64 bits.
pub fn field(
    source: Constant,
    offset: u32,
    length: u32,
    extension: Extension,
    width: u32,
) -> Constant {
    if length == 0 {
        return Constant::new(0, width);
    }
    let field = Constant::new((source.unsigned() >> offset).cast_signed(), length);
    match extension {
        Extension::Sign => Constant::new(field.signed(), width),
        Extension::Zero => Constant::new(field.unsigned().cast_signed(), width),
    }
}

/// `result = extract source, length, offset`.
pub fn extract(inputs: &mut Inputs, extension: Extension) -> Option<Cell> {
    let immediate = |index| u32::try_from(inputs.inst.imm_at(index)?).ok();
    let width = width_of(inputs.class(1));
    let (length, offset) = (immediate(2)?, immediate(3).filter(|&offset| offset < width)?);
    // Past the top of the register there are zeros, so such a field has no sign.
    let available = width - offset;
    let extension = if length > available { Extension::Zero } else { extension };
    Some(match inputs.cell(1) {
        source @ Cell::Properties(_) if source.is_zero() => Constant::new(0, width).into(),
        source => source.map(|c| field(c, offset, length.min(available), extension, c.width())),
    })
}

/// Four copies of the lowest lane.
pub fn splat(source: Constant, lane_width: u32) -> Constant {
    let lane = Constant::new(source.signed(), lane_width).unsigned().cast_signed();
    Constant::new((0..4).fold(0, |lanes, _| lanes << lane_width | lane), 4 * lane_width)
}

pub fn leading_zeros(constant: Constant) -> u32 {
    constant.unsigned().leading_zeros() - (64 - constant.width())
}

pub fn leading_ones(constant: Constant) -> u32 {
    leading_zeros(constant.with(!constant.signed()))
}
