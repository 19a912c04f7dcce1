//! Undoes what editors, web pages, build tools and chat programs do to a test.
//!
//! Lines are emptied or lose a prefix, but are never removed, so line numbers hold in the original.

mod fences;
mod line_numbers;
mod prefixed;
mod separators;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use crate::source::{Diagnostic, ESCAPE, Format, Location, without_colour};

/// More lines than this above the code are no title, and get the reader's message.
const MAX_TITLE_LINES: usize = 8;

pub struct Tidy {
    pub text: String,
    pub format: Format,
    /// About text that was left out. These are already placed in the original.
    pub diagnostics: Vec<Diagnostic>,
    /// For each line, how many characters it lost at its start.
    margins: Vec<u32>,
}

impl Tidy {
    /// Moves a diagnostic about the tidy text to its place in the original.
    pub fn relocate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        if let Some(location) = &mut diagnostic.location {
            let line = location.line.saturating_sub(1) as usize;
            location.column += self.margins.get(line).unwrap_or(&0);
        }
        diagnostic
    }

    /// The diagnostics of the clean-up, then those about the tidy text, all placed in the original.
    pub fn with_own(&self, others: impl IntoIterator<Item = Diagnostic>) -> Vec<Diagnostic> {
        let others = others.into_iter().map(|diagnostic| self.relocate(diagnostic));
        self.diagnostics.iter().cloned().chain(others).collect()
    }
}

/// Text that is neither MIR nor IR keeps all but its byte-order mark, line ends and fence.
pub fn tidy(original: &str) -> Tidy {
    let plain = plain_characters(original);
    let whole: Vec<&str> = plain.split('\n').collect();
    let mut lines = whole.clone();
    let mut other_block = fences::keep_code(&mut lines);

    let mut code = lines.clone();
    let interruptions = uncover(&mut code);
    // A quoted report has its fences behind the prefix.
    other_block = other_block.or(fences::keep_code(&mut code));
    let format = Format::of_lines(code.iter().copied());
    let place = |index: usize| Location::whole_line(index as u32 + 1, whole[index]);
    let mut diagnostics = Vec::new();
    if format != Format::Other {
        lines = code;
        diagnostics.extend(other_block.map(|index| {
            Diagnostic::note("only one block of code is read, so this one was left out")
                .at(place(index))
        }));
        diagnostics.extend(interruptions.first().map(|&index| {
            let message = "this line lacks the prefix of those around it, so it was left out, \
                           and so were any others like it";
            Diagnostic::note(message).at(place(index))
        }));
    }
    if matches!(format, Format::Mir | Format::Ir) {
        remove_title(&mut lines, format);
        remove_indentation(&mut lines);
    }
    if let Some((index, message)) = separators::missing(&lines, format) {
        diagnostics.push(Diagnostic::warning(message).at(place(index)));
    }
    if format == Format::Mir
        && let Some(start) = stray_tail(&lines)
    {
        let message = "the text from here on follows the end of the last function and is not MIR, \
                       so it was left out; a web page may have added a second copy of the test";
        diagnostics.push(Diagnostic::warning(message).at(place(start)));
        lines[start..].fill("");
    }

    let margin =
        |(whole, kept): (&&str, &&str)| whole[..whole.len() - kept.len()].chars().count() as u32;
    let margins = whole.iter().zip(&lines).map(margin).collect();
    Tidy { text: lines.join("\n"), format, diagnostics, margins }
}

fn plain_characters(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text.strip_prefix('\u{feff}').unwrap_or(text));
    if text.contains('\r') {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    if text.contains(char::from(ESCAPE)) {
        text = String::from_utf8_lossy(&without_colour(text.as_bytes())).into_owned().into();
    }
    // Where only comments have them, LLVM reads the file as it is.
    let is_spoiled = |line: &str| line.contains('\u{a0}') && !line.starts_with(['#', ';']);
    if text.contains('\u{a0}') && text.lines().any(is_spoiled) {
        text = text.split_inclusive('\n').map(plain_spaces).collect();
    }
    text
}

/// Web pages indent with no-break spaces. Those inside a string are the user's own.
fn plain_spaces(line: &str) -> String {
    let outside = |(index, part): (usize, &str)| {
        if index % 2 == 0 { part.replace('\u{a0}', " ") } else { part.to_owned() }
    };
    line.split_inclusive('"').enumerate().map(outside).collect()
}

/// Removes what stands to the left of the code. Returns the lines that interrupt it.
fn uncover(lines: &mut [&str]) -> Vec<usize> {
    line_numbers::remove(lines);
    prefixed::remove(lines)
}

fn remove_title(lines: &mut [&str], format: Format) {
    let comment = if format == Format::Mir { '#' } else { ';' };
    // Anything that might be mistyped code stays, so that the reader can point at it.
    let is_source = |line: &&str| {
        line.trim_start().starts_with(comment)
            || Format::shown_by(line) == Some(format)
            || ["{", "}", " = ", "RUN:", "/*"].iter().any(|mark| line.contains(mark))
    };
    let Some(start) = lines.iter().position(is_source) else { return };
    if lines[..start].iter().filter(|line| !line.trim().is_empty()).count() <= MAX_TITLE_LINES {
        lines[..start].fill("");
    }
}

/// The first line of code stands at the margin, so its indentation is everyone's. Old IR indents
/// only its types, and keeps that.
fn remove_indentation(lines: &mut [&str]) {
    let Some(&first) = lines.iter().find(|line| Format::shown_by(line).is_some()) else { return };
    let indentation = &first[..first.len() - first.trim_start().len()];
    let lacks_it = |line: &&str| !line.starts_with(indentation) && Format::is_surely_code(line);
    // What follows MIR's last `...` may be a second copy, indented in another way.
    let is_end = |line: &&str| line.trim_end().strip_prefix(indentation) == Some("...");
    let end = lines.iter().rposition(is_end).unwrap_or(lines.len());
    if !indentation.is_empty() && !lines[..end].iter().any(lacks_it) {
        lines.iter_mut().for_each(|line| *line = line.strip_prefix(indentation).unwrap_or(line));
    }
}

/// Where text starts that follows the last `...` and begins no further document.
fn stray_tail(lines: &[&str]) -> Option<usize> {
    let end = lines.iter().rposition(|line| line.trim_end() == "...")?;
    let tail = &lines[end + 1..];
    let is_comment = |line: &str| line.trim().is_empty() || line.starts_with('#');
    let only_comments = tail.iter().all(|line| is_comment(line.trim_start()));
    if only_comments || tail.iter().any(|line| line.starts_with("--") || line.starts_with("name:"))
    {
        return None;
    }
    Some(end + 1 + tail.iter().position(|line| !is_comment(line))?)
}
