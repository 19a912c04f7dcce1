//! Rewrites old text in LLVM 22's spelling, and leaves the rest of it alone.
//!
//! The module is read, then modernised. Each piece of it (an instruction, a header, a node) that
//! prints otherwise than before is printed over its own place in the text.

mod edits;
mod leftovers;
mod pieces;

use passlens_base::source::Diagnostic;

use crate::modernize::respell;
use crate::read::read_as_written;
use crate::verify::verify_operations;

/// The new text, and what could not be upgraded. Values, blocks and metadata keep their names and
/// numbers. A text that cannot be read comes back as it is.
pub fn upgrade(text: &str) -> (String, Vec<Diagnostic>) {
    let (old, source, mut diagnostics) = read_as_written(text);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return (text.to_owned(), diagnostics);
    }
    diagnostics.extend(old.functions.iter().flat_map(|function| verify_operations(&old, function)));
    let mut new = old.clone();
    let successors = respell(&mut new);
    diagnostics.extend(leftovers::find(text, &new, &source));
    pieces::name_new_values(&mut new, &source);
    let mut all = pieces::changed(text, &old, &new, &source, &successors);
    all.extend(source.respellings);
    (edits::apply(text, all), diagnostics)
}
