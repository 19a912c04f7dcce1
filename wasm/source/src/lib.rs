//! Located diagnostics, and the clean-up of pasted text.

mod colour;
mod diagnostic;
mod format;
mod tidy;

pub use colour::{ESCAPE, without_colour};
pub use diagnostic::{Diagnostic, Location, Severity};
pub use format::Format;
pub use tidy::{Tidy, tidy};
