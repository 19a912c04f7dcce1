//! A function that is ready to run, in either language, and one run of it.

use passlens_base::trace::Language;
use passlens_isa::PhysReg;

use crate::interface::Parameter;
use crate::world::{End, Named, World};
use crate::{Bits, Stage, Surroundings, ir, machine};

pub enum Program {
    Ir(Box<ir::Program>),
    Machine(Box<machine::Program>),
}

/// A function in the middle of a run.
pub trait Runner {
    /// Executes one instruction.
    fn step(&mut self) -> Result<(), End>;
    /// The line of the snapshot, from 0, that has the next instruction, or the one that ended the run.
    fn line(&self) -> Option<u32>;
    /// The position of the block that the next instruction is in.
    fn block(&self) -> usize;
    fn world(&self) -> &World;
    /// The registers or values that hold something.
    fn values(&self) -> Vec<Named>;
    /// What it returned.
    fn results(&self) -> Vec<Named>;
    /// The registers that a caller relies on, and whether each is as it was.
    fn kept(&self) -> Vec<(PhysReg, bool)> {
        vec![]
    }
}

/// A run that has ended.
pub struct Run<'a> {
    pub state: Box<dyn Runner + 'a>,
    pub end: End,
    pub executed: u32,
}

impl Program {
    /// An error names what cannot be executed.
    pub fn load(surroundings: &Surroundings, stage: &Stage) -> Result<Self, String> {
        Ok(match stage.snapshot.language {
            Language::Ir => Self::Ir(ir::Program::load(surroundings, stage)?.into()),
            Language::Assembly => return Err("assembly".into()),
            _ => Self::Machine(machine::Program::load(surroundings, stage)?.into()),
        })
    }

    /// The label of each block.
    pub fn labels(&self) -> Vec<String> {
        match self {
            Self::Ir(program) => program.labels(),
            Self::Machine(program) => program.labels(),
        }
    }

    /// The functions that its text calls by name, sorted.
    pub fn callees(&self) -> Vec<String> {
        let mut callees = match self {
            Self::Ir(program) => program.callees(),
            Self::Machine(program) => program.callees(),
        };
        callees.sort();
        callees
    }

    pub fn as_machine(&self) -> Option<&machine::Program> {
        if let Self::Machine(program) = self { Some(program) } else { None }
    }

    pub fn start(
        &self,
        parameters: &[Parameter],
        arguments: &[Bits],
        world: World,
    ) -> Box<dyn Runner + '_> {
        match self {
            Self::Ir(program) => program.start(arguments, world),
            Self::Machine(program) => Box::new(program.start(parameters, arguments, world)),
        }
    }
}

impl<'a> Run<'a> {
    /// Runs at most `fuel` instructions, and tells `enter` the block of each.
    pub fn of(mut state: Box<dyn Runner + 'a>, fuel: u32, mut enter: impl FnMut(usize)) -> Self {
        for executed in 1..=fuel {
            enter(state.block());
            if let Err(end) = state.step() {
                return Self { state, end, executed };
            }
        }
        Self { state, end: End::OutOfFuel, executed: fuel }
    }
}
