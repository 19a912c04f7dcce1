//! `passlens loops` on a project, beside its plain compile.
//!
//! Both use all cores, so their processor time is compared.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};

use super::Bench;
use crate::oracle;

const FLAGS: &str = "--target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -O2";
const FILES: usize = 8;
/// Each file has the header of intrinsics, as in a real project, and these with names of its own.
const KERNELS: [&str; 2] = [
    include_str!("../../../testdata/loops/everyday.c"),
    include_str!("../../../testdata/loops/causes.c"),
];

/// The name of each row, its flags, and how many plain compiles it may take.
const ROWS: [(&str, &str, f64); 3] = [
    ("loops: verdicts and causes", "--no-cache --no-fixes", 2.0),
    ("loops: with fixes", "", 10.0),
    ("loops: again, with nothing changed", "", 0.1),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    if !ROWS.iter().any(|row| bench.wants(row.0)) {
        return Ok(());
    }
    let clang = oracle::tool("clang")?.path;
    let llvm = clang.parent().context("clang is in no folder")?;
    let folder = bench.folder.path().to_owned();
    let (mut commands, mut plain) = (vec![], 0.0);
    for number in 0..FILES {
        let text = format!("#include <arm_mve.h>\n{}", KERNELS[number % KERNELS.len()]);
        let file = bench.write(&format!("kernels{number}.c"), &text)?;
        plain += seconds(&clang, &format!("{FLAGS} -c -o /dev/null {file}"))?;
        commands.push(serde_json::json!({ "directory": folder, "file": file, "command": format!("clang {FLAGS} -c {file}") }));
    }
    bench.write("compile_commands.json", &serde_json::to_string(&commands)?)?;
    for (row, flags, goal) in ROWS {
        let places =
            format!("-p {0} --cache {0}/cache --llvm {1}", folder.display(), llvm.display());
        let ours = seconds(&bench.args.passlens, &format!("loops {places} {flags}"))?;
        let ratio = ours / plain;
        bench.report(
            row,
            ratio <= goal,
            format!("{ours:.2} s against {plain:.2} s, {ratio:.2} of it (goal {goal})"),
        );
    }
    Ok(())
}

fn seconds(program: &Path, line: &str) -> Result<f64> {
    let (seconds, output) = seconds_of(program, line)?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{} {line}: {errors}", program.display());
    Ok(seconds)
}

/// The processor time of a program and all that it runs, however it ends.
pub fn seconds_of(program: &Path, line: &str) -> Result<(f64, Output)> {
    let mut timed = Command::new("time");
    timed.args(["-f", "%U %S"]).arg(program).args(line.split_whitespace());
    let output = timed.output().context("no GNU `time` on PATH")?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let times = errors.lines().last().unwrap_or("").split(' ').map(str::parse::<f64>);
    Ok((times.sum::<Result<_, _>>()?, output))
}
