//! Inputs for machine code that take paths which the seeded ones missed.
//!
//! A branch that wants two arguments to be two constants is hardly ever met by chance. So each input
//! that enters a new set of blocks is kept, and tried again with one argument set to an immediate.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::input::Start;
use crate::program::Program;
use crate::{Bits, Pair, Role, Side};

/// With fewer blocks, no branch lies behind another.
const FEWEST_BLOCKS: usize = 4;

pub struct Steering<'a> {
    pair: &'a Pair,
    /// Indexes of parameters.
    integers: Vec<usize>,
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

    /// `None` if there is nothing to steer.
    pub fn next_input(&mut self) -> Option<Start> {
        let index = *self.random.choice(&self.integers)?;
        let immediate = *self.random.choice(&self.immediates)?;
        // Later inputs got further, so the later of two is taken.
        let [first, second] = [(); 2].map(|()| self.random.choice(0..self.kept.len()));
        let mut start = self.kept[first.max(second)?].clone();
        let value = immediate.wrapping_add([0, 0, 0, 0, -1, 1][self.random.usize(..6)]);
        start.arguments[index] = Bits::from(value).low(self.pair.parameters[index].shape.bits());
        Some(start)
    }
}
