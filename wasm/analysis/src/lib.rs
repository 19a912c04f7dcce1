//! Liveness, reaching definitions and other facts about machine functions.
