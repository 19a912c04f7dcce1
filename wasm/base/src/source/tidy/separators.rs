//! Markdown and mail programs take MIR's `---` for a rule, and drop it.

use crate::source::Format;

/// The first line that lacks a separator above it, and what to say there.
pub(super) fn missing(lines: &[&str], format: Format) -> Option<(usize, &'static str)> {
    match format {
        Format::Ir if lines.iter().any(|line| line.starts_with("body:") && line.ends_with('|')) => {
            let module = lines.iter().position(|line| line.trim_start().starts_with("define "))?;
            Some((module, "this is the IR of a MIR file, which has to be indented under `--- |`"))
        }
        Format::Mir => {
            let mut has_name = false;
            let second_name = lines.iter().position(|line| {
                has_name &= !line.starts_with("---") && !line.starts_with("...");
                line.starts_with("name:") && std::mem::replace(&mut has_name, true)
            });
            Some((second_name?, "a line of `---` has to stand between two functions"))
        }
        _ => None,
    }
}
