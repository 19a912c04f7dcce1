//! Runs a machine function on a state that is given bit for bit, to compare it with an emulator.

use passlens_base::trace::{Language, Snapshot};
use passlens_isa::{Opcode, PhysReg, Target};
use passlens_mir::Inst;

use super::{Program, decode};
use crate::program::Runner;
use crate::world::{End, World};
use crate::{Bits, Fill, Stage, Surroundings};

const FUEL: u32 = 10_000;

pub struct Bench(Program);

/// Sixteen bytes of memory.
pub struct TouchedLine {
    pub start: u64,
    pub before: u128,
    pub after: Bits,
}

impl Bench {
    /// `body` is what follows `body:` in MIR. An error names what cannot be executed.
    pub fn new(triple: &str, body: &str) -> Result<Self, String> {
        let snapshot =
            Snapshot { language: Language::Mir, text: body.into(), instructions: vec![] };
        let stage = Stage { name: "", snapshot: &snapshot, storage: None, module: None };
        let program = Program::load(&Surroundings::new(Some(triple), ""), &stage)?;
        let ops = program.blocks.iter().flat_map(|block| &block.ops);
        let fault = ops.filter_map(|op| op.semantics.as_ref().err()).next().cloned();
        fault.map_or(Ok(Self(program)), Err)
    }

    pub fn has_semantics(target: Target, opcode: Opcode) -> bool {
        let processor = crate::processor::of(Some(target));
        processor.is_some_and(|it| decode(it, opcode.name(), &Inst::new(opcode)).is_some())
    }

    /// Changes `registers`, and returns the lines of memory that it touched.
    pub fn run(
        &self,
        registers: &mut [(PhysReg, Bits)],
        seed: u32,
    ) -> Result<Vec<TouchedLine>, String> {
        let mut machine = self.0.start(&[], &[], World::new(seed, Fill::Random, false));
        registers.iter().for_each(|&(reg, bits)| machine.cpu.set_reg(reg, bits));
        let untouched = machine.cpu.world.memory.clone();
        match (0..FUEL).try_for_each(|_| machine.step()) {
            Err(End::Returned) => {}
            end => return Err(format!("{:?}", end.err().unwrap_or(End::OutOfFuel))),
        }
        registers.iter_mut().for_each(|(reg, bits)| *bits = machine.cpu.reg(*reg));
        let lines = machine.cpu.world.memory.touched().map(|(start, line)| TouchedLine {
            start,
            before: untouched.line(start).bytes.value,
            after: line.bytes,
        });
        Ok(lines.collect())
    }
}
