//! Runs an IR function on memory that is given byte for byte, to compare it with `lli`.

use super::Program;
use crate::memory::LINE;
use crate::program::Run;
use crate::world::{End, World};
use crate::{Bits, Fill, Stage, Surroundings, address};

const FUEL: u32 = 20_000;

pub struct IrBench(Program);

/// What a run gave.
pub struct Outputs {
    pub results: Vec<Bits>,
    /// The bytes of each buffer.
    pub buffers: Vec<Vec<Bits>>,
}

impl IrBench {
    pub fn new(surroundings: &Surroundings, stage: &Stage) -> Result<Self, String> {
        Program::load(surroundings, stage).map(Self)
    }

    /// Where a buffer starts.
    pub fn buffer(index: usize) -> u64 {
        address::buffer(index)
    }

    /// `None` if the run is undefined, does not return, or leaves the buffers. An error names what
    /// cannot be executed.
    pub fn run(&self, arguments: &[Bits], buffers: &[&[u8]]) -> Result<Option<Outputs>, String> {
        let mut world = World::new(0, Fill::Zeros, false);
        let spans = buffers.iter().enumerate().map(|(index, bytes)| {
            world.memory.preset_bytes(Self::buffer(index), bytes);
            Self::buffer(index)..Self::buffer(index) + bytes.len() as u64
        });
        let spans: Vec<_> = spans.collect();
        let Run { state, end, .. } = Run::of(self.0.start(arguments, world), FUEL, |_| {});
        if let End::Unsupported(what) = end {
            return Err(what);
        }
        let World { memory, guess, .. } = state.world();
        let shared = [address::PRIVATE, address::GLOBALS];
        let is_inside = |(at, _)| spans.iter().chain(&shared).any(|span| span.contains(&at));
        let byte = |at: u64| memory.line(at - at % LINE).bytes.lane((at % LINE) as u32, 8);
        let is_meaningful = end == End::Returned && guess.is_none();
        Ok((is_meaningful && memory.touched().all(is_inside)).then(|| Outputs {
            results: state.results().iter().map(|result| result.bits).collect(),
            buffers: spans.iter().map(|span| span.clone().map(byte).collect()).collect(),
        }))
    }
}
