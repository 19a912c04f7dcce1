//! The interpreter, against emulators and against the passes that it checks.

mod edits;
mod passes;
mod wrong;

use super::Suite;

pub const SUITES: &[Suite] = &[
    Suite { name: "exec-passes", run: passes::run },
    Suite { name: "exec-edits", run: edits::run },
];
