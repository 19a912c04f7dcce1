//! Ten times the input may cost fifteen times as much.
//!
//! The smaller size is well above the usual one, or starting the process would hide any growth.

use anyhow::Result;

use super::inputs::{self, HEXAGON, LANAI, MVE, NEON};
use super::{Bench, peers};

const MOST_GROWTH: f64 = 15.0;

/// Writes the inputs of a size, and returns the arguments of `passlens`.
type Job = fn(&Bench, usize) -> Result<String>;

/// `trace` reads, runs the passes with their reasons, and makes every diff.
fn trace(bench: &Bench, name: &str, command: &str, text: &str) -> Result<String> {
    let comment = if name.ends_with(".ll") { ';' } else { '#' };
    Ok(format!("trace {}", bench.write(name, &format!("{comment} {command}\n{text}"))?))
}

fn mir(bench: &Bench, flags: &str, text: &str) -> Result<String> {
    trace(bench, "test.mir", &format!("llc {flags}"), text)
}

fn opt(bench: &Bench, text: &str) -> Result<String> {
    trace(bench, "test.ll", "opt -S -passes=lens-simplify,dce", text)
}

fn masks(bench: &Bench, text: &str) -> Result<String> {
    let command = "opt -S -mtriple=thumbv8.1m.main -mattr=+mve -mve-tail-predication";
    trace(bench, "test.ll", command, text)
}

fn codegen(bench: &Bench, text: &str) -> Result<String> {
    trace(bench, "test.ll", &format!("llc {NEON}"), text)
}

fn filecheck(bench: &Bench, [checks, input]: [String; 2]) -> Result<String> {
    Ok(format!(
        "filecheck {} --input-file {}",
        bench.write("checks", &checks)?,
        bench.write("input", &input)?
    ))
}

fn log(bench: &Bench, text: &str) -> Result<String> {
    Ok(format!("trace {}", bench.write("test.log", text)?))
}

const JOBS: &[(&str, usize, Job)] = &[
    ("Lanai, instructions", 500, |bench, n| mir(bench, LANAI, &inputs::lanai(1, n))),
    ("Lanai, blocks", 500, |bench, n| mir(bench, LANAI, &inputs::lanai(n, 1))),
    ("MVE, functions", 30, |bench, n| mir(bench, MVE, &inputs::mve_functions(n))),
    ("Hexagon, blocks", 300, |bench, n| mir(bench, HEXAGON, &inputs::hexagon(n))),
    ("IR passes, instructions", 300, |bench, n| opt(bench, &inputs::ir(1, 1, n))),
    ("IR passes, blocks", 300, |bench, n| opt(bench, &inputs::ir(1, n, 1))),
    ("IR passes, functions", 300, |bench, n| opt(bench, &inputs::ir(n, 1, 1))),
    ("lane masks, loops", 200, |bench, n| masks(bench, &inputs::masked_loops(n, 1))),
    ("lane masks, instructions", 1000, |bench, n| masks(bench, &inputs::masked_loops(1, n))),
    ("code generator, instructions", 100, |bench, n| codegen(bench, &inputs::ir(1, 1, n))),
    ("code generator, blocks", 100, |bench, n| codegen(bench, &inputs::ir(1, n, 1))),
    ("code generator, functions", 50, |bench, n| codegen(bench, &inputs::ir(n, 1, 1))),
    ("logs, functions", 5, |bench, n| log(bench, &inputs::log_of_functions(n)?)),
    ("logs, passes", 200, |bench, n| log(bench, &inputs::log_of_passes(n))),
    ("CHECK lines", 500, |bench, n| filecheck(bench, inputs::checks("", n))),
    ("CHECK-NEXT lines", 500, |bench, n| filecheck(bench, inputs::checks("-NEXT", n))),
    ("CHECK-DAG lines", 30, |bench, n| filecheck(bench, inputs::checks("-DAG", n))),
    ("verify, instructions", 100, |bench, n| {
        Ok(format!("verify {LANAI} {}", bench.write("test.mir", &inputs::lanai(1, n))?))
    }),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    for &(name, size, job) in JOBS {
        let row = format!("scaling, {name}");
        if bench.wants(&row) {
            let small = bench.passlens(&job(bench, size)?)?;
            let large = bench.passlens(&job(bench, size * 10)?)?;
            let (time, memory) =
                (large.milliseconds / small.milliseconds, large.megabytes / small.megabytes);
            let figures = format!(
                "{time:.1} times the time, {memory:.1} times the memory, from {:.1} ms at {size}",
                small.milliseconds
            );
            bench.report(&row, time.max(memory) <= MOST_GROWTH, figures);
        }
    }
    for (row, exit_every) in [("scaling, layout", usize::MAX), ("scaling, layout with exits", 4)] {
        if bench.wants(row) {
            let time = |blocks| {
                let [ir, _] = inputs::drawings(&inputs::control_flow(blocks, exit_every))?;
                peers::layout_milliseconds(ir)
            };
            let (small, large) = (time(200)?, time(2000)?);
            let figures = format!("{:.1} times the time, from {small:.1} ms at 200", large / small);
            bench.report(row, large / small <= MOST_GROWTH, figures);
        }
    }
    Ok(())
}
