//! Located diagnostics, and the clean-up of pasted text.

mod colour;
mod diagnostic;
mod dialect;
mod format;
mod prefix;
mod tidy;

pub use colour::{ESCAPE, without_colour};
pub use diagnostic::{Diagnostic, Location, Severity};
pub use dialect::Dialect;
pub use format::{Format, is_run_line};
pub use prefix::Prefix;
pub use tidy::{Tidy, tidy};
