//! Poison and `undef`, as undefined bits.
//!
//! In an `undef` lane, the bits of its own width are undefined, and `and` can make them zero. In
//! poison all 128 are, and they spread to whatever is computed from them.

use crate::Bits;

/// An undefined lane's value is unlikely to be the right one by chance.
pub const POISON: Bits = Bits { value: u128::MAX / 255 * 0xa5, undefined: u128::MAX };

pub fn is_poison(lane: Bits) -> bool {
    lane.undefined == u128::MAX
}

/// Cuts a lane to its width. Poison stays poison.
pub fn fitted(lane: Bits, width: u32) -> Bits {
    poison_if(is_poison(lane), lane.low(width))
}

pub fn poison_if(condition: bool, lane: Bits) -> Bits {
    if condition { lane.forgotten() } else { lane }
}

/// The result of an operation with a flag such as `nsw`.
///
/// Only the values of a second side are compared. So a broken promise also makes the value wrong,
/// which shows a pass that adds a flag without the right to.
pub fn promised(is_kept: bool, inputs: &[Bits], result: Bits) -> Bits {
    let is_known = inputs.iter().all(|input| input.is_defined());
    if is_known && !is_kept { (!result).forgotten() } else { poison_if(!is_known, result) }
}

/// The lane that is not chosen may be poison.
pub fn select(condition: Bits, if_set: Bits, if_clear: Bits) -> Bits {
    match condition.bit(0) {
        Bits { value: 1, undefined: 0 } => if_set,
        Bits { undefined: 0, .. } => if_clear,
        _ => {
            let has_poison = [condition, if_set, if_clear].into_iter().any(is_poison);
            poison_if(has_poison, condition.choose(if_set, if_clear))
        }
    }
}
