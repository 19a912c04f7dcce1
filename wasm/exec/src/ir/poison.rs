//! Poison and open bits, as masks.
//!
//! In an open lane, bits of its own width are undefined, and `and` can make them zero. In poison
//! all 128 are, and they spread to whatever is computed from them.

use crate::Bits;

/// An undefined lane's value is unlikely to be the right one by chance.
pub const POISON: Bits = Bits { value: u128::MAX / 255 * 0xa5, undefined: u128::MAX };

#[inline]
pub fn is_poison(lane: Bits) -> bool {
    lane.undefined == u128::MAX
}

/// Whether some bits are open, in a lane that is no poison.
#[inline]
pub fn is_open(lane: Bits) -> bool {
    !lane.is_defined() && !is_poison(lane)
}

/// Cuts a lane to its width. Poison stays poison.
pub fn fitted(lane: Bits, width: u32) -> Bits {
    poison_if(is_poison(lane), lane.low(width))
}

#[inline]
pub fn poison_if(condition: bool, lane: Bits) -> Bits {
    if condition { lane.forgotten() } else { lane }
}

/// The value that a lane happens to hold, as if its open bits had been chosen so.
pub fn settled(lane: Bits) -> Bits {
    if is_poison(lane) { lane } else { Bits::of(lane.value) }
}

/// The result of an operation with a flag such as `nsw`, which open inputs may break.
pub fn promised(is_kept: bool, inputs: &[Bits], result: Bits) -> Bits {
    poison_if(!is_kept || !inputs.iter().all(|input| input.is_defined()), result)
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
