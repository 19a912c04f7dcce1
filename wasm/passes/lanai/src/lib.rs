//! Lanai passes.

pub const PASSES: &[passlens_pass::Pass] = &[];
