//! Finds the words of a text that are shaped like mangled symbols, without reading them.

use std::ops::Range;

/// MSVC writes a hash in place of any longer symbol.
pub const MOST_SYMBOL_BYTES: usize = 4096;

pub fn candidates(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut next) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        loop {
            let start = next + bytes[next..].iter().position(|it| matches!(it, b'_' | b'?'))?;
            let length = length_of_symbol(bytes[..start].last().copied(), &bytes[start..]);
            next = start + length.unwrap_or(1);
            // After a `=` it is a flag's value, which a user may want to copy.
            if length.is_some() && !text[..start].ends_with('=') {
                return Some(start..next);
            }
        }
    })
}

fn length_of_symbol(previous: Option<u8>, text: &[u8]) -> Option<usize> {
    let run = |marks: &[u8]| {
        text.iter().take_while(|it| it.is_ascii_alphanumeric() || marks.contains(it)).count()
    };
    // Mach-O puts a further `_` before each symbol.
    let extra = usize::from(text.starts_with(b"__"));
    match text[extra..] {
        [b'?', b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'?' | b'$', ..] if extra == 0 => {
            Some(run(b"_$?@<>-"))
        }
        _ if previous.is_some_and(|it| it.is_ascii_alphanumeric() || it == b'_') => None,
        [b'_', b'Z', b'A'..=b'Z' | b'a'..=b'z' | b'0'..=b'9', ..] => {
            Some(length_of_rust_path(&text[extra..]).map_or_else(|| run(b"_$"), |it| it + extra))
        }
        [b'_', b'R', b'N' | b'I' | b'M' | b'X' | b'Y', ..] => Some(run(b"_")),
        _ => None,
    }
}

/// Rust's older scheme is `_ZN`, names with their lengths, a hash and `E`. Its names hold dots,
/// which elsewhere start a suffix.
pub fn length_of_rust_path(text: &[u8]) -> Option<usize> {
    let text = &text[..text.len().min(MOST_SYMBOL_BYTES)];
    let mut rest = text.strip_prefix(b"_ZN")?;
    loop {
        let digits = rest.iter().take_while(|it| it.is_ascii_digit()).count();
        let length: usize = str::from_utf8(&rest[..digits]).ok()?.parse().ok()?;
        let name;
        (name, rest) = rest[digits..].split_at_checked(length)?;
        if !name.iter().all(|it| it.is_ascii_alphanumeric() || b"_$.".contains(it)) {
            return None;
        }
        if let ([b'h', hash @ ..], [b'E', ..]) = (name, rest) {
            let is_hash = hash.len() == 16 && hash.iter().all(u8::is_ascii_hexdigit);
            return is_hash.then_some(text.len() - rest.len() + 1);
        }
    }
}
