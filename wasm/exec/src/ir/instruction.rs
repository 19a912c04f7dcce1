//! An instruction that has been decoded.

use std::rc::Rc;

use passlens_ir::Flags;

use super::floats::loosened;
use super::layout::{Lanes, Layout};
use super::poison::{POISON, fitted};
use super::promises::Promise;
use super::step::{Frame, Input, Step};
use crate::world::End;

/// `None` if it has no semantics for these types or immediates.
pub type Semantics = Box<dyn Fn(&mut Step) -> Option<Lanes>>;

pub fn does(semantics: impl Fn(&mut Step) -> Option<Lanes> + 'static) -> Semantics {
    Box::new(semantics)
}

/// What a parameter or an instruction has got.
#[derive(Clone, Default)]
pub struct Slot {
    pub lanes: Lanes,
    /// For each lane, whether a mask left it on. Empty without a mask.
    pub active: Vec<bool>,
}

pub enum Place {
    Slot(usize),
    Constant(Lanes),
}

pub struct Operand {
    pub place: Place,
    pub layout: Rc<Layout>,
}

pub struct Instruction {
    pub name: String,
    pub operands: Vec<Operand>,
    pub result: Rc<Layout>,
    pub flags: Flags,
    pub may_flush: bool,
    pub promise: Promise,
    pub semantics: Semantics,
}

impl Operand {
    pub fn read<'a>(&'a self, slots: &'a [Slot]) -> Input<'a> {
        let lanes = match &self.place {
            Place::Slot(slot) => slots.get(*slot).map_or(&[][..], |slot| &slot.lanes),
            Place::Constant(constant) => constant,
        };
        Input::new(lanes, self.layout.form())
    }
}

impl Instruction {
    pub fn execute(&self, frame: &mut Frame, slots: &[Slot]) -> Result<Slot, End> {
        let inputs = self.operands.iter().map(|operand| operand.read(slots)).collect();
        let (result, to, &Self { flags, may_flush, .. }) =
            (&*self.result, self.result.form(), self);
        let mut step = Step { frame, inputs, result, to, flags, may_flush, mask: None };
        let lanes = (self.semantics)(&mut step);
        let masked = (0..to.count).filter(|_| to.is_vector && step.mask.is_some());
        let active = masked.map(|index| step.is_active(index, to.count).value != 0).collect();
        let mut lanes = lanes.ok_or_else(|| End::Unsupported(format!("`{}`", self.name)))?;
        lanes.resize(result.leaves.iter().map(|leaf| leaf.1.count as usize).sum(), POISON);
        for (lane, bits) in result.lanes().zip(&mut lanes) {
            *bits = loosened(flags, lane, fitted(*bits, lane.bits));
        }
        self.promise.apply(frame, result, &mut lanes);
        frame.end.take().map_or(Ok(Slot { lanes, active }), Err)
    }
}
