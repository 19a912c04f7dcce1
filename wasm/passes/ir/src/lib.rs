//! Passes on LLVM IR.

pub const PASSES: &[passlens_pass::Pass] = &[];
