//! Sums up the events of each directive for the [`CheckReport`](crate::CheckReport).

use std::ops::Range;

use passlens_base::source::Location;

use super::Findings;
use crate::filecheck::directive::Directive;
use crate::filecheck::event::{Event, Outcome};
use crate::filecheck::report::{DirectiveKind, DirectiveReport, DirectiveStatus, Variable};
use crate::filecheck::source::Source;

/// Where a slice of a source is in the user's text.
pub fn location(source: &Source, slice: &str) -> Location {
    let range = source.original_range(&source.range_of(slice));
    let length = range.end.column.saturating_sub(range.start.column);
    Location { line: range.start.line, column: range.start.column, length }
}

impl Findings<'_> {
    pub fn summary(&self) -> Vec<DirectiveReport> {
        let mut reports: Vec<_> = self.directives.iter().map(unreached).collect();
        for event in
            self.events.iter().filter(|event| !matches!(event.outcome, Outcome::Overlaps(_)))
        {
            let Some(index) = event.directive else { continue };
            self.record(event, &self.directives[index], &mut reports[index]);
        }
        reports
    }

    /// An implicit NOT is tried many times, and its first failure stands.
    fn record(&self, event: &Event, directive: &Directive, report: &mut DirectiveReport) {
        // A LABEL is matched twice: to find its block, and as that block's last directive.
        if report.kind == DirectiveKind::Label {
            report.matches.clear();
        }
        if event.has_matched() {
            report.matches.push(self.input.original_range(&event.range));
        }
        if report.status.is_failure() {
            return;
        }
        report.status = match event.outcome {
            Outcome::NotFound => DirectiveStatus::NotFound,
            Outcome::WrongLine(_) => DirectiveStatus::WrongLine,
            Outcome::Excluded => DirectiveStatus::Excluded,
            Outcome::Invalid(_) => DirectiveStatus::Invalid,
            Outcome::Found | Outcome::Absent | Outcome::Overlaps(_) => DirectiveStatus::Passed,
        };
        report.message = event.complaint(directive);
        if event.is_failure() || report.kind == DirectiveKind::Not && directive.line.is_some() {
            report.searched = Some(self.input.original_range(&event.searched));
        }
        let nearest = event.nearest_miss.map(|at| self.rest_of_line(at));
        report.nearest_miss = nearest.map(|range| self.input.original_range(&range));
        let variable = |name: &str, value: Option<&[u8]>| Variable {
            name: name.to_owned(),
            value: value.map(|value| String::from_utf8_lossy(value).into_owned()),
        };
        report.uses =
            event.uses.iter().map(|used| variable(used.text, used.value.as_deref())).collect();
        let captured = |(name, range): &(&str, Range<usize>)| {
            variable(name, Some(&self.input.text[range.clone()]))
        };
        report.captures = event.captures.iter().map(captured).collect();
    }

    fn rest_of_line(&self, start: usize) -> Range<usize> {
        let rest = &self.input.text[start..];
        start..start + memchr::memchr(b'\n', rest).unwrap_or(rest.len())
    }
}

fn unreached(directive: &Directive) -> DirectiveReport {
    let Directive { source, text, .. } = directive;
    DirectiveReport {
        location: directive.line.map(|_| location(source, text)),
        name: directive.name(),
        kind: directive.suffix.kind,
        pattern: source.original_text(source.range_of(text)),
        status: DirectiveStatus::Skipped,
        matches: vec![],
        searched: None,
        nearest_miss: None,
        uses: vec![],
        captures: vec![],
        message: None,
    }
}
