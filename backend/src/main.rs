//! Shows what a compiler pass did to a function, and why.

fn main() {}
