//! The demanglers themselves. In the page they are a module of their own, loaded on first use.

use std::fmt::{self, Write};

use cpp_demangle::{DemangleOptions, Symbol};
use msvc_demangler::DemangleFlags;

use crate::scan::{MOST_SYMBOL_BYTES, length_of_rust_path};

/// Substitutions let a short symbol stand for a name of any length.
const MOST_NAME_BYTES: usize = 16 << 10;

#[cfg(target_family = "wasm")]
static INSTALLED: std::sync::OnceLock<fn(&str) -> Option<String>> = std::sync::OnceLock::new();

/// Gives a module of the page the way to call [`demangle`] in the one module that holds it.
#[cfg(target_family = "wasm")]
pub fn install(demangle: fn(&str) -> Option<String>) {
    INSTALLED.get_or_init(|| demangle);
}

pub fn ask(symbol: &str) -> Option<String> {
    #[cfg(target_family = "wasm")]
    let demangle = INSTALLED.get()?;
    // Each string literal of MSVC's would read the same.
    let is_literal = symbol.starts_with("??_C@");
    let is_question = symbol.starts_with('?') && !symbol.contains('@');
    if is_literal || is_question { None } else { demangle(symbol) }
}

/// For exactly one symbol. Return types, calling conventions and Rust's hashes are left out.
pub fn demangle(symbol: &str) -> Option<String> {
    let symbol = symbol.strip_prefix('_').filter(|it| it.starts_with('_')).unwrap_or(symbol);
    let mut name = Bounded(String::new());
    let written = match symbol.as_bytes() {
        bytes if bytes.len() > MOST_SYMBOL_BYTES => return None,
        [b'?', ..] => name.write_str(&of_msvc(symbol)?),
        bytes if bytes.starts_with(b"_R") || length_of_rust_path(bytes).is_some() => {
            write!(name, "{:#}", rustc_demangle::try_demangle(symbol).ok()?)
        }
        bytes => {
            let options = DemangleOptions::new().no_return_type();
            // The demangler stops before a `requires` clause of C++20, which starts with `Q`.
            let (read, rest) = Symbol::with_tail(bytes).ok()?;
            matches!(rest, [] | [b'Q', ..])
                .then_some(read)?
                .structured_demangle(&mut name, &options)
        }
    };
    written.ok().map(|()| name.0)
}

fn of_msvc(symbol: &str) -> Option<String> {
    let flags = DemangleFlags::NO_ACCESS_SPECIFIERS
        | DemangleFlags::NO_CLASS_TYPE
        | DemangleFlags::NO_FUNCTION_RETURNS
        | DemangleFlags::NO_MEMBER_TYPE
        | DemangleFlags::NO_MS_KEYWORDS
        | DemangleFlags::HUG_TYPE
        | DemangleFlags::SPACE_AFTER_COMMA;
    Some(msvc_demangler::demangle(symbol, flags).ok()?.trim().replace("(void)", "()"))
}

struct Bounded(String);

impl Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        let fits = self.0.len() + more.len() <= MOST_NAME_BYTES;
        if fits { self.0.write_str(more) } else { Err(fmt::Error) }
    }
}
