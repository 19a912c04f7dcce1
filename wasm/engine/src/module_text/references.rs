//! The names that printed IR refers to.

use std::iter;
use std::ops::Range;

use passlens_syntax::lexer::{Reach, digits_end, line_end, name_end, string_end};

/// Where each `%x`, `@x`, `$x`, `#1` and `!1` stands, outside strings and comments.
pub fn references(text: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    let past_string = |start| string_end(text, start, Reach::Line).unwrap_or(start + 1);
    iter::from_fn(move || {
        loop {
            let start = at;
            at = match (*bytes.get(start)?, bytes.get(start + 1)) {
                (b'%' | b'@' | b'$', Some(b'"')) => past_string(start + 1),
                (b'%' | b'@' | b'$', _) => name_end(text, start + 1),
                (b'#' | b'!', Some(b'0'..=b'9')) => digits_end(text, start + 1),
                (other, _) => {
                    at = match other {
                        b'"' => past_string(start),
                        b';' => line_end(text, start),
                        _ => start + 1,
                    };
                    continue;
                }
            };
            return Some(start..at);
        }
    })
}

pub fn is_numbered(reference: &str) -> bool {
    reference.starts_with(['#', '!'])
}

/// A debug record, or a call of one of the intrinsics that came before those.
pub fn is_debug_line(line: &str) -> bool {
    line.trim_start().starts_with("#dbg_") || line.contains("call void @llvm.dbg.")
}
