//! Attributes of functions, calls, parameters and results, interned as sets.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::intern::{Interned, Interner, Spelling};
use super::{TypeId, attribute_form};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttrsId(Interned);

impl AttrsId {
    pub const NONE: Self = Self(Interned { meaning: 0, spelling: 0 });
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// `nounwind`.
    Flag(&'static str),
    /// `byval(%T)`.
    Type(&'static str, TypeId),
    /// `align 4`, `dereferenceable(8)`.
    Int(&'static str, u64),
    /// `memory(argmem: read)`, with the text between its parentheses.
    Detailed(&'static str, String),
    /// One that LLVM 22 does not have, or not with these details, as written.
    Unknown(String),
    /// `"key"="value"`.
    Text { key: String, value: String },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attributes(pub Vec<Attribute>);

#[derive(Clone, Debug)]
pub struct AttributeSets {
    interner: Interner<Attributes>,
    /// The `#N` that the input has for a set.
    pub(crate) written_groups: FxHashMap<AttrsId, u32>,
    /// The sets of the table of intrinsics, by their text.
    pub(crate) of_intrinsics: FxHashMap<&'static str, AttrsId>,
}

impl Attribute {
    /// Its place in LLVM's order.
    fn rank(&self) -> (usize, &str) {
        match self {
            Self::Text { key, .. } => (usize::MAX, key),
            Self::Unknown(text) => (usize::MAX - 1, text.split('(').next().unwrap_or(text)),
            _ => (self.keyword().and_then(attribute_form).map_or(0, |(rank, ..)| rank), ""),
        }
    }

    /// The keyword; a string attribute and an unknown one have none.
    pub fn keyword(&self) -> Option<&'static str> {
        match *self {
            Self::Flag(word) | Self::Type(word, _) | Self::Int(word, _) => Some(word),
            Self::Detailed(word, _) => Some(word),
            Self::Unknown(_) | Self::Text { .. } => None,
        }
    }
}

impl Attributes {
    pub fn get(&self, keyword: &str) -> Option<&Attribute> {
        self.0.iter().find(|attribute| attribute.keyword() == Some(keyword))
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.get(keyword).is_some()
    }

    /// The number of `align` and the like.
    pub fn int(&self, keyword: &str) -> Option<u64> {
        if let Attribute::Int(_, value) = self.get(keyword)? { Some(*value) } else { None }
    }

    /// What stands between the parentheses of `memory` and the like.
    pub fn details(&self, keyword: &str) -> Option<&str> {
        if let Attribute::Detailed(_, text) = self.get(keyword)? { Some(text) } else { None }
    }

    /// The value of a string attribute, such as `"target-features"`.
    pub fn text(&self, wanted: &str) -> Option<&str> {
        self.0.iter().find_map(|attribute| match attribute {
            Attribute::Text { key, value } if key == wanted => Some(value.as_str()),
            _ => None,
        })
    }
}

impl Default for AttributeSets {
    fn default() -> Self {
        let mut sets = Self {
            interner: Interner::default(),
            written_groups: FxHashMap::default(),
            of_intrinsics: FxHashMap::default(),
        };
        sets.intern(Attributes::default());
        sets
    }
}

impl AttributeSets {
    /// Every attribute that the module has had.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Attribute> {
        self.interner.all().iter().flat_map(|set| &set.0)
    }

    /// Of two attributes of one kind, the later holds.
    pub fn intern(&mut self, mut set: Attributes) -> AttrsId {
        set.0.reverse();
        set.0.sort_by(|a, b| a.rank().cmp(&b.rank()));
        set.0.dedup_by(|a, b| a.rank() == b.rank());
        let spelled = |attribute: &Attribute| match attribute {
            Attribute::Type(_, ty) => Some(ty.0.spelling),
            _ => None,
        };
        let spelling: Spelling = set.0.iter().filter_map(spelled).collect();
        AttrsId(self.interner.intern(set, spelling))
    }
}

impl Index<AttrsId> for AttributeSets {
    type Output = Attributes;

    fn index(&self, id: AttrsId) -> &Attributes {
        self.interner.get(id.0)
    }
}
