//! Lanai's two peepholes, as LLVM 22 runs them. `docs/rules/lanai.md` lists their rules.

mod address;
mod combiner;
mod condition;
mod explain;
mod peephole;

pub use condition::Condition;
pub use explain::explain_operand;
use passlens_pass::{Pass, Run};
use passlens_target::Target;

pub const PASSES: &[Pass] = &[
    Pass {
        id: "peephole-opt",
        title: "Peephole Optimizations",
        target: Some(Target::Lanai),
        options: peephole::OPTIONS,
        skips_optnone: true,
        run: Run::Machine(peephole::run),
    },
    Pass {
        id: "lanai-mem-alu-combiner",
        title: "Lanai load / store optimization pass",
        target: Some(Target::Lanai),
        options: &[combiner::DISABLE],
        skips_optnone: false,
        run: Run::Machine(combiner::run),
    },
];
