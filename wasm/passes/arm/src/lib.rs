//! MVE and low-overhead-loop passes.
