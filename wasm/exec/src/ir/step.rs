//! What the semantics of an instruction are given.

use passlens_ir::Flags;

use super::floats::Denormals;
pub use super::frame::Frame;
use super::layout::{Form, Lanes, Layout};
use super::poison::{POISON, is_poison, poison_if};
use crate::Bits;
use crate::lanes::{Kind, Lane};

pub struct Step<'a> {
    pub frame: &'a mut Frame,
    pub inputs: Vec<Input<'a>>,
    pub result: &'a Layout,
    pub to: Form,
    pub flags: Flags,
    pub(super) denormals: Denormals,
    /// The open bits of the result are `undef`, and not just one value that is unknown.
    pub(super) has_undef: bool,
    /// The mask that the instruction works under.
    pub mask: Option<Input<'a>>,
}

#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub lanes: &'a [Bits],
    pub form: Form,
    /// Its open bits may be read differently by each use.
    pub(super) has_undef: bool,
    /// From one lane to the next. With zero, a scalar stands in every lane.
    stride: u32,
}

impl<'a> Input<'a> {
    #[inline]
    pub fn new(lanes: &'a [Bits], form: Form) -> Self {
        Self { lanes, form, has_undef: false, stride: form.is_vector.into() }
    }

    #[inline]
    pub(super) fn with_undef(self, has_undef: bool) -> Self {
        Self { has_undef, ..self }
    }

    #[inline]
    pub fn at(self, index: u32) -> Bits {
        self.lanes.get(index.saturating_mul(self.stride) as usize).copied().unwrap_or(POISON)
    }

    #[inline]
    pub fn bits(self) -> u32 {
        self.form.lane.bits
    }

    /// A lane as a number of 128 bits.
    pub fn extended(self, index: u32) -> Bits {
        self.at(index).extended(self.bits(), self.form.lane.is_signed())
    }

    /// Its even lanes, or its odd ones.
    pub fn alternate(self, is_odd: bool) -> Self {
        let first = if is_odd { self.stride as usize } else { 0 };
        Self { lanes: self.lanes.get(first..).unwrap_or_default(), stride: self.stride * 2, ..self }
    }

    /// As ARM's vector units read it.
    pub fn signed_if(mut self, is_signed: bool) -> Self {
        self.form.lane = vector_lane(self.form.lane, is_signed);
        self
    }
}

pub fn vector_lane(lane: Lane, is_signed: bool) -> Lane {
    match lane.is_float() {
        true => Lane { kind: Kind::VectorFloat, ..lane },
        false => Lane::integer(lane.bits, is_signed),
    }
}

impl<'a> Step<'a> {
    /// One that is not there has no lanes, which read as poison.
    #[inline]
    pub fn input(&self, index: usize) -> Input<'a> {
        self.inputs.get(index).copied().unwrap_or(Input::new(&[], Form::NOTHING))
    }

    #[inline]
    pub fn scalar(&self, index: usize) -> Bits {
        self.input(index).at(0)
    }

    /// An immediate; zero if it is not there.
    pub fn number(&self, index: usize) -> u32 {
        self.input(index).lanes.first().map_or(0, |lane| lane.value as u32)
    }

    pub fn flag(&self, index: usize) -> bool {
        self.number(index) != 0
    }

    #[inline]
    pub fn bits(&self) -> u32 {
        self.to.lane.bits
    }

    pub fn lanes(&self, of: impl FnMut(u32) -> Bits) -> Option<Lanes> {
        Some((0..self.to.count).map(of).collect())
    }

    /// Each lane from the same lane of the first inputs, whose poison spreads to it.
    pub fn each<const N: usize>(&self, of: impl Fn([Bits; N]) -> Bits) -> Option<Lanes> {
        let inputs: [Input; N] = std::array::from_fn(|index| self.input(index));
        self.lanes(|index| {
            let has_poison = inputs.iter().any(|input| is_poison(input.at(index)));
            poison_if(has_poison, of(inputs.map(|input| input.at(index).low(input.bits()))))
        })
    }

    /// The mask's bit for one of `count` lanes, which need not be as many as it has.
    pub fn is_active(&self, index: u32, count: u32) -> Bits {
        self.mask.map_or(true.into(), |mask| mask.at(index * mask.form.count / count.max(1)))
    }

    /// Runs `semantics` on other inputs.
    pub(super) fn on<T>(&mut self, inputs: Vec<Input>, semantics: impl Fn(&mut Step) -> T) -> T {
        let &mut Self { result, to, flags, denormals, has_undef, .. } = self;
        let frame = &mut *self.frame;
        let mut step = Step { frame, inputs, result, to, flags, denormals, has_undef, mask: None };
        let outcome = semantics(&mut step);
        self.has_undef = step.has_undef;
        outcome
    }
}
