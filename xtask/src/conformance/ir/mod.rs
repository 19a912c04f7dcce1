//! The IR reader, printer and passes, against opt.

mod alive2;
mod passes;
mod programs;
mod reprint;
mod shuffles;
mod spoil;
mod verifying;

use anyhow::Result;

pub use passes::same_as_opt;

use super::{Setting, Suite, TestFile};

pub const SUITES: &[Suite] = &[
    Suite { name: "ir-reprint", run: reprint::run },
    Suite { name: "ir-verify", run: verifying::run },
    Suite { name: "ir-alive2", run: alive2::run },
    Suite { name: "ir-dce", run: passes::dce },
    Suite { name: "ir-interleaved-access", run: passes::interleaved_access },
    Suite { name: "ir-simplify", run: passes::simplify },
];

fn tests_in(setting: &Setting, folders: &[&str]) -> Result<Vec<TestFile>> {
    let all: Result<Vec<_>> = folders.iter().map(|folder| setting.tests(folder, "ll")).collect();
    Ok(all?.concat())
}
