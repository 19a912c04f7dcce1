//! The MIR reader, printer, verifier and upgrade, against llc.

mod immediates;
mod live_ins;
mod reading;
mod retargeted;
mod upgrading;
mod verifying;

use passlens_base::source::Diagnostic;
use passlens_engine::Invocation;
use passlens_mir::{File, ReadOptions};

use super::machine_pass::llc_commands;
use super::{Suite, TestFile};

pub const SUITES: &[Suite] = &[
    Suite { name: "mir-open", run: reading::opening },
    Suite { name: "mir-print", run: reading::printing },
    Suite { name: "mir-verify", run: verifying::run },
    Suite { name: "mir-targets", run: retargeted::run },
    Suite { name: "mir-immediates", run: immediates::run },
    Suite { name: "upgrade", run: upgrading::run },
];

/// A test that expects a tool to fail.
fn is_test_of_an_error(test: &TestFile) -> bool {
    let expects_failure = |line: &str| line.contains("RUN:") && line.contains(" not ");
    test.text.lines().any(expects_failure) || test.text.contains("XFAIL: *")
}

fn first_llc(test: &TestFile) -> Option<Invocation> {
    llc_commands(test).into_iter().next()
}

fn read_options(call: Option<&Invocation>) -> ReadOptions {
    let value = |name| call?.value(name).map(str::to_owned);
    ReadOptions { triple: value("mtriple"), march: value("march") }
}

fn first_error(diagnostics: &[Diagnostic]) -> Result<(), String> {
    diagnostics.iter().find(|d| d.is_error()).map_or(Ok(()), |error| Err(error.to_string()))
}

fn read(text: &str, call: Option<&Invocation>) -> Result<File, String> {
    let (file, diagnostics) = passlens_mir::read(text, &read_options(call));
    first_error(&diagnostics).map(|()| file)
}
