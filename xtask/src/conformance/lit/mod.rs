//! RUN lines and FileCheck, against LLVM's.

use super::Suite;

pub const SUITES: &[Suite] = &[];
