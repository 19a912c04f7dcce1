//! How a vector lies in a register that has another size.

use crate::Bits;
use crate::shape::Shape;

/// The shape that a value is passed in, given the sizes of the vector registers, the smallest
/// first. Integers get wider lanes, and other vectors more of them.
pub fn in_register(shape: Shape, sizes: &[u32]) -> Option<Shape> {
    let Some(count) = shape.count else { return Some(shape) };
    if sizes.contains(&shape.bits()) || sizes.is_empty() && matches!(shape.bits(), 64 | 128) {
        return (shape.lane.bits >= 8).then_some(shape);
    }
    let lane = shape.lane;
    if !lane.is_float() && count.is_power_of_two() && count > 1 {
        let bits = sizes.iter().map(|size| size / count).find(|&it| it >= lane.bits.max(8))?;
        return Some(Shape { lane: lane.with_bits(bits), ..shape });
    }
    let is_padded = lane.bits == 32 && count > 1 && sizes.contains(&128);
    is_padded.then(|| Shape::filling(128, lane))
}

/// Puts each lane into the low end of a lane of `wide`. The other bits come from `rest`.
pub fn spread(bits: Bits, [shape, wide]: [Shape; 2], rest: Bits) -> Bits {
    let place = |all: Bits, (lane, index): (Bits, u32)| {
        all.with_field(index * wide.lane.bits, shape.lane.bits, lane)
    };
    shape.lanes(bits).zip(0..).fold(rest, place)
}

/// Undoes [`spread`].
pub fn gathered(bits: Bits, [shape, wide]: [Shape; 2]) -> Bits {
    Bits::join(shape.lane.bits, wide.lanes(bits).take(shape.count.unwrap_or(1) as usize))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::Lane;

    #[test]
    fn a_short_vector_fills_the_smallest_register() {
        let bytes = Shape { lane: Lane::signed(8), count: Some(4) };
        let lane_in = |sizes: &[u32]| in_register(bytes, sizes).map(|it| it.lane.bits);
        assert_eq!(
            [lane_in(&[64, 128]), lane_in(&[128]), lane_in(&[])],
            [Some(16), Some(32), None]
        );
        let shapes = [bytes, in_register(bytes, &[64]).unwrap()];
        let passed = spread(Bits::of(0x0403_0201), shapes, Bits::of(u64::MAX.into()));
        assert_eq!(
            (passed.value, gathered(passed, shapes).value),
            (0xff04_ff03_ff02_ff01, 0x0403_0201)
        );
    }
}
