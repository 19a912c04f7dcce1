//! The MVE passes, against llc.

mod bodies;
mod cases;
mod lane_masks;
mod mask_languages;
mod mutants;
mod run_lines;
mod verdicts;

use passlens_base::trace::Trace;
use passlens_engine::{Invocation, Tool, run_tool};

use super::Suite;

pub const SUITES: &[Suite] = &[
    Suite { name: "mve-tests", run: run_lines::run },
    Suite { name: "mve-bodies", run: bodies::run },
    Suite { name: "mve-cases", run: cases::run },
    Suite { name: "mve-mutants", run: mutants::run },
    Suite { name: "mve-lane-masks", run: lane_masks::run },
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

/// The steps and reasons of the built-in `pass` on `mir`.
fn trace(pass: &str, flags: &[String], mir: &str) -> Trace {
    let args = [flags, &[format!("-run-pass={pass}")]].concat();
    run_tool(&Invocation::new(Tool::Llc, &args), mir, true).trace
}
