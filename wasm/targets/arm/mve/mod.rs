//! The passes for MVE and for low-overhead loops.
//!
//! In LLVM's pipeline `tail_predication` runs on IR, `vpt_opts` before register allocation, `vpt`
//! after it, and `loops` last of all. docs/rules/mve.md lists their rules.

mod loops;
pub mod review;
mod software_loop;
mod tail_predication;
mod vpt;
mod vpt_opts;

pub use loops::changed_since;
use passlens_pass::{Pass, Run};

pub const PASSES: &[Pass] = &[
    Pass {
        id: "mve-tail-predication",
        title: "Transform predicated vector loops to use MVE tail predication",
        target: Some(crate::arm::TARGET),
        options: &[tail_predication::MODE],
        skips_optnone: true,
        rules: &[tail_predication::rules::ALL],
        run: Run::Ir(tail_predication::run),
    },
    Pass {
        id: "arm-mve-vpt-opts",
        title: "ARM MVE TailPred and VPT Optimisation Pass",
        target: Some(crate::arm::TARGET),
        options: &[vpt_opts::MERGE_END, vpt_opts::SET_LR_PREDICATE],
        skips_optnone: false,
        rules: &[vpt_opts::rules::ALL, software_loop::rules::ALL],
        run: Run::Machine(vpt_opts::run),
    },
    Pass {
        id: "arm-mve-vpt",
        title: "MVE VPT block insertion pass",
        target: Some(crate::arm::TARGET),
        options: &[],
        skips_optnone: false,
        rules: &[vpt::rules::ALL],
        run: Run::Machine(vpt::run),
    },
    Pass {
        id: "arm-low-overhead-loops",
        title: "ARM Low Overhead Loops pass",
        target: Some(crate::arm::TARGET),
        options: &[loops::DISABLE_TAIL_PREDICATION, loops::KEEP_DLS],
        skips_optnone: false,
        rules: &[loops::rules::ALL, software_loop::rules::ALL],
        run: Run::Machine(loops::run),
    },
];
