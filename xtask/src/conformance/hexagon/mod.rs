//! Hexagon's passes, against llc.

use super::Suite;

pub const SUITES: &[Suite] = &[];
