//! Undoes what terminals, editors and Windows do to a log.

use std::borrow::Cow;

use memchr::{memchr2, memrchr};
use passlens_source::{ESCAPE, without_colour};

use crate::body::{first_line, lines};

const NO_BREAK_SPACE: &str = "\u{a0}";

/// Line ends are judged by the banner's. Most logs are clean, and are never copied.
pub fn tidy(section: &[u8], is_last: bool) -> Cow<'_, [u8]> {
    let has_marks = memchr2(ESCAPE, NO_BREAK_SPACE.as_bytes()[0], section).is_some();
    let mut text = Cow::Borrowed(section);
    if has_marks || first_line(section).last().is_some_and(u8::is_ascii_whitespace) {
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
    let mut plain = without_colour(line);
    if !plain.is_ascii() {
        plain = String::from_utf8_lossy(&plain).replace(NO_BREAK_SPACE, " ").into_bytes().into();
    }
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
