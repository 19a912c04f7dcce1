//! Runs an IR function on memory that is given byte for byte, to compare it with `lli`; or
//! block by block, to compare an analysis with it.

use passlens_base::graph::Node;
use passlens_ir::BlockId;
use rustc_hash::FxHashMap;

use super::Program;
use crate::input::Start;
use crate::memory::LINE;
use crate::program::{Run, Runner};
use crate::world::{End, World};
use crate::{Bits, Fill, Stage, Surroundings, address, interface};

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

    /// Runs the seeded input of this number. Before each terminator, `visit` gets the block and a way
    /// to read `%values` and the addresses of `@globals`: `None` for what is undefined. Tells whether
    /// the run was defined, and returned before its fuel ran out.
    pub fn follow(
        &self,
        surroundings: &Surroundings,
        (seed, fuel): (u32, u32),
        mut visit: impl FnMut(BlockId, &dyn Fn(&str) -> Option<u128>),
    ) -> bool {
        let Ok(parameters) = interface::of_ir(&self.0.module, &self.0.function) else {
            return false;
        };
        let start = Start::seeded(&parameters, seed, false);
        let world = World::new(seed, start.memory, surroundings.is_big_endian());
        let body = &self.0.body;
        let slots: FxHashMap<&str, _> =
            body.layouts().filter_map(|it| Some((body.names[it.0].as_deref()?, it))).collect();
        let mut run = self.0.on_flat_memory(&start.arguments, world);
        for _ in 0..fuel {
            if run.is_at_terminator() {
                visit(Node::new(run.block()).into(), &|name| match name.strip_prefix('@') {
                    Some(global) => Some(surroundings.address_of(global).into()),
                    None => {
                        let &(slot, layout) = slots.get(name)?;
                        run.first_lane(slot, layout).filter(|it| it.is_defined()).map(|it| it.value)
                    }
                });
            }
            if let Err(end) = run.step() {
                return end == End::Returned && run.world().guess.is_none();
            }
        }
        false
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
