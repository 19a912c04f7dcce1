//! Passes on LLVM IR. `docs/rules/ir.md` lists their rules.

mod dce;
mod debug_values;
mod interleaved;
mod names;
mod simplify;

use passlens_pass::{Pass, Refusal, Run};
use passlens_target::Target;

pub const PASSES: &[Pass] = &[
    Pass {
        id: "lens-simplify",
        title: "Simplify IR",
        target: None,
        options: &[],
        skips_optnone: true,
        run: Run::Ir(simplify::run),
    },
    Pass {
        id: "dce",
        title: "Dead Code Elimination",
        target: None,
        options: &[],
        skips_optnone: true,
        run: Run::Ir(dce::run),
    },
    Pass {
        id: "interleaved-access",
        title: "Interleaved Access Pass",
        target: Some(Target::Arm),
        options: interleaved::OPTIONS,
        skips_optnone: true,
        run: Run::Ir(interleaved::run),
    },
];

/// `unknown` names something that LLVM 22 does not have.
fn not_understood(unknown: &str) -> Refusal {
    Refusal(format!("the meaning of {unknown} is not known"))
}
