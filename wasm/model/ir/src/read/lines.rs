//! Turns byte offsets into lines and columns.

use std::ops::Range;

use passlens_base::source::Location;

#[derive(Default)]
pub struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
    /// The last offset asked for and its column, so that a walk along one huge line is linear.
    last: (usize, u32),
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let starts =
            [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        Self { text, starts, last: (0, 1) }
    }

    /// The part of `span` that is on its first line.
    pub fn locate(&mut self, span: Range<usize>) -> Location {
        let line = self.starts.partition_point(|&start| start <= span.start);
        let line_start = self.starts[line - 1];
        let line_end = self.starts.get(line).map_or(self.text.len(), |next| next - 1);
        let width = |range: Range<usize>| self.text[range].chars().count() as u32;
        let (from, column) = if (line_start..=span.start).contains(&self.last.0) {
            self.last
        } else {
            (line_start, 1)
        };
        self.last = (span.start, column + width(from..span.start));
        let length = width(span.start..span.end.min(line_end));
        Location { line: line as u32, column: self.last.1, length }
    }
}
