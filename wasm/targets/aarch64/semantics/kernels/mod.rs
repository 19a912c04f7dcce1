//! What each mnemonic of NEON and floating point computes, whatever the sizes of its lanes.
//!
//! Instructions, GlobalISel's opcodes and the intrinsics of IR all come here. An accumulator is the
//! first input. The arithmetic of a single lane is ARM's too, and is in [`passlens_exec::lanes`].

mod bfloats;
mod crypto;
mod floats;
mod integers;
mod permutes;

use passlens_exec::Bits;
use passlens_exec::lanes::{Kind, Lane, Source};
use passlens_exec::machine::leeway::Leeway;

pub use floats::as_in_javascript;

/// A scalar or an immediate has one lane, which stands in every place.
#[derive(Clone, Copy)]
pub struct Vector {
    pub bits: Bits,
    pub lane: u32,
    pub count: u32,
}

#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub inputs: &'a [Vector],
    /// Those of the result.
    pub lane: u32,
    pub count: u32,
    pub leeway: Leeway,
}

/// How the lanes of the result go with those of the inputs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Widths {
    Same,
    /// Twice as wide.
    Long,
    /// As the first input's, which are twice as wide as the second's.
    Wide,
    Narrow,
    /// One lies over this many of an input.
    Summed(u32),
    /// There is one.
    Reduced,
}

/// `None` for lanes of a size that it does not have.
type Run = Box<dyn Fn(&Task) -> Option<Bits>>;

pub struct Kernel {
    run: Run,
    pub widths: Widths,
    /// The size of the narrowest lanes, where a name does not give it.
    pub lane: Option<u32>,
    /// How many lanes an index picks.
    pub group: u32,
    /// What the lanes hold; `None` for bits that are only moved.
    pub reads: Option<Kind>,
    pub writes: Option<Kind>,
}

impl Kernel {
    /// The mnemonic is without the `2` of a form for upper halves.
    pub fn named(mnemonic: &str) -> Option<Self> {
        (permutes::named(mnemonic))
            .or_else(|| crypto::named(mnemonic))
            .or_else(|| bfloats::named(mnemonic))
            .or_else(|| floats::named(mnemonic))
            .or_else(|| integers::named(mnemonic))
    }

    fn new(run: impl Fn(&Task) -> Option<Bits> + 'static) -> Self {
        Self {
            run: Box::new(run),
            widths: Widths::Same,
            lane: None,
            group: 1,
            reads: None,
            writes: None,
        }
    }

    fn on(self, reads: Kind, writes: Kind, widths: Widths) -> Self {
        Self { reads: Some(reads), writes: Some(writes), widths, ..self }
    }

    pub fn run(&self, task: &Task) -> Option<Bits> {
        let is_usual = |it: &Vector| it.lane >= 8 && it.lane.is_power_of_two() && it.count > 0;
        let result = Vector { bits: Bits::ZERO, lane: task.lane, count: task.count };
        task.inputs.iter().chain([&result]).all(is_usual).then(|| (self.run)(task))?
    }
}

impl Vector {
    pub fn number(number: u32) -> Self {
        Self { bits: number.into(), lane: 32, count: 1 }
    }

    pub fn at(self, index: u32) -> Bits {
        self.bits.lane(if self.count == 1 { 0 } else { index }, self.lane)
    }

    fn source(self, index: u32, kind: Kind) -> Source {
        (self.at(index), Lane { bits: self.lane, kind })
    }

    fn lanes(self) -> impl Iterator<Item = Bits> {
        (0..self.count).map(move |index| self.at(index))
    }
}

impl Task<'_> {
    /// The first inputs, if it has as many.
    fn take<const N: usize>(&self) -> Option<[Vector; N]> {
        self.inputs.first_chunk().copied()
    }

    fn lanes(&self, of: impl FnMut(u32) -> Bits) -> Option<Bits> {
        Some(Bits::join(self.lane, (0..self.count).map(of)))
    }

    /// Each lane from two neighbours among the lanes of all inputs.
    fn in_pairs(&self, of: impl Fn([Bits; 2]) -> Bits) -> Option<Bits> {
        let all: Vec<_> = self.inputs.iter().flat_map(|input| input.lanes()).collect();
        Some(Bits::join(self.lane, all.as_chunks().0.iter().copied().map(of)))
    }

    /// Combines neighbours until one lane is left.
    fn reduced(&self, of: impl Fn([Bits; 2]) -> Bits) -> Option<Bits> {
        let mut all: Vec<_> = self.inputs.first()?.lanes().collect();
        while all.len() > 1 {
            all = all.as_chunks().0.iter().copied().map(&of).collect();
        }
        all.pop()
    }
}
