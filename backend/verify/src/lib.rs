//! Runs the steps of a Trace, names the guilty pass, and reduces its fault to a bug report.

mod findings;
pub mod reduce;
mod text;
mod versions;

pub use findings::{Code, Finding, Search};
pub use text::{one_line, write_steps, write_summary};
pub use versions::{Version, between, is_undefined_on};
