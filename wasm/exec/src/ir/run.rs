//! Takes an IR function from its entry, instruction by instruction, to its end.

use super::calls::named;
use super::instruction::Slot;
use super::layout::Layout;
use super::step::Frame;
use super::{Line, Program};
use crate::Bits;
use crate::program::Runner;
use crate::world::{End, Named, World};

pub(super) struct Interpreter<'a> {
    program: &'a Program,
    frame: Frame,
    slots: Vec<Slot>,
    block: usize,
    next: usize,
}

impl Program {
    /// There is an argument for each of the `Shape::pieces` of each parameter.
    pub fn start(&self, arguments: &[Bits], world: World) -> Box<dyn Runner + '_> {
        Box::new(self.interpreter(arguments, world))
    }

    pub(super) fn interpreter(&self, arguments: &[Bits], mut world: World) -> Interpreter<'_> {
        self.images.iter().for_each(|(at, bytes)| world.memory.preset_bytes(*at, bytes));
        let mut frame = Frame::new(world, self.globals.clone());
        let (mut slots, mut pieces) = (vec![Slot::default(); self.names.len()], arguments.iter());
        for (slot, argument) in slots.iter_mut().zip(&self.arguments) {
            slot.lanes = argument.receive(&mut frame, pieces.by_ref().copied());
        }
        Interpreter { program: self, frame, slots, block: 0, next: 0 }
    }
}

impl<'a> Interpreter<'a> {
    fn current(&self) -> Option<&'a Line> {
        self.program.blocks[self.block].lines.get(self.next)
    }

    pub(super) fn is_at_terminator(&self) -> bool {
        self.next + 1 == self.program.blocks[self.block].lines.len()
    }

    pub(super) fn first_lane(&self, slot: usize) -> Option<Bits> {
        self.slots[slot].lanes.first().copied()
    }

    /// All of a block's `phi`s take their values at once.
    fn enter(&mut self, block: usize) {
        let incoming = |(line, sources): &(Line, Vec<usize>)| {
            let position = sources.iter().position(|&source| source == self.block)?;
            let operand = &line.instruction.as_ref().ok()?.operands[position];
            Some((line.slot, operand.read(&self.slots).lanes.to_vec()))
        };
        let moves: Vec<_> = self.program.blocks[block].phis.iter().filter_map(incoming).collect();
        for (slot, lanes) in moves {
            self.slots[slot].lanes = lanes;
        }
        (self.block, self.next) = (block, 0);
    }

    fn named(&self, index: usize, layout: &Layout) -> Vec<Named> {
        let slot = &self.slots[index];
        let name = self.program.names[index].as_ref().filter(|_| !slot.lanes.is_empty());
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
        let line =
            self.current().ok_or_else(|| End::Undefined("runs off the end of a block".into()))?;
        let instruction =
            line.instruction.as_ref().map_err(|what| End::Unsupported(what.clone()))?;
        self.slots[line.slot] = instruction.execute(&mut self.frame, &self.slots)?;
        match self.frame.jump.take() {
            Some(block) => self.enter(block),
            None => self.next += 1,
        }
        Ok(())
    }

    fn line(&self) -> Option<u32> {
        self.current()?.number
    }

    fn block(&self) -> usize {
        self.block
    }

    fn world(&self) -> &World {
        &self.frame.world
    }

    fn values(&self) -> Vec<Named> {
        let arguments = self.program.arguments.iter().map(|it| &it.layout).enumerate();
        let blocks = self.program.blocks.iter();
        let lines = blocks.flat_map(|it| it.phis.iter().map(|phi| &phi.0).chain(&it.lines));
        let results = lines.filter_map(|it| Some((it.slot, &it.instruction.as_ref().ok()?.result)));
        arguments.chain(results).flat_map(|(slot, layout)| self.named(slot, layout)).collect()
    }

    fn results(&self) -> Vec<Named> {
        self.frame.results.clone()
    }
}
