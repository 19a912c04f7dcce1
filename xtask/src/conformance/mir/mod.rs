//! The MIR reader and printer, against llc.

use super::Suite;

pub const SUITES: &[Suite] = &[];
