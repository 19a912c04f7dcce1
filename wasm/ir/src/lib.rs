//! LLVM IR: model, reader, printer and verifier.
