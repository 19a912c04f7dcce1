//! Readable names for the symbols of C++, in Itanium's and MSVC's schemes, and of Rust.
//!
//! A Trace holds only symbols. Whatever shows one to a person asks here.

mod scan;
mod schemes;
mod shorten;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

pub use schemes::demangle;
#[cfg(target_family = "wasm")]
pub use schemes::install;
pub use shorten::brief;

/// The namespaces of the languages' own libraries.
const LIBRARIES: [&str; 5] = ["std::", "__gnu_cxx::", "__cxxabiv1::", "core::", "alloc::"];

/// The bytes of each symbol in a text, with its readable name.
pub fn symbols_in(text: &str) -> impl Iterator<Item = (Range<usize>, String)> {
    scan::candidates(text).filter_map(|bytes| Some((bytes.clone(), schemes::ask(&text[bytes])?)))
}

/// `None` for a symbol that is not mangled. What a pass appended, such as `.cold`, stays.
pub fn readable(symbol: &str) -> Option<String> {
    let (bytes, name) = symbols_in(symbol).next()?;
    Some([&symbol[..bytes.start], &name, &symbol[bytes.end..]].concat())
}

/// The readable name, or else the symbol.
pub fn display(symbol: &str) -> Cow<'_, str> {
    readable(symbol).map_or(symbol.into(), Cow::Owned)
}

/// A sentence or a line of code, with a brief name in place of each symbol.
pub fn in_text(text: &str) -> Cow<'_, str> {
    let (mut result, mut done) = (String::new(), 0);
    for (bytes, name) in symbols_in(text) {
        result.extend([&text[done..bytes.start], &brief(&name)]);
        done = bytes.end;
    }
    if done == 0 { text.into() } else { (result + &text[done..]).into() }
}

/// Whether a user means this symbol by `wanted`: the symbol itself, or its readable name, which
/// may lack its outer scopes, its template arguments and its parameters.
pub fn is_named(symbol: &str, wanted: &str) -> bool {
    if symbol == wanted {
        return true;
    }
    let Some(name) = readable(symbol) else { return false };
    let plain = shorten::without_arguments(&name);
    let forms = [&name, &plain].map(|it| [it.clone(), shorten::without_parameters(it)]);
    let wanted = wanted.replace(' ', "");
    let outer_scopes = |form: &String| {
        let form = form.replace(' ', "");
        form.strip_suffix(&wanted).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
    };
    !wanted.is_empty() && forms.iter().flatten().any(outer_scopes)
}

/// Whether a readable name is that of a function of C++'s or Rust's standard library.
pub fn is_of_a_library(name: &str) -> bool {
    LIBRARIES.iter().any(|library| name.trim_start_matches('<').starts_with(library))
}
