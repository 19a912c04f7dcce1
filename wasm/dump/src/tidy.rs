//! Undoes what terminals, editors and Windows do to a log.

use std::borrow::Cow;

use memchr::{memchr, memrchr};

use crate::body::{first_line, lines};

const ESCAPE: u8 = 0x1b;

/// A section whose banner is clean is taken to be clean, so that most logs are never copied.
pub fn tidy(section: &[u8], is_last: bool) -> Cow<'_, [u8]> {
    let banner = first_line(section);
    let mut text = Cow::Borrowed(section);
    if banner.last().is_some_and(u8::is_ascii_whitespace) || banner.contains(&ESCAPE) {
        let mut clean = Vec::with_capacity(section.len());
        lines(section).for_each(|line| push_line(&mut clean, line));
        text = clean.into();
    }
    if is_last && lacks_only_its_newline(&text) {
        text.to_mut().push(b'\n');
    }
    text
}

fn push_line(clean: &mut Vec<u8>, line: &[u8]) {
    let plain = without_colour(line);
    // A patch marks a blank line that both sides have with one space.
    let is_blank_of_patch = matches!(&*plain, b" \n" | b" \r\n");
    clean.extend_from_slice(if is_blank_of_patch { b" " } else { plain.trim_ascii_end() });
    clean.extend(line.last().filter(|&&byte| byte == b'\n'));
}

/// Pasting drops the last newline. That is no cut where a function or a module could end.
fn lacks_only_its_newline(text: &[u8]) -> bool {
    let last = &text[memrchr(b'\n', text).map_or(0, |newline| newline + 1)..];
    matches!(last, [b'}' | b'!', ..])
        || last.starts_with(b"attributes #")
        || last.starts_with(b"# End machine code")
}

pub fn without_colour(mut line: &[u8]) -> Cow<'_, [u8]> {
    if memchr(ESCAPE, line).is_none() {
        return line.into();
    }
    let mut plain = vec![];
    while let Some(start) = memchr(ESCAPE, line) {
        plain.extend_from_slice(&line[..start]);
        let length = line[start..].iter().position(u8::is_ascii_alphabetic);
        line = length.map_or(&[], |length| &line[start + length + 1..]);
    }
    plain.extend_from_slice(line);
    plain.into()
}
