//! A streaming reader of LLVM dump logs.
