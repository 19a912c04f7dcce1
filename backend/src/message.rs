//! Messages about an input, on standard error.

use passlens_base::source::Diagnostic;

use crate::input::Input;

const MOST_MESSAGES: usize = 20;

pub fn print(input: &Input, diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics.iter().take(MOST_MESSAGES) {
        eprint!("{}", diagnostic.render(&input.name, &input.text));
    }
    if diagnostics.len() > MOST_MESSAGES {
        eprintln!("{}: and {} more", input.name, diagnostics.len() - MOST_MESSAGES);
    }
}
