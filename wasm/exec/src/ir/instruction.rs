//! An instruction that has been decoded, and how its open bits are handled.

use std::rc::Rc;

use passlens_ir::Flags;

use super::floats::{Denormals, loosened};
use super::frame::{Blame, Frame};
use super::layout::{Form, Lanes, Layout};
use super::poison::{POISON, is_open, is_poison, poison_if, settled};
use super::step::{Input, Step};
use crate::Bits;
use crate::world::End;

/// `None` if it has no semantics for these types or immediates.
pub type Semantics = Box<dyn Fn(&mut Step) -> Option<Lanes>>;

pub fn does(semantics: impl Fn(&mut Step) -> Option<Lanes> + 'static) -> Semantics {
    Box::new(semantics)
}

/// What a parameter or an instruction has got.
///
/// On the first side, open bits may be anything. On the second, they are those in which another
/// value that it really may have differs from this one.
#[derive(Clone, Default)]
pub struct Slot {
    pub lanes: Lanes,
    /// Its open bits may be read differently by each use.
    pub has_undef: bool,
    /// For each lane, whether a mask left it on. Empty without a mask.
    pub active: Vec<bool>,
}

pub enum Source {
    Slot(usize),
    Constant(Slot),
    /// The address of a global, which is the run's.
    Global(Rc<str>),
    /// A constant expression.
    Computed(Box<Instruction>),
    /// A constant of which some member is not known before the run.
    Joined(Vec<Operand>),
}

pub struct Operand {
    pub source: Source,
    pub layout: Rc<Layout>,
}

/// How the second side takes an `undef` through an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    /// It has no effects, so it is run for both values.
    Pure,
    /// Its semantics deal with them.
    Aware,
    /// It is run for one of the values.
    Unaware,
}

pub struct Instruction {
    pub name: String,
    pub operands: Vec<Operand>,
    pub result: Rc<Layout>,
    pub flags: Flags,
    /// Those that the function's attributes stand for. They only loosen the first side.
    pub implied_flags: Flags,
    pub denormals: Denormals,
    pub nature: Nature,
    pub semantics: Semantics,
}

impl Slot {
    pub fn of(lanes: Lanes, is_undef: bool) -> Self {
        let has_undef = is_undef && lanes.iter().any(|&lane| is_open(lane));
        Self { lanes, has_undef, active: vec![] }
    }

    pub fn copied(input: Input) -> Self {
        Self::of(input.lanes.to_vec(), input.has_undef)
    }
}

impl Operand {
    /// Its value, unless that has to be worked out.
    #[inline]
    fn at_hand<'a>(&'a self, frame: &Frame, slots: &'a [Slot]) -> Option<&'a Slot> {
        match &self.source {
            Source::Slot(slot) => slots.get(*slot),
            Source::Constant(it) if !(it.has_undef && frame.is_second()) => Some(it),
            _ => None,
        }
    }

    /// A constant that is poison or null, which no input can make fit to branch on or to go through.
    fn is_never_valid(&self) -> bool {
        let Source::Constant(Slot { lanes, .. }) = &self.source else { return false };
        matches!(lanes[..], [lane] if is_poison(lane) || lane == Bits::ZERO && self.layout.form().is_pointer())
    }

    pub fn evaluate(&self, frame: &mut Frame, slots: &[Slot]) -> Result<Slot, End> {
        if let Some(slot) = self.at_hand(frame, slots) {
            return Ok(Slot { lanes: slot.lanes.clone(), active: vec![], ..*slot });
        }
        Ok(match &self.source {
            Source::Slot(_) => Slot::default(),
            Source::Constant(constant) => {
                let sample = |(&lane, form): (&Bits, Form)| {
                    // An `undef` of 128 bits looks like poison, so poison beside it is taken for one.
                    let is_undef = is_open(lane) || is_poison(lane) && form.lane.bits == 128;
                    if is_undef { frame.sample_undef(form.lane.bits) } else { lane }
                };
                Slot::of(constant.lanes.iter().zip(self.layout.forms()).map(sample).collect(), true)
            }
            Source::Global(name) => Slot::of(vec![frame.global(name, self.layout.form())], false),
            Source::Computed(instruction) => instruction.execute(frame, slots)?,
            Source::Joined(parts) => {
                let mut whole = Slot::default();
                for part in parts {
                    let part = part.evaluate(frame, slots)?;
                    whole.lanes.extend(part.lanes);
                    whole.has_undef |= part.has_undef;
                }
                whole.lanes =
                    whole.lanes.repeat(self.layout.lane_count() / whole.lanes.len().max(1));
                whole
            }
        })
    }
}

