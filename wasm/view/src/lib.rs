//! Diffs, graphs and lineage, computed from a Trace.
