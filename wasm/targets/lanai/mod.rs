//! Lanai, with its two peepholes as LLVM 22 runs them. `docs/rules/lanai.md` lists their rules.

mod address;
mod combiner;
mod condition;
mod explain;
mod mir;
#[allow(non_upper_case_globals)]
#[rustfmt::skip]
mod names;
mod peephole;
mod semantics;
mod syntax;

pub use condition::Condition;
pub use names::{TARGET, class, op, reg, sub};
use passlens_exec::Processor;
use passlens_isa::{Architecture, Constants, Probe, Triple};
use passlens_mir::{Function, InstId};
use passlens_pass::{Pass, Run};

use crate::{Backend, Preset, RegisterFile, Toolkit};

pub struct Lanai;

impl Backend for Lanai {
    const PROCESSOR: Option<&'static dyn Processor> = Some(&Self);
}

impl Architecture for Lanai {
    fn name(&self) -> &'static str {
        "Lanai"
    }

    fn is_named_by(&self, triple: Triple) -> bool {
        triple.architecture() == "lanai"
    }

    fn probe(&self) -> Probe {
        Probe {
            triple: "lanai",
            cpu: "generic",
            features: "",
            constants: Constants::RegistersAndOpcodes,
            wants_mnemonics: false,
        }
    }

    fn renames_registers(&self) -> bool {
        false
    }
}

impl Toolkit for Lanai {
    fn passes(&self) -> &'static [&'static [Pass]] {
        &[PASSES]
    }

    fn presets(&self) -> &'static [Preset] {
        &[Preset { title: "Lanai", flags: "-mtriple=lanai" }]
    }

    fn register_files(&self) -> &'static [RegisterFile] {
        const { &[RegisterFile::core("core", class::GPR)] }
    }

    fn explain_operand(&self, function: &Function, inst: InstId, index: usize) -> Option<String> {
        explain::explain_operand(function, inst, index)
    }
}

const PASSES: &[Pass] = &[
    Pass {
        id: "peephole-opt",
        title: "Peephole Optimizations",
        target: Some(crate::lanai::TARGET),
        options: peephole::OPTIONS,
        skips_optnone: true,
        rules: &[peephole::rules::ALL],
        run: Run::Machine(peephole::run),
    },
    Pass {
        id: "lanai-mem-alu-combiner",
        title: "Lanai load / store optimization pass",
        target: Some(crate::lanai::TARGET),
        options: &[combiner::DISABLE],
        skips_optnone: false,
        rules: &[combiner::rules::ALL],
        run: Run::Machine(combiner::run),
    },
];
