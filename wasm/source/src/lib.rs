//! Located diagnostics, and the clean-up of pasted text.

mod diagnostic;

pub use diagnostic::{Diagnostic, Location, Severity};
