//! Table generation, conformance, benchmarks and packaging.

fn main() {}
