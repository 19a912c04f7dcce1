//! `-print-changed=diff` and `=cdiff`, which give a function before and after in one text.

use passlens_base::source::without_colour;
use passlens_base::trace::Language;

use crate::body::{Dump, first_line, lines};

pub struct Patch {
    language: Language,
    before: Vec<u8>,
    after: Vec<u8>,
}

impl Patch {
    /// An IR patch holds the function's blocks alone, and starts with the blank line above the first.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let language = match &*without_colour(first_line(text)) {
            [b' ' | b'-' | b'+'] => Language::Ir,
            [b' ' | b'-' | b'+', rest @ ..] if rest.starts_with(b"# Machine code") => {
                Language::MachineDump
            }
            _ => return None,
        };
        let (mut before, mut after) = (vec![], vec![]);
        for line in lines(text) {
            let line = without_colour(line.strip_suffix(b"\n").unwrap_or(line));
            let [mark @ (b' ' | b'-' | b'+'), content @ ..] = &*line else { break };
            for (side, other_mark) in [(&mut before, b'+'), (&mut after, b'-')] {
                if *mark != other_mark && !(side.is_empty() && content.is_empty()) {
                    side.extend_from_slice(content);
                    side.push(b'\n');
                }
            }
        }
        for side in [&mut before, &mut after] {
            side.truncate(side.trim_ascii_end().len() + 1);
        }
        Some(Self { language, before, after })
    }

    pub fn before(&self) -> Dump<'_> {
        Dump { language: self.language, is_loop: false, text: &self.before }
    }

    pub fn after(&self) -> Dump<'_> {
        Dump { text: &self.after, ..self.before() }
    }
}
