//! AArch64.

mod architecture;
mod mir;
#[allow(non_upper_case_globals)]
#[rustfmt::skip]
mod names;
mod intrinsics;
mod operands;
mod semantics;
mod syntax;

pub use names::{TARGET, class, reg, sub};
use passlens_isa::RegClass;
use passlens_mir::{Function, Inst};

use crate::{Backend, RegisterFile, Toolkit};

pub struct AArch64;

impl Backend for AArch64 {
    const PROCESSOR: Option<&'static dyn passlens_exec::Processor> = Some(&Self);
}

impl Toolkit for AArch64 {
    fn decode(&self, how: &str, _: &Function, inst: &Inst, index: usize) -> Option<String> {
        operands::decode(how, inst, index)
    }

    fn register_files(&self) -> &'static [RegisterFile] {
        const {
            &[
                RegisterFile::core("core", class::GPR64),
                RegisterFile::vector("vector", class::FPR128),
                RegisterFile::vector("predicate", class::PPR),
            ]
        }
    }

    fn part_classes(&self) -> &'static [RegClass] {
        &[class::ZPR, class::FPR128, class::FPR64, class::GPR64, class::GPR32]
    }
}
