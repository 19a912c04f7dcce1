//! Machine IR: model, reader, printer and verifier.
