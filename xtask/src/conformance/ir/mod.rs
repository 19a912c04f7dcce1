//! The IR reader, printer and passes, against opt.

mod reprint;
mod upgrade;

use anyhow::Result;

use super::{Setting, Suite, TestFile};

pub const SUITES: &[Suite] = &[
    Suite { name: "ir-reprint", run: reprint::run },
    Suite { name: "ir-upgrade", run: upgrade::run },
];

fn tests_in(setting: &Setting, folders: &[&str]) -> Result<Vec<TestFile>> {
    let all: Result<Vec<_>> = folders.iter().map(|folder| setting.tests(folder, "ll")).collect();
    Ok(all?.concat())
}
