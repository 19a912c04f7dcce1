//! ARM and Thumb, with NEON and MVE.

mod architecture;
mod codegen;
mod instructions;
mod interleaved;
mod intrinsics;
mod mir;
mod mve;
#[allow(non_upper_case_globals)]
#[rustfmt::skip]
mod names;
mod neon;
mod offsets;
mod operands;
mod reserved;
mod semantics;
mod syntax;
mod traits;
mod words;

pub use architecture::ArmSubtarget;
pub use names::{TARGET, class, op, reg, sub};
use passlens_base::trace::Rule;
use passlens_exec::Processor;
use passlens_isa::RegClass;
use passlens_mir::{Function, InstId};
use passlens_pass::Pass;
pub use traits::{Domain, Traits, VPRED_R, is_vpred, vpred_operand};

use crate::{Backend, CodeGenerator, LoopStep, Preset, RegisterFile, Review, Toolkit};

pub struct Arm;

impl Backend for Arm {
    const PROCESSOR: Option<&'static dyn Processor> = Some(&Self);
}

impl Toolkit for Arm {
    fn passes(&self) -> &'static [&'static [Pass]] {
        &[interleaved::PASSES, mve::PASSES, neon::PASSES, codegen::PASSES]
    }

    fn legacy_passes(&self) -> &'static [&'static str] {
        &["mve-tail-predication"]
    }

    fn presets(&self) -> &'static [Preset] {
        &[
            Preset { title: "Cortex-M with MVE", flags: "-mtriple=thumbv8.1m.main -mattr=+mve.fp" },
            Preset { title: "ARM with NEON", flags: "-mtriple=armv7-none-eabi -mattr=+neon" },
            Preset { title: "Thumb2 with NEON", flags: "-mtriple=thumbv7-none-eabi -mattr=+neon" },
        ]
    }

    fn register_files(&self) -> &'static [RegisterFile] {
        const {
            &[
                RegisterFile::core("core", class::GPR),
                RegisterFile::vector("D", class::DPR),
                RegisterFile::vector("mask", class::VCCR),
            ]
        }
    }

    fn explain_operand(&self, function: &Function, inst: InstId, index: usize) -> Option<String> {
        operands::explain_operand(function, inst, index)
    }

    fn part_classes(&self) -> &'static [RegClass] {
        &[class::QPR, class::DPR]
    }

    fn code_generator(&self) -> Option<&'static CodeGenerator> {
        Some(&codegen::GENERATOR)
    }

    fn review_loops(&self, step: &LoopStep) -> Vec<Review> {
        mve::review::review(step)
    }

    fn review_rules(&self) -> &'static [&'static Rule] {
        mve::review::rules::ALL
    }

    fn changed_since(&self, release: u8, expected: &str, input: &str) -> Option<&'static str> {
        mve::changed_since(release, expected, input)
    }
}
