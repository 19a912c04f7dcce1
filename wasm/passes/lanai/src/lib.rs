//! Lanai passes.
