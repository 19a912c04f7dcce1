//! The LLVM engine, against a shell.

use super::Suite;

pub const SUITES: &[Suite] = &[];
