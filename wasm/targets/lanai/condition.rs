//! Lanai's condition codes.

use std::fmt;

/// Numbered so that the lowest bit negates a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(u8);

/// The assembler's suffix, what it means after a compare, and the flags that it tests.
const CONDITIONS: [(&str, &str, &str); 16] = [
    ("t", "always", ""),
    ("f", "never", ""),
    ("ugt", "unsigned greater than", "C and Z"),
    ("ule", "unsigned less than or equal", "C and Z"),
    ("ult", "unsigned less than", "C"),
    ("uge", "unsigned greater than or equal", "C"),
    ("ne", "not equal", "Z"),
    ("eq", "equal", "Z"),
    ("vc", "no overflow", "V"),
    ("vs", "overflow", "V"),
    ("pl", "positive or zero", "N"),
    ("mi", "negative", "N"),
    ("ge", "signed greater than or equal", "N and V"),
    ("lt", "signed less than", "N and V"),
    ("gt", "signed greater than", "Z, N and V"),
    ("le", "signed less than or equal", "Z, N and V"),
];

impl Condition {
    pub const ALWAYS: Self = Self(0);
    pub const NEVER: Self = Self(1);

    pub fn from_code(code: i64) -> Option<Self> {
        u8::try_from(code).ok().filter(|&code| usize::from(code) < CONDITIONS.len()).map(Self)
    }

    pub fn code(self) -> i64 {
        self.0.into()
    }

    #[must_use]
    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub fn suffix(self) -> &'static str {
        CONDITIONS[usize::from(self.0)].0
    }

    pub fn meaning(self) -> &'static str {
        CONDITIONS[usize::from(self.0)].1
    }

    /// In words: `N and V`. Empty for a condition that tests none.
    pub fn flags(self) -> &'static str {
        CONDITIONS[usize::from(self.0)].2
    }

    /// Whether the value of a result alone settles it, however that was computed.
    pub fn follows_from_result(self) -> bool {
        matches!(self.flags(), "" | "Z" | "N")
    }

    /// Whether it holds after `a - b` just when it holds after `b - a`.
    pub fn is_symmetric(self) -> bool {
        matches!(self.flags(), "" | "Z")
    }
}

/// As reasons name it: `` `lt` (13) ``.
impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` ({})", self.suffix(), self.0)
    }
}
