//! One target's facts, as `./dev tables` writes them. Lists are pooled, so loading allocates little.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

use crate::{OperandInfo, PhysReg, RegClass, RegUnit, SubRegIndex};

#[derive(Default, Serialize, Deserialize)]
pub struct Tables {
    pub opcode_names: Names,
    /// For each opcode. Those that differ only in name share one shape.
    pub shape_of: Vec<u16>,
    pub shapes: Vec<Shape>,
    /// For each opcode, if the target has any.
    pub mnemonic_of: Vec<u16>,
    pub mnemonics: Names,

    pub reg_names: Names,
    pub regs: Vec<RegRow>,
    pub class_names: Names,
    pub class_llvm_names: Names,
    pub classes: Vec<ClassRow>,
    pub index_names: Names,
    pub indexes: Vec<IndexRow>,
    pub mask_names: Names,
    /// In `bytes`, a bit for each register that is preserved.
    pub masks: Vec<Span>,
    pub unit_count: usize,
    pub callee_saved: Vec<PhysReg>,

    pub feature_names: Names,
    /// In `numbers`, the features that each implies.
    pub features: Vec<Span>,
    pub processor_names: Names,
    pub processors: Vec<Span>,
    /// The versions that a triple may name, each with the feature that it stands for.
    pub versions: Vec<(String, String)>,

    pub operand_flags: Vec<(u32, String)>,
    pub operand_bit_flags: Vec<(u32, String)>,
    pub memory_flags: Vec<(u32, String)>,

    pub operand_lists: Vec<OperandInfo>,
    pub reg_lists: Vec<PhysReg>,
    pub index_lists: Vec<SubRegIndex>,
    pub unit_lists: Vec<RegUnit>,
    pub class_lists: Vec<RegClass>,
    pub numbers: Vec<u16>,
    pub bytes: Vec<u8>,

    /// What its opcodes and operands mean. As data, only those who meet the target download it.
    pub guide: String,
}

impl Tables {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_allocvec(self).expect("tables hold only numbers, texts and lists")
    }

    pub(crate) fn decode(bytes: &[u8]) -> Self {
        postcard::from_bytes(bytes).expect("the tables are those that `./dev tables` wrote")
    }
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    pub flags: u64,
    pub ts_flags: u64,
    pub size: u8,
    pub def_count: u8,
    pub operands: Span,
    pub uses: Span,
    pub defs: Span,
}

#[derive(Serialize, Deserialize)]
pub struct RegRow {
    pub subs: Span,
    pub sub_indexes: Span,
    pub supers: Span,
    pub aliases: Span,
    pub units: Span,
    pub dwarf: Option<u32>,
    pub encoding: u16,
    pub is_reserved: bool,
    pub is_constant: bool,
    pub is_allocatable: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ClassRow {
    pub members: Span,
    /// In `bytes`.
    pub member_bits: Span,
    pub sub_classes: Span,
    pub lane_mask: u64,
    pub bits: u16,
    pub is_allocatable: bool,
}

#[derive(Serialize, Deserialize)]
pub struct IndexRow {
    pub lane_mask: u64,
    pub offset: Option<u16>,
    pub bits: Option<u16>,
    /// In `numbers`, LLVM's number for this index composed with each of the target's.
    pub composed: Span,
}

/// A start and a length in one of the pools.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span(pub u32, pub u16);

impl Span {
    #[inline]
    pub(crate) fn of<T>(self, pool: &[T]) -> &[T] {
        &pool[self.0 as usize..][..usize::from(self.1)]
    }

    #[inline]
    pub(crate) fn has_bit(self, bytes: &[u8], bit: usize) -> bool {
        self.of(bytes).get(bit / 8).is_some_and(|byte| byte >> (bit % 8) & 1 != 0)
    }
}

/// Stored as one text, with a space after each name.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Names {
    text: String,
    /// Where each name's space is.
    ends: Vec<u32>,
    /// An open hash table of the indexes, made by the first search.
    slots: std::sync::OnceLock<Vec<u16>>,
}

impl Names {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn get(&self, index: usize) -> &str {
        &self.text[self.range(index)]
    }

    #[inline]
    fn range(&self, index: usize) -> std::ops::Range<usize> {
        let start = index.checked_sub(1).map_or(0, |previous| self.ends[previous] + 1);
        start as usize..self.ends[index] as usize
    }

    pub(crate) fn find(&self, name: &str) -> Option<u16> {
        let slots = self.slots.get_or_init(|| {
            let mut slots = vec![EMPTY; (2 * self.len() + 1).next_power_of_two()];
            for index in 0..self.len() {
                let slot = self.slot_of(self.get(index), &slots);
                slots[slot] = slots[slot].min(index as u16);
            }
            slots
        });
        Some(slots[self.slot_of(name, slots)]).filter(|&index| index != EMPTY)
    }

    /// The one that has the name, or else the empty one where it belongs.
    #[inline]
    fn slot_of(&self, name: &str, slots: &[u16]) -> usize {
        let last = slots.len() - 1;
        let mut slot = FxBuildHasher.hash_one(name.as_bytes()) as usize & last;
        while slots[slot] != EMPTY
            && self.text.as_bytes()[self.range(slots[slot].into())] != *name.as_bytes()
        {
            slot = (slot + 1) & last;
        }
        slot
    }
}

const EMPTY: u16 = u16::MAX;

impl From<String> for Names {
    fn from(text: String) -> Self {
        let ends = memchr::memchr_iter(b' ', text.as_bytes()).map(|end| end as u32).collect();
        Self { text, ends, slots: Default::default() }
    }
}

impl From<Names> for String {
    fn from(names: Names) -> Self {
        names.text
    }
}

impl<S: AsRef<str>> FromIterator<S> for Names {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        Self::from(names.into_iter().fold(String::new(), |text, name| text + name.as_ref() + " "))
    }
}
