//! A text that FileCheck reads, and places in it.

use std::ops::Range;

use memchr::memchr_iter;

use super::report::{InputRange, Position};

/// A text with its white space evened out. All offsets refer to that form.
pub struct Source {
    pub name: String,
    pub text: Vec<u8>,
    line_starts: Vec<usize>,
    original: Vec<u8>,
    /// From each of these offsets on, the original is further by so many bytes.
    shifts: Vec<(usize, usize)>,
}

/// What is wrong with a pattern, at a slice of its source.
#[derive(Clone, Debug)]
pub struct Fault<'a> {
    pub at: &'a str,
    pub message: String,
}

pub type Parsed<'a, T> = Result<T, Fault<'a>>;

pub fn fault<T>(at: &str, message: impl Into<String>) -> Parsed<'_, T> {
    Err(Fault { at, message: message.into() })
}

pub const BLANKS: [char; 2] = [' ', '\t'];

impl Source {
    /// Drops the CR of each CRLF and, unless `keep_blanks`, makes each run of blanks one space.
    pub fn new(name: &str, original: Vec<u8>, keep_blanks: bool) -> Self {
        let mut text = Vec::with_capacity(original.len());
        let mut shifts = Vec::new();
        let (mut at, mut dropped) = (0, 0);
        while at < original.len() {
            let byte = original[at];
            at += 1;
            let is_blank = !keep_blanks && (byte == b' ' || byte == b'\t');
            if is_blank {
                text.push(b' ');
                while at < original.len() && (original[at] == b' ' || original[at] == b'\t') {
                    at += 1;
                }
            } else if byte != b'\r' || original.get(at) != Some(&b'\n') {
                text.push(byte);
                continue;
            }
            if at - text.len() > dropped {
                dropped = at - text.len();
                // The place of a dropped CR is still that of the line's end.
                shifts.push((text.len() + usize::from(!is_blank), dropped));
            }
        }
        let line_starts = [0].into_iter().chain(memchr_iter(b'\n', &text).map(|at| at + 1));
        Self { name: name.into(), line_starts: line_starts.collect(), text, original, shifts }
    }

    /// The text of a source that was made from a string.
    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.text).unwrap_or_default()
    }

    /// Where a slice of [`Self::as_str`] lies.
    pub fn range_of(&self, slice: &str) -> Range<usize> {
        let start = slice.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        start.min(self.text.len())..start.saturating_add(slice.len()).min(self.text.len())
    }

    /// The line, from 1, and the number of bytes before the offset in that line.
    pub fn locate(&self, offset: usize) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        (line, offset - self.line_starts[line - 1])
    }

    /// A line with its line feed.
    pub fn line(&self, line: usize) -> &[u8] {
        let start = |index| self.line_starts.get(index).copied().unwrap_or(self.text.len());
        &self.text[start(line - 1)..start(line)]
    }

    fn original_offset(&self, offset: usize) -> usize {
        let applying = &self.shifts[..self.shifts.partition_point(|&(from, _)| from <= offset)];
        offset + applying.last().map_or(0, |&(_, shift)| shift)
    }

    pub fn original_text(&self, range: Range<usize>) -> String {
        let bytes =
            &self.original[self.original_offset(range.start)..self.original_offset(range.end)];
        String::from_utf8_lossy(bytes).into_owned()
    }

    /// Where a range is in the text as the user sees it.
    pub fn original_range(&self, range: &Range<usize>) -> InputRange {
        let position = |offset| {
            let (line, before) = self.locate(offset);
            let (start, end) =
                (self.original_offset(offset - before), self.original_offset(offset));
            let characters = String::from_utf8_lossy(&self.original[start..end]).chars().count();
            Position { line: line as u32, column: characters as u32 + 1 }
        };
        InputRange { start: position(range.start), end: position(range.end) }
    }
}
