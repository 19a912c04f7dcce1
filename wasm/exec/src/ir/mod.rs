//! Runs LLVM IR.

use passlens_ir::{Function, Module};

use crate::program::Runner;
use crate::world::World;
use crate::{Bits, Stage, Surroundings};

pub struct Program {
    pub module: Module,
    pub function: Function,
}

impl Program {
    pub fn load(surroundings: &Surroundings, _: &Stage) -> Result<Self, String> {
        let _ = &surroundings.module_text;
        Err("LLVM IR".into())
    }

    pub fn labels(&self) -> Vec<String> {
        vec![]
    }

    pub fn callees(&self) -> Vec<String> {
        vec![]
    }

    /// There is an argument for each of the `Shape::pieces` of each parameter.
    pub fn start(&self, _: &[Bits], _: World) -> Box<dyn Runner + '_> {
        unreachable!("no IR is loaded")
    }
}
