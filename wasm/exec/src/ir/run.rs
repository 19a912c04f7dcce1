//! Takes the function under test from its entry to its end, and notes what it did on the way.

use std::ops::Range;
use std::rc::Rc;

use super::activation::Activation;
use super::attributes::Passing;
use super::body::Line;
use super::frame::Frame;
use super::instruction::{Slot, Source};
use super::layout::Layout;
use super::memory::ObjectId;
use super::poison::{POISON, is_poison};
use super::{Program, Role};
use crate::Bits;
use crate::program::Runner;
use crate::shape::Shape;
use crate::world::{End, Named, World};

/// What an instruction has given in a run, as bits.
pub const GAVE_FALSE: u8 = 1;
pub const GAVE_TRUE: u8 = 2;
const GAVE_POISON: u8 = 4;
const GAVE_NEGATIVE: u8 = 8;

pub struct Interpreter<'a> {
    program: &'a Program,
    pub frame: Frame,
    activation: Activation,
    /// For each slot.
    pub outcomes: Vec<u8>,
    pub blocks: Vec<bool>,
    /// Kept only if it is there from the start.
    pub trace: Option<Trace>,
}

/// Each instruction that the function itself has executed, `phi`s included.
#[derive(Default)]
pub struct Trace {
    pub entries: Vec<Entry>,
    /// The entry of each step.
    pub steps: Vec<usize>,
    /// For each slot, the entry that gave it its value.
    latest: Vec<Option<usize>>,
}

pub struct Entry {
    pub line: Option<u32>,
    pub slot: usize,
    pub layout: Rc<Layout>,
    pub value: Slot,
    /// The entries that gave it its operands.
    pub sources: Vec<usize>,
    pub written: Vec<(ObjectId, Range<i64>)>,
}

/// The pieces of a value. If there are several, and it has a name, they are numbered.
pub fn named(name: &str, layout: &Layout, lanes: &[Bits]) -> Vec<Named> {
    let is_whole = name.is_empty() || layout.pieces.as_ref().is_some_and(|it| it.len() == 1);
    let piece = |(index, (shape, bits))| {
        Named::new(if is_whole { name.into() } else { format!("{name}#{index}") }, shape, bits)
    };
    layout.packed(lanes).enumerate().map(piece).collect()
}

/// As [`named`], and extended to a word if its attributes ask machine code for that.
pub fn passed(name: &str, (layout, passing): (&Layout, &Passing), lanes: &[Bits]) -> Vec<Named> {
    let extended = |piece: Named| match (passing.extension, piece.shape.bits()) {
        (Some(is_signed), bits @ ..32) if piece.shape.count.is_none() => {
            Named::new(piece.name, Shape::WORD, piece.bits.extended(bits, is_signed))
        }
        _ => piece,
    };
    named(name, layout, lanes).into_iter().map(extended).collect()
}

impl Program {
    /// There is an argument for each of the `Shape::pieces` of each parameter. In a lane that is
    /// undefined, the value 0 stands for poison and any other for `undef`.
    pub(crate) fn interpreter(&self, mut frame: Frame, arguments: &[Bits]) -> Interpreter<'_> {
        let (body, mut pieces) = (&self.body, arguments.iter().copied());
        let mut slots = vec![];
        for ((layout, name), passing) in
            body.parameters.iter().zip(&body.names).zip(&body.header.parameters)
        {
            let mut lanes = layout.unpacked(pieces.by_ref());
            for (lane, form) in lanes.iter_mut().zip(layout.forms()) {
                *lane = match (lane.is_defined(), lane.value, frame.role) {
                    (true, _, Role::Flat) => *lane,
                    (true, ..) => frame.scene().pointer(*lane, form),
                    (false, 0, _) => POISON,
                    (false, _, Role::Second) => frame.sample_undef(form.lane.bits),
                    _ => *lane,
                };
                if let Some(name) = name
                    .as_ref()
                    .filter(|_| form.is_pointer() && !form.is_vector && lane.is_defined())
                {
                    frame.scene().name_after(*lane, name);
                    frame
                        .scene()
                        .pointers
                        .retain(|it| !passing.is_noalias || it.0 != lane.value as u64);
                }
            }
            if layout.wide.is_some() && lanes.iter().any(|&it| is_poison(it)) {
                lanes.fill(POISON);
            }
            slots.push(Slot::of(lanes, true));
        }
        let activation = Activation::enter(&mut frame, body.clone(), body.header.clone(), slots);
        let (outcomes, blocks) = (vec![0; body.names.len()], vec![false; body.blocks.len()]);
        Interpreter { program: self, frame, activation, outcomes, blocks, trace: None }
    }
}

