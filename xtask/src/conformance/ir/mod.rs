//! The IR reader, printer and passes, against opt.

mod reprint;

use super::Suite;

pub const SUITES: &[Suite] = &[Suite { name: "ir-reprint", run: reprint::run }];
