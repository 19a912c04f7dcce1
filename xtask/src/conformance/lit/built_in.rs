//! The built-in engine fails no test that LLVM passes.

use anyhow::Result;
use passlens_lit::Status;
use rayon::prelude::*;

use super::shell::Verdicts;
use crate::conformance::machine_pass::status_of;
use crate::conformance::{Case, Figure, Setting};

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let mut tests = [setting.tests("", "ll")?, setting.tests("", "mir")?].concat();
    tests.retain(|test| test.is_current() && !test.name.contains("/Inputs/"));
    let statuses: Vec<_> = tests.par_iter().map(status_of).collect();
    // An unsupported test claims nothing, so it does not count.
    let judged = || tests.iter().zip(&statuses);
    let failed = judged().filter(|(_, status)| matches!(status, Status::Fail { .. }));
    let verdicts = Verdicts::of(&failed.map(|(test, _)| test.clone()).collect::<Vec<_>>())?;
    let cases = judged().filter_map(|(test, status)| match status {
        Status::Pass => Some(Case::new(&test.name, Ok(()))),
        Status::Fail { .. } => Some(verdicts.compare(test, status)),
        Status::Unsupported { .. } => None,
    });
    Ok(vec![
        Figure::new("tests that pass here, or fail under LLVM too", cases.collect())
            .leaving_out("old tests, and those that the built-in engine calls unsupported"),
    ])
}
