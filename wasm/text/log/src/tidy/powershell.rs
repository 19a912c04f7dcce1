//! Windows PowerShell takes a program's standard error for errors of its own. It describes the
//! first line in a record of several more, and wraps every line to the width of the console.

use super::Line;
use crate::body::is_label;

const NARROWEST_CONSOLE: usize = 79;
const RECORD_END: &[u8] = b"+ FullyQualifiedErrorId : NativeCommandError";
/// The record quotes the command, which may be wrapped too.
const LONGEST_RECORD: usize = 16;

/// How the lines of a dump start that are neither indented nor labels.
const LINE_STARTS: [&str; 13] = [
    "}",
    "define ",
    "declare ",
    "attributes #",
    "target ",
    "source_filename",
    "; Function Attrs",
    "; predecessors",
    "# ",
    "bb.",
    "Function Live Ins",
    "Frame Objects",
    "Constant Pool",
];

/// Returns whether there was one.
pub fn remove_error_record(lines: &mut Vec<Line>) -> bool {
    let is_end = |(_, line): &Line| line.trim_ascii_start().starts_with(RECORD_END);
    let Some(end) = lines.iter().position(is_end) else { return false };
    // Above the quoted command stands its place, in the user's language: `At line:1 char:1`.
    let command =
        (end.saturating_sub(LONGEST_RECORD)..end).find(|&it| lines[it].1.starts_with(b"+ "));
    let start = command.map_or(end, |command| command.saturating_sub(1));
    let has_blank = lines.get(end + 1).is_some_and(|(_, line)| **line == *b" ");
    lines.drain(start..=end + usize::from(has_blank));
    true
}

#[derive(Default)]
pub struct PowerShell {
    /// The longest line so far. The console was at least as wide.
    width: usize,
}

impl PowerShell {
    /// It breaks a line after a space, which it keeps, or inside a word that no line could hold.
    pub fn unwrap<'a>(&mut self, lines: Vec<Line<'a>>) -> Vec<Line<'a>> {
        let lengths = lines.iter().map(|(_, line)| line.len());
        self.width = lengths.fold(self.width.max(NARROWEST_CONSOLE), usize::max);
        let mut joined: Vec<Line> = Vec::with_capacity(lines.len());
        let mut length_above = 0;
        for (origin, line) in lines {
            let length_above = std::mem::replace(&mut length_above, line.len());
            let first_word = line.iter().take_while(|&&byte| byte != b' ').count();
            let did_not_fit = length_above + first_word + 2 > self.width;
            match joined.last_mut() {
                Some((_, above)) if did_not_fit && continues(above, &line) => {
                    let last_word = above.iter().rev().take_while(|&&byte| byte != b' ').count();
                    // Pasting may have trimmed the space.
                    if last_word > 0 && first_word > 0 && last_word + first_word < self.width {
                        above.to_mut().push(b' ');
                    }
                    above.to_mut().extend_from_slice(&line);
                }
                _ => joined.push((origin, line)),
            }
        }
        joined
    }
}

fn continues(above: &[u8], line: &[u8]) -> bool {
    let is_indented = matches!(line, [] | [b' '] | [b' ', b' ', ..] | [b'\t', ..]);
    !is_indented && !above.is_empty() && (above.ends_with(b" ") || !starts_a_line(line))
}

fn starts_a_line(line: &[u8]) -> bool {
    let mut words = line.split(|&byte| byte == b' ' || byte == b'\t');
    let first = words.next().unwrap_or_default();
    let is_definition =
        matches!(first, [b'@' | b'%' | b'!' | b'$', ..]) && words.next() == Some(b"=");
    let is_slot_index = matches!(first, [b'0'..=b'9', .., b'B']);
    is_definition
        || is_slot_index
        || is_label(line)
        || LINE_STARTS.iter().any(|start| line.starts_with(start.as_bytes()))
}
