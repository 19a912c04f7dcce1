//! MVE and low-overhead-loop passes.

pub const PASSES: &[passlens_pass::Pass] = &[];
