//! Compares one machine pass with `llc`, function by function.
