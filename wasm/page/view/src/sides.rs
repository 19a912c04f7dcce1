//! Things that come in twos.

use std::ops::{Index, IndexMut};

use crate::Side;

impl Side {
    pub const BOTH: [Self; 2] = [Self::Before, Self::After];

    #[must_use]
    pub fn other(self) -> Self {
        match self {
            Self::Before => Self::After,
            Self::After => Self::Before,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sides<T> {
    pub before: T,
    pub after: T,
}

impl<T> Sides<T> {
    pub fn new(before: T, after: T) -> Self {
        Self { before, after }
    }

    pub fn from_fn(mut make: impl FnMut(Side) -> T) -> Self {
        Self::new(make(Side::Before), make(Side::After))
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Sides<U> {
        Sides::new(change(self.before), change(self.after))
    }

    pub fn as_ref(&self) -> Sides<&T> {
        Sides::new(&self.before, &self.after)
    }
}

impl<T: Copy> Sides<Option<T>> {
    pub fn only(side: Side, value: T) -> Self {
        Self::from_fn(|it| (it == side).then_some(value))
    }

    /// The value after, or else the one before.
    pub fn latest(&self) -> Option<(Side, T)> {
        [Side::After, Side::Before].into_iter().find_map(|side| Some((side, self[side]?)))
    }
}

impl<T> Index<Side> for Sides<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Before => &self.before,
            Side::After => &self.after,
        }
    }
}

impl<T> IndexMut<Side> for Sides<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Before => &mut self.before,
            Side::After => &mut self.after,
        }
    }
}

/// A one-to-one relation between the items of two sides.
#[derive(Clone, Debug)]
pub struct Matching(Sides<Vec<Option<u32>>>);

impl Matching {
    pub fn new(lengths: Sides<usize>) -> Self {
        Self(lengths.map(|length| vec![None; length]))
    }

    pub fn partner(&self, side: Side, item: u32) -> Option<u32> {
        self.0[side][item as usize]
    }

    pub fn is_free(&self, side: Side, item: u32) -> bool {
        self.partner(side, item).is_none()
    }

    /// Pairs two items unless either has a partner. Returns whether it did.
    pub fn join(&mut self, before: u32, after: u32) -> bool {
        let both_free = self.is_free(Side::Before, before) && self.is_free(Side::After, after);
        if both_free {
            self.0.before[before as usize] = Some(after);
            self.0.after[after as usize] = Some(before);
        }
        both_free
    }

    pub fn join_all(&mut self, pairs: impl IntoIterator<Item = (u32, u32)>) {
        for (before, after) in pairs {
            self.join(before, after);
        }
    }

    /// In the order of the side before.
    pub fn pairs(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..).zip(&self.0.before).filter_map(|(before, &after)| Some((before, after?)))
    }

    pub fn free(&self, side: Side) -> impl Iterator<Item = u32> {
        (0..).zip(&self.0[side]).filter(|(_, partner)| partner.is_none()).map(|(item, _)| item)
    }
}
