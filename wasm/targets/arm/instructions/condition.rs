//! Condition codes.

/// In the order of their encodings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Vs,
    Vc,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
    Al,
}

use Condition::*;

const TABLE: [(Condition, &str, &str); 15] = [
    (Eq, "eq", "equal"),
    (Ne, "ne", "not equal"),
    (Hs, "hs", "unsigned higher or same"),
    (Lo, "lo", "unsigned lower"),
    (Mi, "mi", "negative"),
    (Pl, "pl", "positive or zero"),
    (Vs, "vs", "overflowed"),
    (Vc, "vc", "not overflowed"),
    (Hi, "hi", "unsigned higher"),
    (Ls, "ls", "unsigned lower or same"),
    (Ge, "ge", "greater or equal"),
    (Lt, "lt", "less"),
    (Gt, "gt", "greater"),
    (Le, "le", "less or equal"),
    (Al, "al", "always"),
];

impl Condition {
    pub fn decode(code: i64) -> Option<Self> {
        TABLE.get(usize::try_from(code).ok()?).map(|row| row.0)
    }

    pub fn suffix(self) -> &'static str {
        TABLE[self as usize].1
    }

    pub fn meaning(self) -> &'static str {
        TABLE[self as usize].2
    }

    pub fn opposite(self) -> Option<Self> {
        Self::decode(self as i64 ^ 1)
    }

    /// The condition that holds when the compared values change places.
    pub fn swapped(self) -> Option<Self> {
        let pairs = [(Eq, Eq), (Ne, Ne), (Hs, Ls), (Lo, Hi), (Ge, Le), (Lt, Gt)];
        let mut both_ways = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
        both_ways.find(|pair| pair.0 == self).map(|pair| pair.1)
    }
}
