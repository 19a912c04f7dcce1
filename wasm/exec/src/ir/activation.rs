//! One call of a function that has a body: its entry, its instructions and its end.

use std::rc::Rc;

use super::attributes::{Header, READ};
use super::body::{Body, Line};
use super::calls::Varargs;
use super::floats::loosened;
use super::frame::{Blame, Frame};
use super::instruction::Slot;
use super::memory::{Base, Byte, Kind, ObjectId, Place, Provenance};
use super::poison::is_poison;
use crate::Bits;
use crate::world::End;

/// The calls that may be running at once.
const DEEPEST: usize = 40;

pub struct Activation {
    pub body: Rc<Body>,
    /// The function's own, with what its call adds.
    header: Header,
    pub slots: Vec<Slot>,
    pub block: usize,
    pub next: usize,
    first_local: ObjectId,
    /// The block that it came to this one from.
    pub previous: usize,
}

impl Activation {
    /// Holds the arguments to their promises. If that ends the run, the first step says so.
    pub fn enter(frame: &mut Frame, body: Rc<Body>, header: Header, mut slots: Vec<Slot>) -> Self {
        let first_local = frame.objects.next_local();
        frame.varargs.push(slots.split_off(body.parameters.len().min(slots.len())));
        let arguments = slots.iter_mut().zip(&body.parameters).zip(&header.parameters);
        for (((slot, layout), passing), name) in arguments.zip(&body.names) {
            let name = name.clone().unwrap_or_default();
            if !passing.promise.is_empty() {
                passing.promise.apply(frame, layout, slot, &format!("`{name}`"));
            }
            let Some(pointer) = slot.lanes.first_mut().filter(|_| layout.form().is_pointer())
            else {
                continue;
            };
            if let Some((size, align)) = passing.copy {
                let from = frame.access((*pointer, layout.form()), (size, 1), READ);
                *pointer = frame.allocate(
                    (Kind::Stack, &name),
                    (size, align),
                    layout.form().lane.bits,
                    Base::Undef,
                );
                let to =
                    frame.access((*pointer, layout.form()), (size, 1), super::attributes::WRITE);
                frame.copy(to, from, size);
            } else if passing.is_writable && passing.promise.readable > 0 && !frame.is_flat() {
                frame.require_writable(*pointer, layout.form(), passing.promise.readable);
            }
        }
        let lanes = slots.iter_mut().zip(&body.parameters).enumerate().flat_map(
            |(position, (slot, layout))| {
                let pointers =
                    slot.lanes.iter_mut().zip(layout.forms()).filter(|it| it.1.is_pointer());
                pointers.map(move |(lane, _)| (position, lane))
            },
        );
        frame.push_guard(&header, body.is_null_valid, lanes);
        frame.log.is_kept |= body.has_notes;
        if frame.guards.stack.len() > DEEPEST {
            frame.fail(Blame::Limit, &format!("nests more than {DEEPEST} calls"));
        }
        slots.resize(body.names.len(), Slot::default());
        Self { body, header, slots, block: 0, next: 0, first_local, previous: 0 }
    }

    pub fn current(&self) -> Option<&Line> {
        self.body.blocks.get(self.block)?.lines.get(self.next)
    }

    /// Executes one instruction, with all that it calls.
    pub fn step(&mut self, frame: &mut Frame) -> Result<(), End> {
        if !frame.spend(1) {
            return frame.end.take().map_or(Ok(()), Err);
        }
        let Some(line) = self.body.blocks.get(self.block).and_then(|it| it.lines.get(self.next))
        else {
            return Err(End::Undefined("runs off the end of a block".into()));
        };
        let instruction =
            line.instruction.as_ref().map_err(|what| End::Unsupported(what.clone()))?;
        if let Some(doubt) = &line.doubt {
            frame.distrust(|| doubt.clone());
        }
        let serial = || frame.guards.stack.last().map_or(0, |it| it.serial);
        let note = line.note.clone().map(|note| (note, serial()));
        let inherited = note.map(|note| frame.log.note.replace(note));
        let result = instruction.execute(frame, &self.slots);
        if let Some(inherited) = inherited {
            frame.log.note = inherited;
        }
        self.slots[line.slot] = result?;
        match frame.jump.take() {
            Some(block) => self.go_to(frame, block),
            None => {
                self.next += 1;
                Ok(())
            }
        }
    }

