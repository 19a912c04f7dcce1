//! Hexagon passes.
