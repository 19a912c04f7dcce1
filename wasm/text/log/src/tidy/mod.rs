//! Undoes what terminals, editors, build tools and Windows do to a log.
//!
//! Each section shows its own prefix, which is whatever stands before its banner. Most logs are
//! clean, and are never copied.

mod powershell;

use std::borrow::Cow;

use memchr::{memchr2, memmem, memrchr};
use passlens_base::source::{ESCAPE, Prefix, without_colour};

use crate::banner::start_of_opening;
use crate::body::{first_line, lines};
use crate::sections::Section;
use powershell::PowerShell;

const NO_BREAK_SPACE: &str = "\u{a0}";
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// So many lines below a banner are asked whether they have its prefix.
const SAMPLED_LINES: usize = 8;

/// A line without its end, and its index in the section as given.
type Line<'a> = (u32, Cow<'a, [u8]>);

#[derive(Default)]
pub struct Tidier {
    /// That of the latest banner, which is empty in a clean log.
    prefix: Option<Prefix>,
    powershell: Option<PowerShell>,
}

pub struct Tidied<'a> {
    pub text: Cow<'a, [u8]>,
    pub opening: Opening,
    first_line: u32,
    /// For each line, its index in the section as given. Empty if the lines are the same.
    origins: Vec<u32>,
}

/// Where a section's banner stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    Whole,
    /// In the middle of another dump's line.
    Torn,
    /// In a comment or a sentence.
    Quoted,
}

impl Tidied<'_> {
    /// The number that the line at this offset has in the log.
    pub fn line_at(&self, offset: usize) -> u32 {
        let index = lines(&self.text[..offset]).count();
        self.first_line.saturating_add(self.origins.get(index).copied().unwrap_or(index as u32))
    }
}

impl Tidier {
    /// Line ends are judged by the banner's.
    pub fn tidy<'a>(&mut self, section: &Section<'a>) -> Tidied<'a> {
        let text = section.text.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(section.text);
        let mut tidied = Tidied {
            text: text.into(),
            opening: Opening::Whole,
            first_line: section.line,
            origins: vec![],
        };
        let banner = first_line(text);
        let is_clean = self.powershell.is_none()
            && start_of_opening(banner) == Some(0)
            && !banner.last().is_some_and(u8::is_ascii_whitespace)
            && memchr2(ESCAPE, NO_BREAK_SPACE.as_bytes()[0], text).is_none();
        if is_clean {
            self.prefix = Some(Prefix::default());
        } else {
            self.rewrite(text, &mut tidied);
        }
        if section.is_last && lacks_only_its_newline(&tidied.text) {
            tidied.text.to_mut().push(b'\n');
        }
        tidied
    }

    fn rewrite(&mut self, text: &[u8], tidied: &mut Tidied) {
        let mut all: Vec<Line> = (0..).zip(lines(text).map(plain)).collect();
        let is_error_record = powershell::remove_error_record(&mut all);
        if is_error_record {
            self.powershell.get_or_insert_default();
        }
        if let Some(powershell) = &mut self.powershell {
            all = powershell.unwrap(all);
        }
        let mut kept: Vec<_> = all.iter().map(|(_, line)| Some(&**line)).collect();
        if let Some(banner) = kept.first().copied().flatten()
            && let Some(start) = start_of_opening(banner)
        {
            let below = all[1..].iter().map(|(_, line)| &**line);
            match Prefix::of(&banner[..start]) {
                Some(prefix) if self.is_common(&prefix, &banner[..start], below) => {
                    kept = prefix.remove(all.iter().map(|(_, line)| &**line));
                    self.prefix = Some(prefix);
                }
                _ if self.prefix.is_some() && !is_error_record => tidied.opening = Opening::Torn,
                Some(_) if !is_comment(banner) => kept[0] = Some(&banner[start..]),
                _ => tidied.opening = Opening::Quoted,
            }
        }
        let mut clean = Vec::with_capacity(text.len());
        for ((origin, _), line) in all.iter().zip(kept) {
            let Some(line) = line else { continue };
            // A patch marks a blank line that both sides have with one space.
            clean.extend_from_slice(if line == b" " { line } else { line.trim_ascii_end() });
            clean.push(b'\n');
            tidied.origins.push(*origin);
        }
        let has_last_line = tidied.origins.last() == all.last().map(|(origin, _)| origin);
        if has_last_line && !text.ends_with(b"\n") {
            clean.pop();
        }
        tidied.text = clean.into();
    }

    /// Whether a prefix is on the log's other lines too, and not on its banner alone.
    fn is_common<'a>(
        &self,
        prefix: &Prefix,
        text: &[u8],
        below: impl Iterator<Item = &'a [u8]>,
    ) -> bool {
        let filled = below.filter(|line| !line.trim_ascii().is_empty());
        let sample: Vec<_> = filled.take(SAMPLED_LINES).map(|line| prefix.is_on(line)).collect();
        let is_on_most = 2 * sample.iter().filter(|&&is_on| is_on).count() >= sample.len();
        self.prefix.as_ref() == Some(prefix) || is_on_most && !is_comment(text)
    }
}

/// Such as `; CHECK: `. The prefixes of lit and Docker, `# | ` and `#8 `, have no word there.
fn is_comment(prefix: &[u8]) -> bool {
    match prefix.trim_ascii_start() {
        [b';', ..] | [b'/', b'/', ..] => true,
        [b'#', rest @ ..] => rest.trim_ascii_start().first().is_some_and(u8::is_ascii_alphabetic),
        _ => false,
    }
}

/// A line without its end, colours and no-break spaces.
fn plain(mut line: &[u8]) -> Cow<'_, [u8]> {
    while let [rest @ .., b'\r' | b'\n'] = line {
        line = rest;
    }
    let plain = without_colour(line);
    if plain.is_ascii() {
        return plain;
    }
    String::from_utf8_lossy(&plain).replace(NO_BREAK_SPACE, " ").into_bytes().into()
}

/// Pasting drops the last newline. That is no cut where a function or a module could end, or once
/// a Markdown fence has closed the log.
fn lacks_only_its_newline(text: &[u8]) -> bool {
    let last = &text[memrchr(b'\n', text).map_or(0, |newline| newline + 1)..];
    matches!(last, [b'}' | b'!', ..])
        || last.starts_with(b"attributes #")
        || last.starts_with(b"# End machine code")
        || memmem::find(text, b"\n```").is_some()
}
