//! The passes of no target. `docs/rules/ir.md` lists their rules.

pub mod dce;
pub mod debug_values;
pub mod names;
mod simplify;

use passlens_pass::{Pass, Refusal, Run};

pub const PASSES: &[Pass] = &[
    Pass {
        id: "lens-simplify",
        title: "Simplify IR",
        target: None,
        options: &[],
        skips_optnone: true,
        rules: &[simplify::rules::ALL],
        run: Run::Ir(simplify::run),
    },
    Pass {
        id: "dce",
        title: "Dead Code Elimination",
        target: None,
        options: &[],
        skips_optnone: true,
        rules: &[dce::rules::ALL],
        run: Run::Ir(dce::run),
    },
];

/// `unknown` names something that LLVM 22 does not have.
pub fn not_understood(unknown: &str) -> Refusal {
    Refusal(format!("the meaning of {unknown} is not known"))
}
