//! Compares passlens with LLVM, on our own inputs and on LLVM's tests if they are named.
//!
//! A suite picks tests from the [`Setting`], judges each, and returns [`Figure`]s. A figure holds
//! when its misses are just those that [`misses`] lists. A suite is skipped when it fails with
//! [`Missing`], for want of a tool, except in CI, where that is a failure.

mod compiled;
mod figure;
mod generated;
pub mod machine_pass;
mod misses;
mod setting;

mod codegen;
mod dump;
mod evolution;
mod exec;
mod fixtures;
mod hexagon;
mod ir;
mod lanai;
mod lit;
mod llvm_engine;
mod mir;
mod mve;
mod neon;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Result, bail};

pub use exec::alive2_pairs;
pub use figure::{Case, Figure, judge_each};
pub use lit::shell::lit_arguments;
use misses::KnownMisses;
pub use setting::{Acceptance, Setting, TestFile, repository};

use crate::oracle::Missing;

pub struct Suite {
    pub name: &'static str,
    pub run: fn(&Setting) -> Result<Vec<Figure>>,
}

const FAMILIES: &[&[Suite]] = &[
    fixtures::SUITES,
    mir::SUITES,
    lit::SUITES,
    lanai::SUITES,
    mve::SUITES,
    neon::SUITES,
    ir::SUITES,
    evolution::SUITES,
    codegen::SUITES,
    dump::SUITES,
    llvm_engine::SUITES,
    hexagon::SUITES,
    exec::SUITES,
];

#[derive(clap::Args)]
pub struct Args {
    /// Suites to run, by name or by the start of their name. All by default.
    suites: Vec<String>,
    /// An `llvm/test` folder, or a folder with one for each release. It adds to our own inputs.
    #[arg(long, env = "PASSLENS_LLVM_TESTS")]
    tests: Option<PathBuf>,
    /// Take every test, not a fixed sample.
    #[arg(long)]
    full: bool,
    /// Take only the tests whose path contains this, and show their misses whole.
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let all = || FAMILIES.iter().copied().flatten();
    if let Some(name) = args.suites.iter().find(|name| !all().any(|s| s.name.starts_with(*name))) {
        let names: Vec<_> = all().map(|suite| suite.name).collect();
        bail!("no suite is named `{name}`; there are: {}", names.join(", "));
    }
    let wanted = |suite: &&Suite| {
        args.suites.is_empty() || args.suites.iter().any(|name| suite.name.starts_with(name))
    };
    let setting = Setting::new(args.tests, args.full, args.only)?;
    let in_ci = std::env::var_os("CI").is_some();
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    for suite in all().filter(wanted) {
        let start = Instant::now();
        let outcome = run_suite(suite, &setting);
        println!("{} ({:.0} s)", suite.name, start.elapsed().as_secs_f32());
        match outcome {
            Ok((figures, known)) => {
                for figure in figures {
                    *if figure.report(&known, &setting) { &mut passed } else { &mut failed } += 1;
                }
            }
            Err(error) if error.is::<Missing>() && !in_ci => {
                println!("  SKIPPED: {error}");
                skipped += 1;
            }
            Err(error) => {
                println!("  FAILED: {error:#}");
                failed += 1;
            }
        }
    }
    println!("conformance: {passed} passed, {failed} failed, {skipped} skipped");
    Ok(if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn run_suite(suite: &Suite, setting: &Setting) -> Result<(Vec<Figure>, KnownMisses)> {
    let (known, figures) = (KnownMisses::of_suite(suite.name)?, (suite.run)(setting)?);
    known.check_headings(&figures)?;
    Ok((figures, known))
}
