//! RISC-V, in 32 and 64 bits.

mod architecture;
mod mir;
#[allow(non_upper_case_globals)]
#[rustfmt::skip]
mod names;
mod operands;
mod syntax;

pub use names::{TARGET, class, reg, sub};
use passlens_isa::RegClass;
use passlens_mir::Inst;

use crate::{Backend, RegisterFile, Toolkit};

pub struct RiscV;

impl Backend for RiscV {}

impl Toolkit for RiscV {
    fn operand_role(&self, inst: &Inst, index: usize) -> Option<&'static str> {
        operands::role(inst, index)
    }

    fn register_files(&self) -> &'static [RegisterFile] {
        const {
            &[
                RegisterFile::core("core", class::GPR),
                RegisterFile::vector("float", class::FPR64),
                RegisterFile::vector("vector", class::VR),
            ]
        }
    }

    fn part_classes(&self) -> &'static [RegClass] {
        &[class::VR, class::GPR]
    }
}
