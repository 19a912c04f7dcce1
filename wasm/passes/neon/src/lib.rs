//! Expansion of ARM copies and NEON pseudos.
