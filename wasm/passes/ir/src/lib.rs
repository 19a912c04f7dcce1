//! Passes on LLVM IR.
