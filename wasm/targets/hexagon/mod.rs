//! Hexagon, with `hexagon-constp` as LLVM 22 runs it.
//!
//! The pass finds the registers that hold a constant on every path that can execute. A constant
//! predicate decides a branch, which rules out a path, which may make more registers constant.
//!
//! ```text
//! before                    after
//! %0 = A2_tfrsi 0           %0 = A2_tfrsi 0
//!                           %2 = PS_true
//! %1 = C2_cmpeqi %0, 0      %1 = C2_cmpeqi %0, 0
//! J2_jumpt %1, %bb.2        J2_jump %bb.2
//! ```
//!
//! 1. The [`solver`] finds the edges that execute, and a cell of the [`lattice`] for each register.
//!    It asks `evaluate` what each instruction gives.
//! 2. `rewrite` sets constants directly, simplifies operands, and removes decided branches. What
//!    that leaves unused stays for later passes.
//!
//! The lattice and the solver know no target: another one would bring its own
//! [`solver::Evaluator`], and its own rewriting.

mod evaluate;
mod explain;
pub mod lattice;
mod mir;
#[allow(non_upper_case_globals)]
#[rustfmt::skip]
mod names;
mod rewrite;
mod rules;
mod semantics;
pub mod solver;
mod syntax;
mod traits;

pub use names::{TARGET, class, op, reg, sub};
use passlens_exec::Processor;
use passlens_isa::{Architecture, Constants, PhysReg, Probe, Subtarget, Triple};
use passlens_mir::{Function, InstId};
use passlens_pass::{Context, Pass, Refusal, Run, require_ssa};
pub use traits::{ExtendableField, Traits};

use crate::{Backend, Preset, RegisterFile, Toolkit};

pub struct Hexagon;

impl Backend for Hexagon {
    const PROCESSOR: Option<&'static dyn Processor> = Some(&Self);
}

impl Architecture for Hexagon {
    fn name(&self) -> &'static str {
        "Hexagon"
    }

    fn is_named_by(&self, triple: Triple) -> bool {
        triple.architecture() == "hexagon"
    }

    fn probe(&self) -> Probe {
        let features = "+hvxv68,+hvx-length128b";
        Probe {
            triple: "hexagon",
            cpu: "hexagonv68",
            features,
            constants: Constants::RegistersAndOpcodes,
            wants_mnemonics: false,
        }
    }

    fn default_cpu(&self, _: Triple) -> &'static str {
        "hexagonv68"
    }

    fn reserves(&self, subtarget: &Subtarget, reg: PhysReg) -> bool {
        reg == reg::R19 && subtarget.has("reserved-r19")
    }
}

impl Toolkit for Hexagon {
    fn passes(&self) -> &'static [&'static [Pass]] {
        &[PASSES]
    }

    fn presets(&self) -> &'static [Preset] {
        &[Preset { title: "Hexagon", flags: "-mtriple=hexagon" }]
    }

    fn register_files(&self) -> &'static [RegisterFile] {
        const {
            &[
                RegisterFile::core("core", class::IntRegs),
                RegisterFile::core("predicate", class::PredRegs),
                RegisterFile::vector("HVX", class::HvxVR),
                RegisterFile::vector("mask", class::HvxQR),
            ]
        }
    }

    fn explain_operand(&self, function: &Function, inst: InstId, index: usize) -> Option<String> {
        explain::explain_operand(function, inst, index)
    }
}

const PASSES: &[Pass] = &[Pass {
    id: "hexagon-constp",
    title: "Hexagon Constant Propagation",
    target: Some(crate::hexagon::TARGET),
    options: &[],
    skips_optnone: true,
    rules: &[rules::ALL],
    run: Run::Machine(propagate_constants),
}];

fn propagate_constants(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    require_ssa(function)?;
    let solution =
        solver::solve(function, &evaluate::Hexagon, &mut |step| context.solver_move(step));
    rewrite::apply(function, &solution, context)
}
