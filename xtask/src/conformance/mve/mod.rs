//! The MVE passes, against llc.

mod bodies;
mod cases;
mod mutants;
mod run_lines;
mod verdicts;

use anyhow::{Context, Result};
use passlens_base::trace::Trace;
use passlens_engine::{Invocation, Tool, run_tool};

use super::Suite;
use crate::oracle;

pub const SUITES: &[Suite] = &[
    Suite { name: "mve-tests", run: run_lines::run },
    Suite { name: "mve-bodies", run: bodies::run },
    Suite { name: "mve-cases", run: cases::run },
    Suite { name: "mve-mutants", run: mutants::run },
];

const LOOP_PASS: &str = "arm-low-overhead-loops";
const PASSES: [&str; 3] = [LOOP_PASS, "arm-mve-vpt", "arm-mve-vpt-opts"];
/// Each option of the passes, set to what is not its default.
const OPTIONS: [&str; 4] = [
    "-arm-loloops-disable-tailpred",
    "-arm-disable-omit-dls",
    "-arm-enable-merge-loopenddec=false",
    "-arm-set-lr-predicate=false",
];

/// The IR of a C file for a Cortex-M55.
fn compile(source: &str, flags: &[&str]) -> Result<String> {
    let fixed = "--target=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55 -ffreestanding \
                 -S -emit-llvm -x c - -o -";
    let args: Vec<_> = fixed.split_whitespace().chain(flags.iter().copied()).collect();
    let answer = oracle::tool("clang")?.run(&args, source)?;
    let complaint = format!("clang failed: {}", answer.stderr);
    answer.ok().context(complaint)
}

/// The steps and reasons of the built-in `pass` on `mir`.
fn trace(pass: &str, flags: &[String], mir: &str) -> Trace {
    let args = [flags, &[format!("-run-pass={pass}")]].concat();
    run_tool(&Invocation::new(Tool::Llc, &args), mir, true).trace
}
