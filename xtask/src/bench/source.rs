//! One function's first diff, beside the plain compile of its file.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Bench, ONE_SECOND, cost_of};
use crate::oracle;

const SMALL: &str = include_str!("../../../testdata/source/same-assembly.c");
const MVE: &str = include_str!("../../../testdata/cases/mve-why-not.c");
const REGEX: &str = include_str!("../../../testdata/source/regex.cpp");
const COUNT: &str =
    "_Z5countRKSt6vectorINSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEESaIS5_EEPKc";
const CORTEX_M55: &str =
    "--target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -nostdlibinc -O2";
const MOST_TIMES: f64 = 2.0;

pub fn run(bench: &mut Bench) -> Result<()> {
    beside_clang(
        bench,
        "first diff, a small C file of MVE",
        ("mve.c", MVE),
        "biased_sum",
        CORTEX_M55,
    )?;
    beside_clang(
        bench,
        "first diff, a small C file without headers",
        ("small.c", SMALL),
        "fir",
        CORTEX_M55,
    )?;
    beside_clang(
        bench,
        "first diff, 600 C functions",
        ("large.c", &large(50)),
        "fir_0",
        CORTEX_M55,
    )?;
    beside_clang(bench, "first diff, regex.cpp", ("regex.cpp", REGEX), COUNT, "-O2")
}

/// Copies of the small file's functions, under names that end in the copy's number.
fn large(copies: usize) -> String {
    let functions = SMALL.lines().filter(|line| line.ends_with('}'));
    let copy =
        |number| functions.clone().map(move |it| it.replacen('(', &format!("_{number}("), 1));
    let functions: Vec<_> = (0..copies).flat_map(copy).collect();
    format!("#include <stdint.h>\n{}\n", functions.join("\n"))
}

fn beside_clang(
    bench: &mut Bench,
    row: &str,
    (name, text): (&str, &str),
    function: &str,
    flags: &str,
) -> Result<()> {
    if !bench.wants(row) {
        return Ok(());
    }
    let (clang, file) = (oracle::tool("clang")?.path, bench.write(name, text)?);
    let llvm = clang.parent().context("clang is in no folder")?.display();
    let line =
        format!("trace --json --no-replay --llvm {llvm} --function {function} {file} -- {flags}");
    let theirs = cost_of(&clang, &format!("{flags} -S -o - {file}"), 3 * ONE_SECOND)?;
    let ours = cost_of(&bench.args.passlens, &line, 3 * ONE_SECOND)?;
    // GNU `time` gives the largest process, which is clang.
    let megabytes = ours.megabytes + own_megabytes(&bench.args.passlens, &line)?;
    let (time, memory) = (ours.milliseconds / theirs.milliseconds, megabytes / theirs.megabytes);
    let figures = format!(
        "{:.0} ms and {megabytes:.0} MB; clang {:.0} ms and {:.0} MB; {time:.2} times the time and \
         {memory:.2} times the memory (at most {MOST_TIMES})",
        ours.milliseconds, theirs.milliseconds, theirs.megabytes
    );
    bench.report(row, time.max(memory) <= MOST_TIMES, figures);
    Ok(())
}

/// The peak of a process without its children, as last seen before it ends.
fn own_megabytes(program: &Path, line: &str) -> Result<f64> {
    let mut command = Command::new(program);
    command.args(line.split_whitespace()).stdout(Stdio::null()).stderr(Stdio::null());
    let (mut child, mut kilobytes) = (command.spawn()?, 0.0);
    while child.try_wait()?.is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id()))?;
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        kilobytes =
            peak.and_then(|it| it.trim_end_matches("kB").trim().parse().ok()).unwrap_or(kilobytes);
        thread::sleep(Duration::from_millis(1));
    }
    Ok(kilobytes / 1000.0)
}
