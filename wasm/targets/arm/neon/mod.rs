//! The two expansions after register allocation that NEON code depends on, as LLVM 22 runs them.
//! `docs/rules/neon.md` lists their rules.

mod copies;
mod expansion;
mod pseudos;

use passlens_pass::{Pass, Run};

pub const PASSES: &[Pass] = &[
    Pass {
        id: "postrapseudos",
        title: "Post-RA pseudo instruction expansion pass",
        target: Some(crate::arm::TARGET),
        options: &[],
        skips_optnone: false,
        rules: &[copies::rules::ALL],
        run: Run::Machine(copies::run),
    },
    Pass {
        id: "arm-pseudo",
        title: "ARM pseudo instruction expansion pass",
        target: Some(crate::arm::TARGET),
        options: &[],
        skips_optnone: false,
        rules: &[pseudos::rules::ALL],
        run: Run::Machine(pseudos::run),
    },
];
