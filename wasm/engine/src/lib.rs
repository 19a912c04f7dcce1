//! The built-in engine: runs tests and passes, and records the Trace.
