//! Runs a machine function on a state that is given bit for bit, to compare it with an emulator.

use passlens_target::PhysReg;
use passlens_trace::{Language, Snapshot};

use super::Program;
use crate::program::Runner;
use crate::world::{End, World};
use crate::{Bits, Fill, Stage, Surroundings};

const FUEL: u32 = 10_000;

pub struct Bench(Program);

impl Bench {
    /// `body` is what follows `body:` in MIR. An error names what cannot be executed.
    pub fn new(triple: &str, body: &str) -> Result<Self, String> {
        let snapshot =
            Snapshot { language: Language::Mir, text: body.into(), instructions: vec![] };
        let stage = Stage { name: "", snapshot: &snapshot, storage: None };
        let program = Program::load(&Surroundings::new(Some(triple), ""), &stage)?;
        let ops = program.blocks.iter().flat_map(|block| &block.ops);
        let fault = ops.filter_map(|op| op.semantics.as_ref().err()).next().cloned();
        fault.map_or(Ok(Self(program)), Err)
    }

    /// Changes `registers`, and the `memory` that starts at `base`.
    pub fn run(
        &self,
        registers: &mut [(PhysReg, Bits)],
        base: u64,
        memory: &mut [u8],
    ) -> Result<(), String> {
        let mut machine = self.0.start(&[], &[], World::new(0, Fill::Zeros, false));
        registers.iter().for_each(|&(reg, bits)| machine.cpu.set_reg(reg, bits));
        machine.cpu.world.memory.preset_bytes(base, memory);
        match (0..FUEL).try_for_each(|_| machine.step()) {
            Err(End::Returned) => {}
            end => return Err(format!("{:?}", end.err().unwrap_or(End::OutOfFuel))),
        }
        registers.iter_mut().for_each(|(reg, bits)| *bits = machine.cpu.reg(*reg));
        for (byte, at) in memory.iter_mut().zip(base..) {
            *byte = machine.cpu.world.memory.load(at, 1).value as u8;
        }
        Ok(())
    }
}
