//! Shallow readings of IR, MIR, machine dumps and assembly, which any text at all survives.

pub mod listing;
pub mod names;
