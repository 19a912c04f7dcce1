//! Reads a snapshot into blocks, lines and tokens.
