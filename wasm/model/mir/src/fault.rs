//! Errors at byte offsets, and their places in lines and columns.

use std::ops::Range;

use passlens_base::source::{Diagnostic, Location};

pub(crate) type Span = Range<usize>;
pub(crate) type Parsed<T> = Result<T, Fault>;

#[derive(Debug)]
pub(crate) struct Fault {
    pub span: Span,
    pub message: String,
}

impl Fault {
    #[cold]
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

#[derive(Clone)]
pub(crate) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        let later = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1);
        Self { text, starts: [0].into_iter().chain(later).collect() }
    }

    /// From 1.
    pub fn number(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }

    /// The line around an offset, with its line end.
    pub fn around(&self, offset: usize) -> Span {
        let number = self.number(offset) as usize;
        self.starts[number - 1]..self.starts.get(number).copied().unwrap_or(self.text.len())
    }

    pub fn locate(&self, span: &Span) -> Location {
        let line = self.around(span.start);
        let text = self.text[line.clone()].trim_end_matches(['\n', '\r']);
        let end = span.end.max(span.start) - line.start;
        Location::in_line(self.number(span.start), text, span.start - line.start, end)
    }

    pub fn error(&self, fault: Fault) -> Diagnostic {
        Diagnostic::error(fault.message).at(self.locate(&fault.span))
    }
}
