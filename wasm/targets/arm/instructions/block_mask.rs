//! The mask of a VPT or IT block.

use super::vector::Arm;

/// From the top of four bits: a bit for each instruction after the first (1 is *else*), then a 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockMask(u8);

impl BlockMask {
    pub const LONGEST: usize = 4;

    /// The first instruction is always on the *then* arm. Those past the fourth are left out.
    pub fn of(arms: impl IntoIterator<Item = Arm>) -> Self {
        let (mut elses, mut end) = (0, 0b1000);
        for arm in arms.into_iter().take(Self::LONGEST).skip(1) {
            elses |= if arm == Arm::Else { end } else { 0 };
            end >>= 1;
        }
        Self(elses | end)
    }

    pub fn decode(value: i64) -> Option<Self> {
        (1..16).contains(&value).then_some(Self(value as u8))
    }

    pub fn encode(self) -> i64 {
        self.0.into()
    }

    pub fn arms(self) -> Vec<Arm> {
        let bits = (self.0.trailing_zeros() + 1..4).rev();
        let rest = bits.map(|bit| if self.0 >> bit & 1 == 1 { Arm::Else } else { Arm::Then });
        std::iter::once(Arm::Then).chain(rest).collect()
    }

    /// As in the mnemonic: `TTE`.
    pub fn letters(self) -> String {
        self.arms().into_iter().map(|arm| if arm == Arm::Else { 'E' } else { 'T' }).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_have_llvms_values() {
        let letters = |value| BlockMask::decode(value).map(BlockMask::letters);
        let known = [(8, "T"), (4, "TT"), (12, "TE"), (10, "TET"), (1, "TTTT"), (11, "TETE")];
        for (value, expected) in known {
            assert_eq!(letters(value).as_deref(), Some(expected));
        }
        assert_eq!((letters(0), letters(16)), (None, None));
    }

    #[test]
    fn every_mask_is_made_from_its_arms() {
        for mask in (1..16).filter_map(BlockMask::decode) {
            assert_eq!(BlockMask::of(mask.arms()), mask);
        }
    }
}
