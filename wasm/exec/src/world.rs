//! All that a run can do to what is outside it, and how it can end.

use fastrand::Rng;

use crate::loop_notes::LoopNotes;
use crate::memory::Memory;
use crate::shape::Shape;
use crate::{Bits, Fill};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum End {
    Returned,
    /// It stopped on purpose, as `llvm.trap` does.
    Trapped,
    /// An exception has left it.
    Unwound,
    /// It is in a call, of this function, that does not return.
    Halted(String),
    /// It is a second side, and was stopped where it first differs.
    Parted,
    /// It did something that has no meaning. The text completes "it …".
    Undefined(String),
    OutOfFuel,
    /// It met something that has no semantics here, which the text names.
    Unsupported(String),
}

/// A value with the name that the function has for it.
#[derive(Clone, Debug)]
pub struct Named {
    pub name: String,
    pub shape: Shape,
    pub bits: Bits,
    /// A bit for each byte that its latest write was allowed to change, if that was predicated.
    pub active: Option<u16>,
}

impl Named {
    pub fn new(name: impl Into<String>, shape: Shape, bits: Bits) -> Self {
        Self { name: name.into(), shape, bits: bits.low(shape.bits()), active: None }
    }
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: String,
    pub arguments: Vec<Named>,
    /// The words on top of a machine function's stack, where further arguments would be, if they
    /// have been written.
    pub stack: Vec<Option<Bits>>,
    /// What IR got from it, piece by piece.
    pub results: Vec<Named>,
}

#[derive(Clone)]
pub struct World {
    pub memory: Memory,
    pub calls: Vec<Call>,
    pub loops: LoopNotes,
    /// What first depended on an undefined value, which then has no one right outcome.
    pub guess: Option<&'static str>,
    /// Both sides have one layout of the stack, so a callee may look at it and write to it.
    pub shares_stack: bool,
    /// For machine code that is compared with IR, the calls that the IR made. Its own get the
    /// same results.
    pub answers: Option<Vec<Call>>,
    seed: u32,
    noise: Rng,
}

impl World {
    pub fn new(seed: u32, fill: Fill, is_big_endian: bool) -> Self {
        let (memory, noise) = (Memory::new(seed, fill, is_big_endian), Rng::with_seed(seed.into()));
        Self {
            memory,
            calls: vec![],
            loops: LoopNotes::default(),
            guess: None,
            shares_stack: false,
            answers: None,
            seed,
            noise,
        }
    }

    /// An undefined value.
    pub fn garbage(&mut self) -> Bits {
        Bits::of(self.noise.u128(..)).forgotten()
    }

    /// A value that both sides agree on, because it follows from the seed and `key`.
    pub fn seeded(&self, key: u64) -> Bits {
        let random = &mut Rng::with_seed(key.rotate_left(32) ^ u64::from(self.seed));
        if random.bool() { Fill::Small.vector(random) } else { Fill::Random.vector(random) }
    }

    /// Whether a branch on the lowest bit is taken.
    pub fn decide(&mut self, condition: Bits) -> bool {
        self.rely_on(condition.bit(0), "branches on an undefined value") != 0
    }

    pub fn address(&mut self, pointer: Bits) -> u64 {
        self.rely_on(pointer, "uses an undefined address") as u64
    }

    fn rely_on(&mut self, bits: Bits, act: &'static str) -> u128 {
        if !bits.is_defined() {
            self.guess.get_or_insert(act);
        }
        bits.value
    }

    /// Records a call, and returns the key of its results for [`Self::seeded`].
    pub fn call(&mut self, callee: String, arguments: Vec<Named>) -> u64 {
        self.calls.push(Call { callee, arguments, stack: vec![], results: vec![] });
        (self.calls.len() as u64) << 16
    }
}
