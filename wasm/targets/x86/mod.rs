//! x86, in its 32-bit and 64-bit modes.

mod architecture;
mod intrinsics;
mod mir;
#[allow(non_upper_case_globals)]
#[rustfmt::skip]
mod names;
mod operands;
mod syntax;

pub use names::{TARGET, class, reg, sub};
use passlens_exec::Intrinsics;
use passlens_isa::RegClass;
use passlens_mir::{Function, Inst};

use crate::{Backend, RegisterFile, Toolkit};

pub struct X86;

impl Backend for X86 {
    const INTRINSICS: Option<Intrinsics> = Some(intrinsics::run);
}

impl Toolkit for X86 {
    fn operand_role(&self, inst: &Inst, index: usize) -> Option<&'static str> {
        operands::role(inst, index)
    }

    fn decode(&self, how: &str, function: &Function, inst: &Inst, index: usize) -> Option<String> {
        operands::decode(how, function, inst, index)
    }

    fn register_files(&self) -> &'static [RegisterFile] {
        const {
            &[
                RegisterFile::core("core", class::GR64),
                RegisterFile::vector("vector", class::VR128X),
                RegisterFile::vector("mask", class::VK64),
                RegisterFile::vector("x87", class::RFP80),
                RegisterFile::vector("MMX", class::VR64),
                RegisterFile::vector("tile", class::TILE),
            ]
        }
    }

    fn part_classes(&self) -> &'static [RegClass] {
        &[class::GR32, class::GR16, class::GR8, class::VR256X, class::VR128X]
    }
}
