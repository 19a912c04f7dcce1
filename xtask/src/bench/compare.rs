//! `passlens compare` beside two plain runs of `llc`, where a tenth of the tests change.
//!
//! It uses all cores, so processor time is compared.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Bench;
use super::loops::seconds_of;
use crate::oracle;

const ROW: &str = "compare: a tenth of the tests change";
const GOAL: f64 = 1.5;
const TESTS: usize = 200;
const FLAG: &str = "-disable-machine-sink";
const LLC: &str = "-mtriple=thumbv7m-none-eabi -o /dev/null";
const CHANGED: &str = include_str!("../../../testdata/compare/tests/sink.ll");

pub fn run(bench: &mut Bench) -> Result<()> {
    if !bench.wants(ROW) {
        return Ok(());
    }
    let llc = oracle::tool("llc")?.path;
    let llvm = llc.parent().context("llc is in no folder")?;
    let folder = bench.folder.path().join("compare");
    std::fs::create_dir(&folder)?;
    // The same code, but no product has a branch to sink into.
    let unchanged = CHANGED.replace("  br i1", "  store volatile i32 %x, ptr null\n  br i1");
    let mut script = String::new();
    for number in 0..TESTS {
        let text = if number % 10 == 0 { CHANGED } else { &unchanged };
        let test = bench.write(&format!("compare/{number}.ll"), text)?;
        script += &format!("{0} {LLC} {test}\n{0} {LLC} {FLAG} {test}\n", llc.display());
    }
    let (plain, ran) =
        seconds_of(Path::new("sh"), &format!("-e {}", bench.write("plain.sh", &script)?))?;
    ensure!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    let line = format!(
        "compare {0} --cache {0}.cache --llvm {1} --new-flags={FLAG}",
        folder.display(),
        llvm.display()
    );
    let (ours, output) = seconds_of(&bench.args.passlens, &line)?;
    let said = String::from_utf8_lossy(&output.stdout);
    ensure!(said.contains(&format!("{} of {TESTS} files changed", TESTS / 10)), "{line}: {said}");
    let ratio = ours / plain;
    let figures = format!("{ours:.2} s against {plain:.2} s, {ratio:.2} of it (goal {GOAL})");
    bench.report(ROW, ratio <= GOAL, figures);
    Ok(())
}
