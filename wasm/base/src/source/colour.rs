//! The escape sequences with which terminals colour text.

use std::borrow::Cow;

use memchr::memchr;

pub const ESCAPE: u8 = 0x1b;

pub fn without_colour(mut line: &[u8]) -> Cow<'_, [u8]> {
    if memchr(ESCAPE, line).is_none() {
        return line.into();
    }
    let mut plain = vec![];
    while let Some(start) = memchr(ESCAPE, line) {
        plain.extend_from_slice(&line[..start]);
        let codes = line[start + 1..].strip_prefix(b"[").unwrap_or(&line[start + 1..]);
        let length = codes.iter().take_while(|it| it.is_ascii_digit() || **it == b';').count();
        line = &codes[length..];
        line = &line[usize::from(line.first().is_some_and(u8::is_ascii_alphabetic))..];
    }
    plain.extend_from_slice(line);
    plain.into()
}
