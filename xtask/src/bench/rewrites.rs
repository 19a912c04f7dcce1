//! `passlens verify` on the median of Alive2's pairs, beside `opt` only reading the same file.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::Result;

use super::{Bench, median, median_milliseconds};
use crate::conformance::{Setting, alive2_pairs};
use crate::oracle;

const ROW: &str = "verify, the median pair of Alive2's";
const GOAL_MILLISECONDS: f64 = 50.0;

pub fn run(bench: &mut Bench) -> Result<()> {
    if !bench.wants(ROW) {
        return Ok(());
    }
    let pairs = alive2_pairs(&Setting::new(bench.args.tests.clone(), true, None)?)?;
    if pairs.is_empty() {
        println!("SKIPPED {ROW}: no folder `alive2-tests` beside PASSLENS_LLVM_TESTS");
        return Ok(());
    }
    // A counterexample is no failure, so the status is not looked at.
    let time = |command: &mut Command| {
        command.stdout(Stdio::null()).stderr(Stdio::null());
        median_milliseconds(Duration::ZERO, || Ok(command.status().map(drop)?))
    };
    let (opt, mut ours, mut theirs) = (oracle::tool("opt")?.path, vec![], vec![]);
    for pair in &pairs {
        ours.push(time(Command::new(&bench.args.passlens).arg("verify").args(&pair.files))?);
        theirs.push(time(
            Command::new(&opt).args(["-passes=verify", "-disable-output"]).arg(&pair.files[0]),
        )?);
    }
    let slowest = ours.iter().copied().fold(0.0, f64::max);
    let (ours, theirs) = (median(ours), median(theirs));
    let figures = format!(
        "{ours:.1} ms (under {GOAL_MILLISECONDS}), the slowest of {} {slowest:.0} ms; opt -passes=verify {theirs:.1} ms; {:.2} times as long",
        pairs.len(),
        ours / theirs
    );
    bench.report(ROW, ours < GOAL_MILLISECONDS, figures);
    Ok(())
}
