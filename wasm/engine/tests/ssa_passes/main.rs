//! What the Lanai and Hexagon passes say: their reasons, refusals, solver moves and hovers.
//! Their results are checked against llc, by the fixtures and the conformance suites.

mod hovers;
mod reasons;
mod refusals;
mod solver;

use std::path::PathBuf;

use passlens_base::trace::Trace;
use passlens_engine::{Pick, Request, explore};

const PEEPHOLE: &str = "-mtriple=lanai -run-pass=peephole-opt";
const COMBINER: &str = "-mtriple=lanai -run-pass=lanai-mem-alu-combiner";
const CONSTP: &str = "-mtriple=hexagon -run-pass=hexagon-constp";

fn in_repository(path: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

fn read(path: &str) -> String {
    std::fs::read_to_string(in_repository(path)).unwrap()
}

/// Follows the source's RUN line, or else `llc` with these flags.
fn trace(source: String, flags: Option<&str>) -> Trace {
    passlens_targets::install();
    let pick = flags.map_or(Pick::Auto, |flags| Pick::Command { line: format!("llc {flags}") });
    explore(&Request { name: "test.mir".into(), source, pick }).trace
}

/// A function of one block, whose first instruction is on line 5.
fn function(instructions: &[&str]) -> String {
    format!("---\nname: f\nbody: |\n  bb.0:\n    {}\n...\n", instructions.join("\n    "))
}
