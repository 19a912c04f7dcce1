//! Names and strings. IR strings are bytes, so the model keeps them escaped as LLVM prints them.

use std::fmt::{self, Write};

/// The name of a global or of a struct, without its sigil.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Name {
    Text(String),
    Number(u32),
}

impl Name {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Number(_) => None,
        }
    }

    /// The name with no quotes or escapes, as a symbol table or a MIR file has it.
    pub fn plain(&self) -> String {
        match self {
            Self::Text(text) => String::from_utf8_lossy(&unescape(text)).into_owned(),
            Self::Number(number) => number.to_string(),
        }
    }

    /// Writes an escaped name, in quotes if it needs them.
    pub(crate) fn quote(text: &str, out: &mut impl Write) -> fmt::Result {
        let is_bare = text.starts_with(|first: char| !first.is_ascii_digit())
            && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
        if is_bare { out.write_str(text) } else { write!(out, "\"{text}\"") }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => Self::quote(text, f),
            Self::Number(number) => write!(f, "{number}"),
        }
    }
}

/// Bytes as they stand between quotes.
pub fn escape(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for &byte in bytes {
        match byte {
            b'\\' => text.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => text.push(char::from(byte)),
            _ => text.push_str(&format!("\\{byte:02X}")),
        }
    }
    text
}

/// The bytes that the text between two quotes stands for.
pub fn unescape(text: &str) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text.as_bytes();
    loop {
        let (byte, length) = match *rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (digit(high) * 16 + digit(low), 3)
            }
            [byte, ..] => (byte, 1),
            [] => return bytes,
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
