//! A line as results show it.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

const SHOWN_BYTES: usize = 500;
const BYTES_BEFORE_A_MARK: usize = 80;

#[derive(Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Part {
    pub text: String,
    pub marked: bool,
}

/// `marks` are in order of their starts. Of a long line, the part at the first mark is kept.
pub fn parts(line: &str, marks: &[Range<usize>]) -> Vec<Part> {
    let first_mark = marks.first().map_or(0, |mark| mark.start);
    let latest_start = line.len().saturating_sub(SHOWN_BYTES);
    let start = first_mark.saturating_sub(BYTES_BEFORE_A_MARK).min(latest_start);
    let (start, end) =
        (line.floor_char_boundary(start), line.floor_char_boundary(start + SHOWN_BYTES));

    let mut pieces = vec![(if start > 0 { "…" } else { "" }, false)];
    let mut done = start;
    for mark in marks {
        let (from, to) = (mark.start.clamp(done, end), mark.end.clamp(done, end));
        pieces.extend([(&line[done..from], false), (&line[from..to], true)]);
        done = to;
    }
    pieces.extend([(&line[done..end], false), (if end < line.len() { "…" } else { "" }, false)]);
    pieces.retain(|(text, _)| !text.is_empty());
    pieces.into_iter().map(|(text, marked)| Part { text: text.to_owned(), marked }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(line: &str, marks: &[Range<usize>]) -> String {
        let show = |part: Part| if part.marked { format!("[{}]", part.text) } else { part.text };
        parts(line, marks).into_iter().map(show).collect()
    }

    #[test]
    fn marks_may_overlap_or_be_empty() {
        assert_eq!(shown("abcdef", &[0..0, 1..4, 2..3, 3..5]), "a[bcd][e]f");
    }

    #[test]
    fn a_long_line_is_cut_around_its_first_mark() {
        let line = format!("{0}hit{0}hit", "é".repeat(1000));
        let expected = format!("…{}[hit]{}…", "é".repeat(40), "é".repeat(208));
        assert_eq!(shown(&line, &[2000..2003, 4003..4006]), expected);
    }
}