impl Instruction {
    pub fn execute(&self, frame: &mut Frame, slots: &[Slot]) -> Result<Slot, End> {
        let mut worked_out = vec![];
        for operand in &self.operands {
            if operand.at_hand(frame, slots).is_none() {
                worked_out.push(operand.evaluate(frame, slots)?);
            }
        }
        let (mut rest, mut has_undef) = (worked_out.iter(), false);
        let mut inputs = Vec::with_capacity(self.operands.len());
        for operand in &self.operands {
            let Some(slot) = operand.at_hand(frame, slots).or_else(|| rest.next()) else { break };
            has_undef |= slot.has_undef;
            inputs.push(Input::new(&slot.lanes, operand.layout.form()).with_undef(slot.has_undef));
        }
        let result = if has_undef && frame.is_second() && self.nature != Nature::Aware {
            self.on_samples(frame, &inputs)
        } else {
            self.on(frame, inputs, has_undef)
        };
        match frame.end.take() {
            Some(end) => {
                if frame.blame == Blame::Input
                    && self.decisive().is_some_and(Operand::is_never_valid)
                {
                    frame.blame = Blame::Function;
                }
                Err(end)
            }
            None => result.ok_or_else(|| End::Unsupported(format!("`{}`", self.name))),
        }
    }

    /// The address that it goes to, or the condition that it branches on.
    fn decisive(&self) -> Option<&Operand> {
        match &*self.name {
            "load" | "store" | "br" | "switch" => self.operands.last(),
            _ => None,
        }
    }

    fn on(&self, frame: &mut Frame, inputs: Vec<Input>, has_undef: bool) -> Option<Slot> {
        let (result, to, denormals) = (&*self.result, self.result.form(), self.denormals);
        let is_second = frame.is_second();
        let flags = if is_second { self.flags } else { self.flags | self.implied_flags };
        let mut step = Step { frame, inputs, result, to, flags, denormals, has_undef, mask: None };
        let mut lanes = (self.semantics)(&mut step)?;
        let masked = (0..to.count).filter(|_| to.is_vector && step.mask.is_some());
        let active = masked.map(|index| step.is_active(index, to.count).value != 0).collect();
        lanes.resize(result.lane_count(), POISON);
        let is_settled = is_second && !(self.nature == Nature::Aware && step.has_undef);
        let mut rest = &mut lanes[..];
        for &(_, form) in &result.leaves {
            for lane in rest.split_off_mut(..form.count as usize).unwrap_or_default() {
                *lane = form.fit(if is_settled { settled(*lane) } else { *lane });
                if flags.intersects(Flags::FAST) {
                    *lane = loosened(step.frame, flags, form, *lane);
                }
            }
        }
        Some(Slot { active, ..Slot::of(lanes, step.has_undef) })
    }

    /// Each use of an `undef` takes either of its two values. The results differ in bits that are
    /// truly open.
    fn on_samples(&self, frame: &mut Frame, inputs: &[Input]) -> Option<Slot> {
        let mut samples = [vec![], vec![]];
        for input in inputs {
            let first = usize::from(frame.random.bool());
            let other = |&lane: &Bits| settled(lane ^ Bits::of(lane.undefined));
            samples[first].push(input.lanes.iter().copied().map(settled).collect::<Lanes>());
            samples[1 - first].push(input.lanes.iter().map(other).collect());
        }
        let random = frame.random.clone();
        let mut run = |samples: &[Lanes]| {
            frame.random = random.clone();
            let inputs = samples.iter().zip(inputs).map(|(lanes, it)| Input::new(lanes, it.form));
            self.on(frame, inputs.collect(), false)
        };
        let mut result = run(&samples[0])?;
        if self.nature == Nature::Pure {
            let other = run(&samples[1])?;
            for ((lane, other), form) in
                result.lanes.iter_mut().zip(other.lanes).zip(self.result.forms())
            {
                let differing = (*lane ^ other).low(form.lane.bits).value;
                let undefined = if differing == u128::MAX { 0 } else { differing };
                let has_poison = is_poison(*lane) || is_poison(other);
                *lane = poison_if(has_poison, Bits { undefined, ..*lane });
                result.has_undef |= is_open(*lane);
            }
        }
        Some(result)
    }
}
