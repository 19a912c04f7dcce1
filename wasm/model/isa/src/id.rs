//! An id holds its target's number in its high half, and an index into that target's tables.

/// The number of no target.
pub const FOREIGN: u32 = 0xffff;

/// Declares an id whose names are the field `$names` of the tables.
macro_rules! id {
    ($(#[$doc:meta])* $id:ident, $names:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $id(#[doc(hidden)] pub u32);

        impl $id {
            pub const fn of(target: crate::Target, index: u16) -> Self {
                Self(target.number() << 16 | index as u32)
            }

            /// The id of the `index`th name that no table has, while there are ids left.
            pub fn foreign(index: usize) -> Option<Self> {
                Some(Self(crate::id::FOREIGN << 16 | u32::from(u16::try_from(index).ok()?)))
            }

            pub fn foreign_index(self) -> Option<usize> {
                (self.owner() == crate::id::FOREIGN).then(|| self.index())
            }

            /// Among those of its target.
            #[inline]
            pub const fn index(self) -> usize {
                self.0 as u16 as usize
            }

            #[inline]
            pub(crate) const fn owner(self) -> u32 {
                self.0 >> 16
            }

            #[inline]
            fn tables(self) -> Option<&'static crate::tables::Tables> {
                crate::architecture::tables(self.owner())
            }

            /// As MIR spells it, without a sigil.
            pub fn name(self) -> &'static str {
                self.tables().map_or("", |tables| tables.$names.get(self.index()))
            }

            /// `None` for what is generic or foreign.
            #[inline]
            pub fn target(self) -> Option<crate::Target> {
                let is_own = !matches!(self.owner(), 0 | crate::id::FOREIGN);
                is_own.then(|| crate::Target::at(self.owner() as u8 - 1))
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
