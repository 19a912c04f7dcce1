//! The reader, printer, verifier, upgrader and hovers, through the crate's public face.

mod as_opt;
mod explain;
mod hostile;
mod layout;
mod reading;
mod unknown;
mod upgrading;
mod verifying;

use passlens_base::source::Severity;
use passlens_ir::{Module, read, verify_module};

/// What reading and verifying have to say, a line each.
fn complaints(text: &str) -> String {
    let (module, mut all) = read(text);
    if !all.iter().any(|diagnostic| diagnostic.is_error()) {
        all.extend(verify_module(&module, Severity::Warning));
    }
    all.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
}

fn module(text: &str) -> Module {
    assert_eq!(complaints(text), "");
    read(text).0
}
