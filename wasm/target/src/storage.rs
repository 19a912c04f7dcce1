//! The pointer-free forms in which the generated tables are kept.

use std::cmp::Ordering;
use std::ops::Range;

/// A start and a length in some array.
#[derive(Clone, Copy, Default)]
pub struct Span(pub u16, pub u16);

impl Span {
    pub fn ids(self) -> Range<u16> {
        self.0..self.0 + self.1
    }

    pub fn of<T>(self, pool: &[T]) -> &[T] {
        &pool[usize::from(self.0)..][..usize::from(self.1)]
    }
}

pub struct Names {
    pub text: &'static str,
    pub ends: &'static [u32],
}

impl Names {
    fn range(&self, id: u16) -> Range<usize> {
        let id = usize::from(id);
        let start = id.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        start as usize..self.ends[id] as usize
    }

    /// Empty for a foreign id.
    pub fn get(&self, id: u16) -> &'static str {
        if usize::from(id) < self.ends.len() { &self.text[self.range(id)] } else { "" }
    }

    /// Finds a name among ids that are in alphabetical order.
    pub fn find(&self, within: Span, name: &str) -> Option<u16> {
        self.search(within, name, |position| position)
    }

    /// Finds a name, given a table of the ids in alphabetical order.
    pub fn find_through(&self, sorted: &[u16], within: Span, name: &str) -> Option<u16> {
        self.search(within, name, |position| sorted[usize::from(position)])
    }

    fn search(&self, within: Span, name: &str, id_at: impl Fn(u16) -> u16) -> Option<u16> {
        let Range { mut start, mut end } = within.ids();
        while start < end {
            let middle = start.midpoint(end);
            let id = id_at(middle);
            // Names are short and differ early, so a loop beats a call of `memcmp`.
            match self.text.as_bytes()[self.range(id)].iter().copied().cmp(name.bytes()) {
                Ordering::Less => start = middle + 1,
                Ordering::Greater => end = middle,
                Ordering::Equal => return Some(id),
            }
        }
        None
    }
}

pub fn has_bit(bytes: &[u8], bit: usize) -> bool {
    bytes.get(bit / 8).is_some_and(|byte| byte >> (bit % 8) & 1 != 0)
}

/// Declares an id: an index into `$names`, and into the rows of `TargetRow::$span`.
macro_rules! id {
    ($(#[$doc:meta])* $id:ident, $names:path, $span:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub(crate) u16);

        impl $id {
            /// How many ids the tables of all targets hold.
            pub const COUNT: usize = $names.ends.len();

            /// The id of the `index`th name that no table has, while there are ids left.
            pub fn foreign(index: usize) -> Option<Self> {
                u16::try_from(index.checked_add(Self::COUNT)?).ok().map(Self)
            }

            pub fn foreign_index(self) -> Option<usize> {
                self.index().checked_sub(Self::COUNT)
            }

            /// Below [`Self::COUNT`], unless the id is foreign.
            pub const fn index(self) -> usize {
                self.0 as usize
            }


            /// As MIR spells it, without a sigil.
            pub fn name(self) -> &'static str {
                $names.get(self.0)
            }

            /// `None` for what is generic or foreign.
            pub fn target(self) -> Option<crate::Target> {
                let owns = |target: &crate::Target| target.row().$span.ids().contains(&self.0);
                crate::Target::ALL.into_iter().find(owns)
            }
        }

        impl std::fmt::Debug for $id {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                match self.foreign_index() {
                    Some(index) => write!(f, "foreign{index}"),
                    None => f.write_str(self.name()),
                }
            }
        }
    };
}

pub(crate) use id;
