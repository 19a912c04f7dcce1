//! Dump logs, against the text that LLVM wrote.

use super::Suite;

pub const SUITES: &[Suite] = &[];
