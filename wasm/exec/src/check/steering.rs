//! Inputs for machine code that take paths which chance would miss.
//!
//! A branch that wants two arguments to be two constants is hardly ever met by chance. So each input
//! that enters a new set of blocks is kept, and tried again with one number changed.
//!
//! Counts often come from a structure, where a random word makes a loop endless and a small one
//! leaves a 16-bit field zero. So the fields that runs load are noted, and set as arguments are.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::address::BUFFER_SPAN;
use crate::input::{LONGEST, Start};
use crate::memory::Field;
use crate::program::Program;
use crate::{Bits, Pair, Role, Side};

/// With fewer blocks, no branch lies behind another.
const FEWEST_BLOCKS: usize = 4;
/// Counts up to this keep nested loops short.
const SHORT: u32 = 9;

pub struct Steering<'a> {
    pair: &'a Pair,
    /// Indexes of parameters.
    integers: Vec<usize>,
    fields: BTreeSet<Field>,
    /// A run has loaded fields, and then used up its fuel.
    fields_may_be_counts: bool,
    immediates: Vec<i64>,
    paths: BTreeSet<BTreeSet<usize>>,
    kept: Vec<Start>,
    random: Rng,
}

impl<'a> Steering<'a> {
    pub fn new(pair: &'a Pair) -> Self {
        let is_integer = |&index: &usize| pair.parameters[index].role == Role::Integer;
        let of_side = |side| match pair.program(side) {
            Program::Machine(code) if code.labels().len() >= FEWEST_BLOCKS => {
                code.immediates().collect()
            }
            _ => vec![],
        };
        let immediates = BTreeSet::from_iter([Side::Before, Side::After].map(of_side).concat());
        Self {
            pair,
            integers: (0..pair.parameters.len()).filter(is_integer).collect(),
            fields: BTreeSet::new(),
            fields_may_be_counts: false,
            immediates: immediates.into_iter().collect(),
            paths: BTreeSet::new(),
            kept: vec![],
            random: Rng::with_seed(0),
        }
    }

    /// `blocks` are those that the first side entered.
    pub fn note(&mut self, start: Start, blocks: BTreeSet<usize>) {
        if self.paths.insert(blocks) {
            self.kept.push(start);
        }
    }

    pub fn note_fields(&mut self, fields: &[Field], was_endless: bool) {
        self.fields.extend(fields);
        self.fields_may_be_counts |= was_endless && !fields.is_empty();
    }

    /// The input of this number.
    pub fn seeded(&mut self, seed: u32) -> Start {
        let start = Start::seeded(&self.pair.parameters, seed, self.pair.keeps_accesses);
        let mut start = Start { memory: self.pair.fill.unwrap_or(start.memory), ..start };
        // Every seventh keeps its memory as it is, in case the fields are no counts.
        if self.fields_may_be_counts && !seed.is_multiple_of(7) {
            self.set_counts(&mut start);
        }
        start
    }

    /// `None` if there is nothing to steer.
    pub fn next_input(&mut self) -> Option<Start> {
        let immediate = *self.random.choice(&self.immediates)?;
        // Later inputs got further, so the later of two is taken.
        let [first, second] = [(); 2].map(|()| self.random.choice(0..self.kept.len()));
        let mut start = self.kept[first.max(second)?].clone();
        let value = immediate.wrapping_add([0, 0, 0, 0, -1, 1][self.random.usize(..6)]);
        if !self.fields.is_empty() && (self.integers.is_empty() || self.random.u32(..3) == 0) {
            match self.random.choice(&self.fields).copied().filter(|_| self.random.bool()) {
                Some(field) => self.set(&mut start, [(field, value.into())]),
                None => self.set_counts(&mut start),
            }
        } else {
            let index = *self.random.choice(&self.integers)?;
            let bits = self.pair.parameters[index].shape.bits();
            start.arguments[index] = Bits::from(value).low(bits);
        }
        Some(start)
    }

    /// Often all are the same, as the sizes of matrices have to match. Some buffers are left alone,
    /// for they may be arrays.
    fn set_counts(&mut self, start: &mut Start) {
        let random = &mut self.random;
        let most = if random.bool() { SHORT } else { LONGEST };
        let (common, spared) = (random.bool().then(|| random.u32(1..=most)), random.u64(..));
        let is_set = |it: &&Field| spared >> (it.at / BUFFER_SPAN % 32 * 2) & 3 != 0;
        let count = |&field| (field, common.unwrap_or_else(|| random.u32(..=most)).into());
        let counts: Vec<_> = self.fields.iter().filter(is_set).map(count).collect();
        self.set(start, counts);
    }

    fn set(&self, start: &mut Start, values: impl IntoIterator<Item = (Field, Bits)>) {
        // There, memory may only hold floats that are exact.
        if self.pair.fill.is_some() {
            return;
        }
        let mut memory = self.pair.world(start).memory;
        for (Field { at, size }, value) in values {
            memory.preset(at, size, value);
            let word = at - at % 4;
            start.pinned.retain(|it| u64::from(it.0) != word);
            start.pinned.push((word as u32, memory.word_at(word)));
        }
    }
}
