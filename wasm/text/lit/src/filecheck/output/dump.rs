//! `-dump-input`: the input, with what each directive found marked below its lines.

use std::collections::BTreeMap;
use std::ops::Range;

use super::printer::Color;
use super::{Findings, Printer, capture_note, substitution_notes};
use crate::filecheck::event::{Event, Outcome};
use crate::filecheck::options::DumpFilter;

pub const DUMP_HELP: &str = include_str!("dump_help.txt");

/// An ellipsis takes this many rows, so it stands only for more than that.
const ELLIPSIS_ROWS: usize = 3;
/// More would not fit in the output.
const MOST_ROWS: usize = 1 << 20;

struct Mark {
    directive: Option<usize>,
    label: String,
    range: Range<usize>,
    lead: char,
    color: Color,
    note: String,
    is_error: bool,
}

/// The part of a mark that lies below one line.
struct Row<'m> {
    mark: &'m Mark,
    is_first: bool,
    columns: Range<usize>,
}

impl Findings<'_> {
    pub fn print_dump(&self, out: &mut Printer) {
        let (input, checks) = (&self.input.name, &self.check_file.name);
        out.write(format!("\nInput file: {input}\nCheck file: {checks}\n\n"));
        out.write("-dump-input=help explains the following input dump.\n\nInput was:\n<<<<<<\n");
        let marks = self.marks();
        let rows = self.rows_by_line(&marks);
        let labels = marks.iter().map(|mark| mark.label.len());
        let width = labels.fold(self.line_count().to_string().len(), usize::max) + 3;
        let shown = self.shown_lines(&rows);
        let mut first = 0;
        for stretch in shown.chunk_by(|a, b| a == b) {
            let lines = first..first + stretch.len();
            first = lines.end;
            let height: usize = rows[lines.clone()].iter().map(|rows| 1 + rows.len()).sum();
            if stretch[0] || height <= ELLIPSIS_ROWS {
                lines.for_each(|index| self.print_line(index + 1, &rows[index], width, out));
                continue;
            }
            for _ in 0..ELLIPSIS_ROWS {
                out.paint(Color::Grey, format!("{:>width$}", "."));
                out.write("\n");
            }
        }
        out.write(">>>>>>\n");
    }

    fn line_count(&self) -> usize {
        self.input.text.len().checked_sub(1).map_or(0, |last| self.input.locate(last).0)
    }

    fn marks(&self) -> Vec<Mark> {
        let events = self.events.iter().filter(|event| self.is_verbose_enough(event));
        let mut marks: Vec<Mark> = events.flat_map(|event| self.marks_of(event)).collect();
        let mut by_directive: BTreeMap<Option<usize>, Vec<&mut Mark>> = BTreeMap::new();
        marks
            .iter_mut()
            .for_each(|mark| by_directive.entry(mark.directive).or_default().push(mark));
        for several in by_directive.into_values().filter(|marks| marks.len() > 1) {
            several.into_iter().zip(0..).for_each(|(mark, n)| mark.label += &format!("'{n}"));
        }
        marks
    }

    fn marks_of(&self, event: &Event) -> Vec<Mark> {
        let (lead, color, note) = match event.outcome {
            Outcome::Found => ('^', Color::Green, ""),
            Outcome::Overlaps(_) => ('!', Color::Cyan, "discard: overlaps earlier match"),
            Outcome::WrongLine(_) => ('!', Color::Red, "error: match on wrong line"),
            Outcome::Excluded => ('!', Color::Red, "error: no match expected"),
            Outcome::NotFound => ('X', Color::Red, "error: no match found"),
            Outcome::Invalid(_) => ('X', Color::Red, "error: match failed for invalid pattern"),
            Outcome::Absent => ('X', Color::Green, ""),
        };
        let (directive, label, is_error) = (event.directive, self.label(event), event.is_failure());
        let mark = |range, lead, color, note| Mark {
            directive,
            label: label.clone(),
            range,
            lead,
            color,
            note,
            is_error,
        };
        let mut notes = Vec::new();
        if let Outcome::Invalid(faults) = &event.outcome {
            notes.extend(faults.iter().map(|fault| fault.message.clone()));
        }
        let mut marks = vec![mark(event.range.clone(), lead, color, note.into())];
        if self.options.verbose() || !matches!(event.outcome, Outcome::WrongLine(_)) {
            let start = event.range.start;
            notes.extend(substitution_notes(&event.uses));
            marks.extend(notes.into_iter().map(|note| mark(start..start, ' ', color, note)));
            marks.extend(event.captures.iter().map(|(name, range)| {
                let lead = if range.is_empty() { ' ' } else { lead };
                mark(range.clone(), lead, color, capture_note(name))
            }));
        }
        let guess = |at| mark(at..at, '?', Color::Magenta, "possible intended match".into());
        marks.extend(event.nearest_miss.map(guess));
        marks
    }

    fn label(&self, event: &Event) -> String {
        let Some(index) = event.directive else {
            return format!("eof:{}", self.check_file.locate(self.closing_offset()).0);
        };
        let directive = &self.directives[index];
        let kind = directive.suffix.kind.word().unwrap_or("check").to_lowercase();
        match directive.line {
            Some(line) => format!("{kind}:{line}"),
            None => format!("{kind}:imp{}", index + 1),
        }
    }

    /// A mark at the very end may add a line that the input does not have.
    fn rows_by_line<'m>(&self, marks: &'m [Mark]) -> Vec<Vec<Row<'m>>> {
        let mut rows = Vec::new();
        rows.resize_with(self.line_count(), Vec::new);
        let mut count = 0;
        for mark in marks {
            let (first, start) = self.input.locate(mark.range.start);
            let (last, end) = self.input.locate(mark.range.end);
            count += last - first;
            if count > MOST_ROWS {
                break;
            }
            for line in first..=if end == 0 { first.max(last - 1) } else { last } {
                let columns = if line == first { start } else { 0 }..if line == last {
                    end
                } else {
                    usize::MAX
                };
                rows.resize_with(rows.len().max(line), Vec::new);
                rows[line - 1].push(Row { mark, is_first: line == first, columns });
            }
        }
        rows
    }

    /// For each line, whether it passes the filter or is near one that does.
    fn shown_lines(&self, rows: &[Vec<Row>]) -> Vec<bool> {
        let passes = |rows: &[Row]| match self.options.dump_filter() {
            DumpFilter::All => true,
            DumpFilter::AnnotationFull => !rows.is_empty(),
            DumpFilter::Annotation => rows.iter().any(|row| row.is_first),
            DumpFilter::Error => rows.iter().any(|row| row.is_first && row.mark.is_error),
        };
        let context = self.options.dump_context();
        let (mut shown, mut done) = (vec![false; rows.len()], 0);
        for line in (0..rows.len()).filter(|&line| passes(&rows[line])) {
            let start = line.saturating_sub(context).max(done);
            done = (line + 1).saturating_add(context).min(rows.len());
            shown[start..done].fill(true);
        }
        shown
    }

    fn print_line(&self, line: usize, rows: &[Row], width: usize, out: &mut Printer) {
        let mut text = self.input.line(line).to_vec();
        text.iter_mut().filter(|byte| **byte == b'\n').for_each(|feed| *feed = b' ');
        out.paint(Color::Grey, format!("{line:>width$}: "));
        if out.colored && self.options.verbose() {
            print_highlighting_the_unmatched(&text, rows, out);
        } else {
            out.write(&text);
        }
        out.write("\n");
        for Row { mark, is_first, columns } in rows {
            if out.is_full() {
                return;
            }
            let (lead, note) = if *is_first { (mark.lead, &*mark.note) } else { ('~', "") };
            let tail = columns.end.min(text.len()).saturating_sub(columns.start + 1);
            let mut row = format!("{}{lead}{}", " ".repeat(columns.start), "~".repeat(tail));
            if !note.is_empty() {
                row += &format!("{} {note}", " ".repeat(text.len().saturating_sub(row.len())));
            }
            out.paint(mark.color, format!("{:width$}  {row}\n", mark.label));
        }
    }
}

fn print_highlighting_the_unmatched(mut text: &[u8], rows: &[Row], out: &mut Printer) {
    let mut matched = vec![false; text.len()];
    for Row { columns, .. } in rows.iter().filter(|row| row.mark.lead == '^') {
        matched[columns.start..columns.end.min(text.len())].fill(true);
    }
    for stretch in matched.chunk_by(|a, b| a == b) {
        let part = text.split_off(..stretch.len()).unwrap_or_default();
        if stretch[0] { out.write(part) } else { out.paint(Color::OnCyan, part) }
    }
}
