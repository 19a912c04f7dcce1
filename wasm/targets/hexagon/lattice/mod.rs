//! What is known of one register. A cell only ever moves down: from no value yet, through a few
//! constants and then their common properties, to unknown.

mod constant;
mod properties;
#[cfg(test)]
mod tests;

use std::fmt;

pub use constant::Constant;
pub use properties::Properties;

/// With one more, a cell keeps only their properties.
pub const MOST_CONSTANTS: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cell {
    /// Sorted, without repeats. None at all is the top of the lattice.
    Constants(Vec<Constant>),
    Properties(Properties),
    Unknown,
}

impl Cell {
    pub const TOP: Self = Self::Constants(vec![]);

    #[must_use]
    pub fn meet(&self, other: &Self) -> Self {
        match (self, other) {
            (Self::Constants(a), Self::Constants(b)) => a.iter().chain(b).copied().collect(),
            (top, cell) | (cell, top) if *top == Self::TOP => cell.clone(),
            _ => (self.properties() & other.properties()).into(),
        }
    }

    /// What holds for every value of the cell. Nothing is claimed for the top.
    pub fn properties(&self) -> Properties {
        match self {
            Self::Constants(constants) => {
                let each = constants.iter().copied().map(Properties::of);
                each.reduce(Properties::intersection).unwrap_or(Properties::empty())
            }
            Self::Properties(properties) => *properties,
            Self::Unknown => Properties::empty(),
        }
    }

    pub fn single(&self) -> Option<Constant> {
        match self {
            Self::Constants(constants) if constants.len() == 1 => Some(constants[0]),
            _ => None,
        }
    }

    pub fn is_zero(&self) -> bool {
        self.properties().contains(Properties::ZERO)
    }

    /// Whether the value is non-zero, if that is known.
    pub fn truth(&self) -> Option<bool> {
        let is_true = self.properties().contains(Properties::NON_ZERO);
        (is_true || self.is_zero()).then_some(is_true)
    }

    /// Applies an operation to each constant. Properties do not survive one.
    #[must_use]
    pub fn map(&self, operation: impl Fn(Constant) -> Constant) -> Self {
        self.flat_map(|constant| operation(constant).into())
    }

    /// The meet of what an operation gives for each constant.
    #[must_use]
    pub fn flat_map(&self, mut operation: impl FnMut(Constant) -> Self) -> Self {
        let Self::Constants(constants) = self else { return Self::Unknown };
        constants.iter().fold(Self::TOP, |all, &constant| all.meet(&operation(constant)))
    }
}

impl From<Constant> for Cell {
    fn from(constant: Constant) -> Self {
        Self::Constants(vec![constant])
    }
}

impl From<Properties> for Cell {
    fn from(properties: Properties) -> Self {
        let says_nothing = (properties - Properties::NUMERIC).is_empty();
        if says_nothing { Self::Unknown } else { Self::Properties(properties) }
    }
}

impl FromIterator<Constant> for Cell {
    fn from_iter<I: IntoIterator<Item = Constant>>(constants: I) -> Self {
        let mut constants: Vec<Constant> = constants.into_iter().collect();
        constants.sort();
        constants.dedup();
        let fits = constants.len() <= MOST_CONSTANTS;
        let all = Self::Constants(constants);
        if fits { all } else { all.properties().into() }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constants(constants) => match &constants[..] {
                [] => f.write_str("undefined"),
                [only] => only.fmt(f),
                several => {
                    let each: Vec<String> = several.iter().map(Constant::to_string).collect();
                    write!(f, "{{{}}}", each.join(", "))
                }
            },
            Self::Properties(properties) => properties.fmt(f),
            Self::Unknown => f.write_str("unknown"),
        }
    }
}
