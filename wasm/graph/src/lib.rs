//! Dominators, loops and layout for control-flow graphs.
