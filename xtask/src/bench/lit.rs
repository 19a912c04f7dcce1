//! `passlens test` beside lit, with the same LLVM and on the same cores.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Bench, median_milliseconds};
use crate::conformance::{lit_arguments, repository};
use crate::oracle;

const ROW: &str = "test, beside lit";
/// Both deal the tests out alike, so they run the same ones.
const SHARDS: usize = 8;

pub fn run(bench: &mut Bench) -> Result<()> {
    if !bench.wants(ROW) {
        return Ok(());
    }
    let (root, shards) = match &bench.args.tests {
        Some(tests) if tests.join("21").is_dir() => (tests.join("21").canonicalize()?, SHARDS),
        Some(tests) => (tests.canonicalize()?, SHARDS),
        None => (repository().join("testdata/suite"), 1),
    };
    let (llc, scratch) = (oracle::tool("llc")?.path, tempfile::tempdir()?);
    let cores = rayon::current_num_threads();
    let common = [format!("-j{cores}"), format!("--num-shards={shards}"), "--run-shard=1".into()];

    let mut lit = Command::new(oracle::tool("lit")?.path);
    lit.args(lit_arguments(scratch.path(), &root, &llc)?)
        .arg("--order=lexical")
        .arg(scratch.path());
    let mut ours = Command::new(&bench.args.passlens);
    ours.args(["test", "--engine=llvm", "--llvm"]).arg(llc.with_file_name("")).arg(&root);
    let (theirs, ours) = (seconds(lit.args(&common))?, seconds(ours.args(&common))?);
    let ratio = ours / theirs;
    let figures =
        format!("{ours:.1} s; lit {theirs:.1} s; {ratio:.2} of it (at most 1), on {cores} cores");
    bench.report(ROW, ratio <= 1.0, figures);
    Ok(())
}

fn seconds(command: &mut Command) -> Result<f64> {
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let run = || {
        // Some of the tests fail.
        ensure!(matches!(command.status()?.code(), Some(0 | 1)), "{command:?} ran no tests");
        Ok(())
    };
    Ok(median_milliseconds(Duration::ZERO, run)? / 1000.0)
}
