//! Our own code generator for ARM with NEON: from IR to assembly, in real ARM MIR.
//!
//! It takes leaf functions. LLVM's `postrapseudos` and `arm-pseudo` run between its stages.

mod asm;
mod branches;
mod frame;
mod graph;
mod hoist;
mod lanes;
mod leave_ssa;
mod lower;
mod modes;
mod patterns;
mod post_increment;
mod regalloc;
mod select;

use passlens_pass::{Pass, Rules, Run};

use crate::CodeGenerator;

pub const GENERATOR: CodeGenerator = CodeGenerator {
    scope: "ARM with NEON",
    takes: |subtarget| subtarget.has("neon"),
    pipeline: PIPELINE,
    file_start: asm::file_start,
    file_end: asm::file_end,
};

const PIPELINE: &[&str] = &[
    "lens-simplify",
    "interleaved-access",
    "dce",
    "lens-isel",
    "lens-hoist",
    "lens-post-increment",
    "lens-leave-ssa",
    "lens-regalloc",
    "lens-frame",
    "postrapseudos",
    "arm-pseudo",
    "lens-branches",
    "lens-asm",
];

pub const PASSES: &[Pass] = &[
    pass("lens-isel", "Select instructions", &[select::rules::ALL], Run::Select(select::run)),
    pass(
        "lens-hoist",
        "Hoist constants out of loops",
        &[hoist::rules::ALL],
        Run::Machine(hoist::run),
    ),
    pass(
        "lens-post-increment",
        "Fold address increments",
        &[post_increment::rules::ALL],
        Run::Machine(post_increment::run),
    ),
    pass(
        "lens-leave-ssa",
        "Leave SSA form",
        &[leave_ssa::rules::ALL],
        Run::Machine(leave_ssa::run),
    ),
    pass(
        "lens-regalloc",
        "Allocate registers",
        &[regalloc::rules::ALL],
        Run::Machine(regalloc::run),
    ),
    pass("lens-frame", "Lay out the frame", &[frame::rules::ALL], Run::Machine(frame::run)),
    pass(
        "lens-branches",
        "Tidy branches and add IT blocks",
        &[branches::rules::ALL],
        Run::Machine(branches::run),
    ),
    pass("lens-asm", "Print assembly", &[asm::rules::ALL], Run::Print(asm::run)),
];

const fn pass(id: &'static str, title: &'static str, rules: Rules, run: Run) -> Pass {
    Pass {
        id,
        title,
        target: Some(crate::arm::TARGET),
        options: &[],
        skips_optnone: false,
        rules,
        run,
    }
}
