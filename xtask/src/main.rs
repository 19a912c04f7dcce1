//! Table generation, conformance, benchmarks and packaging.

mod conformance;
mod oracle;

use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Compare passlens with LLVM on LLVM's own tests.
    Conformance(conformance::Args),
}

fn main() -> anyhow::Result<ExitCode> {
    match Task::parse() {
        Task::Conformance(args) => conformance::run(args),
    }
}
