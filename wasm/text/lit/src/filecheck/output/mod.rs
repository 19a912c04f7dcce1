//! The three forms of FileCheck's findings: messages, the annotated input, and the report.

mod dump;
mod messages;
mod printer;
mod summary;

pub use dump::DUMP_HELP;
pub use printer::{Level, Printer};
pub use summary::location;

use super::directive::Directive;
use super::event::{Event, Outcome};
use super::options::Options;
use super::pattern::Use;
use super::source::Source;

pub struct Findings<'a> {
    pub options: &'a Options,
    pub check_file: &'a Source,
    pub input: &'a Source,
    pub directives: &'a [Directive<'a>],
    pub events: &'a [Event<'a>],
}

impl Findings<'_> {
    fn is_verbose_enough(&self, event: &Event) -> bool {
        match (&event.outcome, event.directive) {
            (Outcome::Found, Some(_)) => self.options.verbose(),
            _ => event.is_failure() || self.options.very_verbose,
        }
    }

    /// The place in the check file that stands for the end of the input: after the last directive.
    fn closing_offset(&self) -> usize {
        let last = self.directives.last().filter(|directive| directive.line.is_some());
        last.map_or(0, |directive| self.check_file.range_of(directive.text).end)
    }
}

fn substitution_notes(uses: &[Use]) -> impl Iterator<Item = String> {
    uses.iter().filter_map(|Use { text, value }| {
        let (name, value) = (escaped(text.as_bytes()), value.as_deref()?);
        Some(if value.iter().all(|byte| matches!(byte, b' ' | b'!' | b'#'..=b'~')) {
            format!("with \"{name}\" equal to \"{}\"", String::from_utf8_lossy(value))
        } else {
            format!("with \"{name}\" equal to \"{}\" (escaped value)", escaped(value))
        })
    })
}

fn capture_note(name: &str) -> String {
    format!("captured var \"{name}\"")
}

fn escaped(text: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b'\\' | b'"' | b'\t' | b'\n' => byte.escape_ascii().to_string(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    text.iter().map(spell).collect()
}