impl Interpreter<'_> {
    #[must_use]
    pub fn traced(mut self) -> Self {
        self.frame.objects.written = Some(vec![]);
        Self {
            trace: Some(Trace { latest: vec![None; self.outcomes.len()], ..Trace::default() }),
            ..self
        }
    }

    pub fn finish(&mut self) -> End {
        loop {
            if let Err(end) = self.step() {
                return end;
            }
        }
    }

    pub(super) fn is_at_terminator(&self) -> bool {
        let Activation { body, block, next, .. } = &self.activation;
        next + 1 == body.blocks[*block].lines.len()
    }

    /// As a number, so without the provenance of a pointer.
    pub(super) fn first_lane(&self, slot: usize, layout: &Layout) -> Option<Bits> {
        Some(self.activation.slots[slot].lanes.first()?.low(layout.form().lane.bits))
    }

    fn note_outcome(&mut self, line: &Line) {
        let Ok(instruction) = &line.instruction else { return };
        let condition = instruction
            .operands
            .first()
            .filter(|_| line.is_decision && instruction.result.leaves.is_empty());
        let (slot, layout) = match condition.map(|it| (&it.source, &it.layout)) {
            Some((Source::Slot(slot), layout)) => (*slot, layout),
            _ => (line.slot, &instruction.result),
        };
        let sign = layout.form().lane.bits - 1;
        for lane in self.activation.slots.get(slot).map_or(&[][..], |it| &it.lanes) {
            self.outcomes[line.slot] |= match lane.value {
                _ if is_poison(*lane) => GAVE_POISON,
                _ if !lane.is_defined() => GAVE_FALSE | GAVE_TRUE,
                0 => GAVE_FALSE,
                value if sign > 0 && value >> sign & 1 != 0 => GAVE_TRUE | GAVE_NEGATIVE,
                _ => GAVE_TRUE,
            };
        }
    }

    /// `only` is the one operand that a `phi` has taken.
    fn note_entry(&mut self, line: &Line, only: Option<usize>) {
        let (Some(trace), Ok(instruction)) = (&mut self.trace, &line.instruction) else { return };
        let operands = instruction
            .operands
            .iter()
            .enumerate()
            .filter(|it| only.is_none_or(|only| only == it.0));
        let sources = operands.filter_map(|(_, it)| match it.source {
            Source::Slot(slot) => *trace.latest.get(slot)?,
            _ => None,
        });
        trace.entries.push(Entry {
            line: line.number,
            slot: line.slot,
            layout: instruction.result.clone(),
            value: self.activation.slots[line.slot].clone(),
            sources: sources.collect(),
            written: self.frame.objects.written.replace(vec![]).unwrap_or_default(),
        });
        trace.latest[line.slot] = Some(trace.entries.len() - 1);
    }

    fn note_step(&mut self, line: &Line, has_ended: bool) {
        if has_ended {
            self.activation.slots[line.slot] = Slot::default();
        }
        self.note_entry(line, None);
        self.trace.iter_mut().for_each(|it| it.steps.push(it.entries.len().saturating_sub(1)));
        if !has_ended && self.activation.next == 0 {
            for (phi, sources) in &self.program.body.blocks[self.activation.block].phis {
                self.note_entry(phi, sources.iter().position(|&it| it == self.activation.previous));
            }
        }
    }

    fn named(&self, index: usize, layout: &Layout) -> Vec<Named> {
        let slot = &self.activation.slots[index];
        let name = self.program.body.names[index].as_ref().filter(|_| !slot.lanes.is_empty());
        let mut pieces = name.map_or(vec![], |name| named(name, layout, &slot.lanes));
        let mut rest = &slot.active[..];
        for piece in pieces.iter_mut().filter(|piece| piece.shape.lane.bits >= 8) {
            let own = rest.split_off(..piece.shape.count.unwrap_or(1) as usize);
            let bits = piece.shape.lane.bits;
            let bytes = |(&is_on, index): (&bool, u32)| u16::from(is_on) << (index * bits / 8);
            piece.active = own.map(|own| own.iter().zip(0..).map(bytes).sum());
        }
        pieces
    }
}

impl Runner for Interpreter<'_> {
    fn step(&mut self) -> Result<(), End> {
        let (program, Activation { block, next, .. }) = (self.program, &self.activation);
        let line = program.body.blocks.get(*block).and_then(|it| it.lines.get(*next));
        if let Some(seen) = self.blocks.get_mut(*block) {
            *seen = true;
        }
        let outcome = self.activation.step(&mut self.frame);
        self.frame.steps += 1;
        if let Some(line) = line {
            self.note_outcome(line);
            if self.trace.is_some() {
                self.note_step(line, outcome.is_err());
            }
        }
        outcome.map_err(|end| self.activation.leave(&mut self.frame, end))
    }

    fn line(&self) -> Option<u32> {
        self.activation.current()?.number
    }

    fn block(&self) -> usize {
        self.activation.block
    }

    fn world(&self) -> &World {
        &self.frame.world
    }

    fn values(&self) -> Vec<Named> {
        self.program.body.layouts().flat_map(|(slot, it)| self.named(slot, it)).collect()
    }

    fn results(&self) -> Vec<Named> {
        let has_returned =
            self.frame.guards.stack.is_empty() && !self.frame.returned.lanes.is_empty();
        let (body, lanes) = (&self.program.body, &self.frame.returned.lanes);
        match has_returned {
            true if self.frame.is_flat() => passed("", (&body.result, &body.header.result), lanes),
            true => named("", &body.result, lanes),
            false => vec![],
        }
    }
}
