//! An integer of a known width.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Constant {
    /// Sign-extended from `width`.
    value: i64,
    width: u32,
}

impl Constant {
    /// The low `width` bits of `value`. The width is from 1 to 64.
    pub fn new(value: i64, width: u32) -> Self {
        let spare = 64 - width;
        Self { value: value << spare >> spare, width }
    }

    pub fn signed(self) -> i64 {
        self.value
    }

    pub fn unsigned(self) -> u64 {
        self.value.cast_unsigned() & u64::MAX >> (64 - self.width)
    }

    pub fn width(self) -> u32 {
        self.width
    }

    /// Another value of the same width.
    #[must_use]
    pub fn with(self, value: i64) -> Self {
        Self::new(value, self.width)
    }
}

/// Small numbers in decimal, and bit patterns in hexadecimal.
impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value {
            -0xffff..=0xffff => write!(f, "{}", self.value),
            _ => write!(f, "{:#x}", self.unsigned()),
        }
    }
}
