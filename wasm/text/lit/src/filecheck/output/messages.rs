//! The errors and remarks on standard error.

use std::ops::Range;

use super::{Findings, Level, Printer, capture_note, substitution_notes};
use crate::filecheck::directive::Directive;
use crate::filecheck::event::{Event, Outcome};
use crate::filecheck::matcher::after_line_end;
use crate::filecheck::options::Dump;
use crate::filecheck::report::DirectiveKind;

impl Findings<'_> {
    /// With a dump to show them in, remarks are left to that.
    fn prints_remarks(&self) -> bool {
        self.options.verbose() && self.options.dump() == Dump::Never
    }

    pub fn print_messages(&self, out: &mut Printer) {
        for event in self.events.iter().filter(|event| self.is_verbose_enough(event)) {
            if out.is_full() {
                break;
            }
            if !event.is_failure() && !self.prints_remarks() {
                continue;
            }
            let Some(directive) = event.directive.map(|index| &self.directives[index]) else {
                self.print_end_of_input(event, out);
                continue;
            };
            match &event.outcome {
                Outcome::WrongLine(line_ends) => {
                    self.print_wrong_line(event, directive, *line_ends, out)
                }
                _ => self.print_finding(event, directive, event.is_failure(), out),
            }
        }
        if out.is_full() {
            out.write("further messages are left out\n");
        }
    }

    fn note(&self, range: Range<usize>, text: &str, out: &mut Printer) {
        out.message(self.input, range, Level::Note, text);
    }

    fn note_at(&self, offset: usize, text: &str, out: &mut Printer) {
        self.note(offset..offset, text, out);
    }

    fn print_finding(
        &self,
        event: &Event,
        directive: &Directive,
        is_error: bool,
        out: &mut Printer,
    ) {
        if let Outcome::Invalid(faults) = &event.outcome {
            faults
                .iter()
                .for_each(|fault| point_at(directive, fault.at, Level::Error, &fault.message, out));
        } else {
            let level = if is_error { Level::Error } else { Level::Remark };
            point_at(directive, directive.text, level, &event.finding(directive), out);
            if event.has_matched() {
                self.note(event.range.clone(), "found here", out);
            } else {
                self.note_at(event.range.start, "scanning from here", out);
            }
        }
        substitution_notes(&event.uses)
            .for_each(|note| self.note_at(event.range.start, &note, out));
        for (name, range) in &event.captures {
            self.note(range.clone(), &capture_note(name), out);
        }
        if let Some(offset) = event.nearest_miss {
            self.note_at(offset, "possible intended match here", out);
        }
        if let Outcome::Overlaps(other) = &event.outcome {
            self.note(other.clone(), "match discarded, overlaps earlier DAG match here", out);
        }
    }

    fn print_wrong_line(
        &self,
        event: &Event,
        directive: &Directive,
        line_ends: usize,
        out: &mut Printer,
    ) {
        if self.prints_remarks() {
            self.print_finding(event, directive, false, out);
        }
        let complaint = event.complaint(directive).unwrap_or_default();
        point_at(directive, directive.text, Level::Error, &complaint, out);
        let skipped = event.searched.start..event.range.start;
        self.note_at(skipped.end, "'next' match was here", out);
        self.note_at(skipped.start, "previous match ended here", out);
        if line_ends > 1
            && directive.suffix.kind != DirectiveKind::Same
            && let Some(rest) = after_line_end(&self.input.text[skipped.clone()])
        {
            let note = "non-matching line after previous match is here";
            self.note_at(skipped.end - rest.len(), note, out);
        }
    }

    fn print_end_of_input(&self, event: &Event, out: &mut Printer) {
        let at = self.closing_offset();
        out.message(
            self.check_file,
            at..at,
            Level::Remark,
            "implicit EOF: expected string found in input",
        );
        self.note(event.range.clone(), "found here", out);
    }
}

fn point_at(directive: &Directive, at: &str, level: Level, text: &str, out: &mut Printer) {
    let start = directive.source.range_of(at).start;
    out.message(directive.source, start..start, level, text);
}
