//! The IR reader, printer and passes, against opt.

use super::Suite;

pub const SUITES: &[Suite] = &[];
