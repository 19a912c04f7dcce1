//! Expansion of ARM copies and NEON pseudos.

pub const PASSES: &[passlens_pass::Pass] = &[];
