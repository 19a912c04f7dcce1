//! The WebAssembly facade of the core library.
