//! The reader, printer, verifier, upgrader and hovers, through the crate's public face.

mod explain;
mod hostile;
mod layout;
mod reading;
mod upgrading;
mod verifying;

use passlens_ir::{Module, read, verify};

/// What reading and verifying have to say, a line each.
fn complaints(text: &str) -> String {
    let (module, errors) = read(text);
    let faults = module.functions.iter().flat_map(|function| verify(&module, function));
    errors.into_iter().chain(faults).map(|error| error.to_string()).collect::<Vec<_>>().join("\n")
}

fn module(text: &str) -> Module {
    assert_eq!(complaints(text), "");
    read(text).0
}
