//! Runs an installed LLVM in confinement.
