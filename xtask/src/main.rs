//! Table generation, conformance, benchmarks and packaging.

mod conformance;
mod oracle;
mod tables;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Compare passlens with LLVM on LLVM's own tests.
    Conformance(conformance::Args),
    /// Regenerate the target tables from LLVM.
    Tables {
        /// Only check that the committed tables are current.
        #[arg(long)]
        check: bool,
    },
}

fn main() -> anyhow::Result<ExitCode> {
    match Task::parse() {
        Task::Conformance(args) => conformance::run(args),
        Task::Tables { check } => tables::run(check).map(|()| ExitCode::SUCCESS),
    }
}
