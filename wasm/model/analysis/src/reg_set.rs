//! A set of physical registers, as words of bits.

use passlens_isa::PhysReg;

/// Each word that has a member, with its number, in order. A target has only a few.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegSet(Vec<(u32, u64)>);

fn place(reg: PhysReg) -> (u32, u64) {
    (reg.0 / u64::BITS, 1 << (reg.0 % u64::BITS))
}

impl RegSet {
    pub fn contains(&self, reg: PhysReg) -> bool {
        let (number, bit) = place(reg);
        self.0.iter().any(|word| word.0 == number && word.1 & bit != 0)
    }

    /// Whether it was new.
    pub fn insert(&mut self, reg: PhysReg) -> bool {
        self.insert_word(place(reg))
    }

    pub fn insert_all(&mut self, other: &Self) {
        other.0.iter().for_each(|&word| _ = self.insert_word(word));
    }

    fn insert_word(&mut self, (number, bits): (u32, u64)) -> bool {
        let at = self.0.iter().position(|word| word.0 >= number).unwrap_or(self.0.len());
        if self.0.get(at).is_none_or(|word| word.0 != number) {
            self.0.insert(at, (number, 0));
        }
        let old = self.0[at].1;
        self.0[at].1 |= bits;
        self.0[at].1 != old
    }

    pub fn remove(&mut self, reg: PhysReg) {
        let (number, bit) = place(reg);
        if let Some(at) = self.0.iter().position(|word| word.0 == number) {
            self.0[at].1 &= !bit;
            if self.0[at].1 == 0 {
                self.0.remove(at);
            }
        }
    }

    /// In the order of their ids.
    pub fn iter(&self) -> impl Iterator<Item = PhysReg> {
        self.0.iter().flat_map(|&(number, bits)| {
            let rests = std::iter::successors(Some(bits), |rest| {
                Some(rest & (rest - 1)).filter(|&it| it != 0)
            });
            rests.map(move |rest| PhysReg(number * u64::BITS + rest.trailing_zeros()))
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn it_holds_what_an_ordered_set_would() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut set, mut model) = (RegSet::default(), BTreeSet::new());
        for _ in 0..2000 {
            let reg = PhysReg::foreign(rng.usize(..12) * 21).unwrap();
            assert_eq!(set.contains(reg), model.contains(&reg));
            if rng.bool() {
                assert_eq!(set.insert(reg), model.insert(reg));
            } else {
                set.remove(reg);
                model.remove(&reg);
            }
            assert!(set.iter().eq(model.iter().copied()));
        }
    }
}
