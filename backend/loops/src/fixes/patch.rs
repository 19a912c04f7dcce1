//! Edits of a text: applying them, finding places again afterwards, and writing them as a diff.

use std::rc::Rc;

use crate::read::locations::Place;
use crate::source::{Text, line_starts};

const CONTEXT: usize = 3;

/// Replaces bytes within one line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edit {
    pub file: Rc<str>,
    pub start: usize,
    pub end: usize,
    pub text: String,
}

/// One file with edits, which are sorted and do not overlap.
pub struct Patched {
    pub file: Rc<str>,
    pub text: String,
    original: Rc<Text>,
    edits: Vec<Edit>,
    /// Where each edit starts in the patched text.
    new_starts: Vec<usize>,
    line_starts: Vec<usize>,
}

/// The bytes `from..` of `text`, as far as it goes, with the edits that lie there.
fn apply(text: &str, from: usize, edits: &[Edit]) -> String {
    let (mut result, mut at) = (String::new(), from);
    for edit in edits {
        result.extend([&text[at..edit.start], &edit.text]);
        at = edit.end;
    }
    result + &text[at..]
}

impl Patched {
    pub fn new(original: Rc<Text>, edits: &[Edit]) -> Self {
        let text = apply(&original.text, 0, edits);
        let new_starts = edits.iter().scan((0, 0), |(added, removed), edit| {
            let start = edit.start + *added - *removed;
            (*added, *removed) = (*added + edit.text.len(), *removed + edit.end - edit.start);
            Some(start)
        });
        Self {
            new_starts: new_starts.collect(),
            file: edits[0].file.clone(),
            line_starts: line_starts(&text),
            text,
            original,
            edits: edits.to_vec(),
        }
    }

    /// Where a place of the patched text is in the original.
    pub fn restore(&self, place: Place) -> Place {
        let Some(start) = self.line_starts.get((place.line as usize).wrapping_sub(1)) else {
            return place;
        };
        let offset = start + place.column.saturating_sub(1) as usize;
        let last = self.new_starts.partition_point(|&start| start <= offset).checked_sub(1);
        let offset = last.map_or(offset, |last| {
            let edit = &self.edits[last];
            let past = (offset - self.new_starts[last]).checked_sub(edit.text.len());
            past.map_or(edit.start, |past| edit.end + past)
        });
        let (line, column) = self.original.position(offset);
        Place { line, column: if place.column == 0 { 0 } else { column }, ..place }
    }

    /// A unified diff. Its lines end at LF alone, as they do for `patch`.
    pub fn diff(&self, name: &str) -> String {
        let text = &self.original.text;
        let lines: Vec<&str> = text.split_inclusive('\n').collect();
        let starts: Vec<usize> = lines
            .iter()
            .scan(0, |at, line| Some(std::mem::replace(at, *at + line.len())))
            .collect();
        let line_of = |edit: &Edit| starts.partition_point(|&start| start <= edit.start) - 1;
        let mut diff = format!("--- {name}\n+++ {name}\n");
        let mut added = 0;
        for hunk in self.edits.chunk_by(|a, b| line_of(b) - line_of(a) <= 2 * CONTEXT + 1) {
            let (first, last) = (line_of(&hunk[0]), line_of(&hunk[hunk.len() - 1]));
            let around =
                |context: usize| first.saturating_sub(context)..lines.len().min(last + context + 1);
            // A line that was not UTF-8 would not match the file.
            let is_clean =
                |&context: &usize| !lines[around(context)].iter().any(|it| it.contains('\u{fffd}'));
            let range = around((1..=CONTEXT).rev().find(is_clean).unwrap_or(0));
            let mut body = vec![];
            for line in range.clone() {
                let own: Vec<Edit> =
                    hunk.iter().filter(|it| line_of(it) == line).cloned().collect();
                let new = apply(&text[..starts[line] + lines[line].len()], starts[line], &own);
                let new: Vec<&str> = new.split_inclusive('\n').collect();
                let is_kept = new.last() == Some(&lines[line]);
                body.extend((!is_kept).then(|| format!("-{}", lines[line])));
                body.extend(
                    new[..new.len() - usize::from(is_kept)].iter().map(|it| format!("+{it}")),
                );
                body.extend(is_kept.then(|| format!(" {}", lines[line])));
            }
            let new_length = body.iter().filter(|it| !it.starts_with('-')).count();
            diff += &format!(
                "@@ -{},{} +{},{new_length} @@\n",
                range.start + 1,
                range.len(),
                range.start + 1 + added
            );
            added += new_length - range.len();
            for line in body {
                diff.extend([
                    &*line,
                    if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" },
                ]);
            }
        }
        diff
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patched() -> Patched {
        let text = "f(short n, int *p) {\r\n  for (;;) g();\r\n}";
        let edit = |old: &str, length, new: &str| {
            let start = text.find(old).unwrap();
            Edit { file: "a.c".into(), start, end: start + length, text: new.into() }
        };
        let edits = [
            edit("short", 5, "int"),
            edit("p)", 0, "restrict "),
            edit("for", 0, "#pragma x\r\n  "),
        ];
        Patched::new(Text::new(text.into()).into(), &edits)
    }

    #[test]
    fn a_place_is_found_again() {
        let restore = |line, column| {
            let place = patched().restore(Place { file: "a.c".into(), line, column });
            (place.line, place.column)
        };
        assert_eq!(
            [restore(1, 7), restore(1, 24), restore(3, 3), restore(3, 12)],
            [(1, 9), (1, 17), (2, 3), (2, 12)]
        );
    }

    #[test]
    fn a_diff_keeps_line_ends_as_they_are() {
        let lines = "-f(short n, int *p) {\r\n+f(int n, int *restrict p) {\r\n\
                     +  #pragma x\r\n   for (;;) g();\r\n }\n";
        let diff =
            format!("--- a.c\n+++ a.c\n@@ -1,3 +1,4 @@\n{lines}\\ No newline at end of file\n");
        assert_eq!(patched().diff("a.c"), diff);
    }
}