    /// All of a block's `phi`s take their values at once.
    fn go_to(&mut self, frame: &mut Frame, block: usize) -> Result<(), End> {
        let mut moves = vec![];
        for (line, sources) in &self.body.blocks[block].phis {
            let position = sources.iter().position(|&source| source == self.block);
            let (Some(position), Ok(phi)) = (position, &line.instruction) else { continue };
            let mut value = phi.operands[position].evaluate(frame, &self.slots)?;
            if !phi.flags.is_empty() {
                for (lane, form) in value.lanes.iter_mut().zip(phi.result.forms()) {
                    *lane = loosened(frame, phi.flags, form, *lane);
                }
            }
            if let Some(doubt) = &line.doubt {
                frame.distrust(|| doubt.clone());
            }
            moves.push((line.slot, value));
        }
        for (slot, value) in moves {
            self.slots[slot] = value;
        }
        (self.previous, self.block, self.next) = (self.block, block, 0);
        Ok(())
    }

    /// Holds the way it has ended to its promises.
    pub fn leave(&self, frame: &mut Frame, end: End) -> End {
        let manner = self.header.manner;
        match end {
            End::Returned => {
                frame.forbid(manner.never_returns, "returns from a function that is `noreturn`");
                let owes_writes = frame.guards.owes_writes() && !frame.is_flat();
                frame.forbid(owes_writes, "returns without the write that `initializes` promises");
                frame.objects.pop_stack(self.first_local);
                self.hand_back(frame);
            }
            End::Unwound => {
                frame.forbid(manner.never_unwinds, "unwinds out of a function that is `nounwind`");
                frame.objects.pop_stack(self.first_local);
            }
            End::Halted(_) => {
                frame.forbid(
                    manner.will_return,
                    "does not return from a function that is `willreturn`",
                );
            }
            _ => return end,
        }
        if frame.role == super::Role::First {
            self.discard(frame, &end);
        }
        frame.pop_guard();
        if frame.varargs.pop() && end == End::Returned {
            frame.doubt_of_undefined = Some(Varargs::MISUSE);
        }
        frame.end.take().unwrap_or(end)
    }

    fn hand_back(&self, frame: &mut Frame) {
        let (mut value, layout) = (std::mem::take(&mut frame.returned), &self.body.result);
        let mut pointers = value.lanes.iter().zip(layout.forms()).filter(|it| it.1.is_pointer());
        let is_captured = pointers
            .any(|(&it, _)| it.is_defined() && frame.guards.forbids_return(Provenance::of(it)));
        frame.forbid(is_captured, "returns a pointer that is `captures(none)`");
        if let Some(position) = self.header.parameters.iter().position(|it| it.is_returned) {
            let differs = |((a, b), form): ((&Bits, &Bits), super::layout::Form)| {
                a.is_defined() && b.is_defined() && a.low(form.lane.bits) != b.low(form.lane.bits)
            };
            let mut lanes = value.lanes.iter().zip(&self.slots[position].lanes).zip(layout.forms());
            frame.forbid(lanes.any(differs), "does not return the argument that is `returned`");
        }
        self.header.result.promise.apply(frame, layout, &mut value, "its result");
        frame.returned = value;
    }

    /// Makes poison of the memory that the caller has promised not to read.
    fn discard(&self, frame: &mut Frame, end: &End) {
        for (passing, slot) in self.header.parameters.iter().zip(&self.slots) {
            let size = match end {
                End::Returned => passing.dead_on_return,
                End::Unwound => passing.is_dead_on_unwind.then_some(u64::MAX),
                _ => None,
            };
            let pointer =
                slot.lanes.first().filter(|&&it| !is_poison(it) && Provenance::of(it).is_known());
            let Some((size, &pointer)) = size.zip(pointer) else { continue };
            let Some(id) = frame.resolve(pointer, 64) else { continue };
            if size > 1 << 16 {
                frame.reset(id, Base::Poison);
            } else {
                let offset = frame.object(id).offset_of(pointer.value as u64);
                frame.fill(Place::inside(id, offset), size, Byte::Poison);
            }
        }
    }

    /// Runs it to its end.
    pub fn finish(mut self, frame: &mut Frame) -> End {
        loop {
            if let Err(end) = self.step(frame) {
                return self.leave(frame, end);
            }
        }
    }
}
