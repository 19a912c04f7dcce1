//! Table generation, conformance and benchmarks.

mod bench;
mod conformance;
mod oracle;
mod rules;
mod strain;
mod tables;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Compare passlens with LLVM on LLVM's own tests.
    Conformance(conformance::Args),
    /// Measure passlens beside its peers, and at ten times the usual size.
    Bench(bench::Args),
    /// Send each route of a server its costliest inputs, under a cap of 2 GB.
    Strain(strain::Args),
    /// Regenerate the tables of `docs/rules` from the declared rules.
    Rules {
        /// Only check that the committed tables are current.
        #[arg(long)]
        check: bool,
    },
    /// Regenerate the target tables from LLVM.
    Tables {
        /// Only check that the committed tables are current.
        #[arg(long)]
        check: bool,
    },
}

fn main() -> anyhow::Result<ExitCode> {
    passlens_targets::install();
    match Task::parse() {
        Task::Conformance(args) => conformance::run(args),
        Task::Bench(args) => bench::run(args),
        Task::Strain(args) => strain::run(&args),
        Task::Rules { check } => rules::run(check).map(|()| ExitCode::SUCCESS),
        Task::Tables { check } => tables::run(check).map(|()| ExitCode::SUCCESS),
    }
}
