//! Opcodes, registers and features, generated from LLVM.
