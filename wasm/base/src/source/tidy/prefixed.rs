//! Code that was copied from a build's log, a mail or a patch, with a prefix on each line.

use crate::source::prefix::LONGEST_PREFIX;
use crate::source::{Format, Prefix, is_run_line};

/// The code has to start within so many lines.
const MOST_LINES_SEARCHED: usize = 10_000;
/// Comments quote code too, but further to the right. Only the leftmost few places are tried.
const MOST_CANDIDATES: usize = 8;
/// Fewer lines than this may start alike by chance.
const FEWEST_LINES: usize = 3;

/// Empties the lines that lack the prefix. Returns those of them that stood within the code.
pub(super) fn remove(lines: &mut [&str]) -> Vec<usize> {
    let lines_with =
        |prefix: &Prefix| lines.iter().filter(|line| prefix.is_on(line.as_bytes())).count();
    let Some(prefix) = candidates(lines).into_iter().rev().max_by_key(lines_with) else {
        return vec![];
    };
    let has_it = |line: &&str| prefix.is_on(line.as_bytes());
    let is_unprefixed_code =
        |line: &&str| (Format::is_surely_code(line) || is_run_line(line)) && !has_it(line);
    let filled = lines.iter().filter(|line| !line.trim().is_empty()).count();
    if lines_with(&prefix) < FEWEST_LINES.min(filled) || lines.iter().any(is_unprefixed_code) {
        return vec![];
    }
    let kept = prefix.remove(lines.iter().map(|line| line.as_bytes()));
    for (line, rest) in lines.iter_mut().zip(&kept) {
        *line = rest.and_then(|rest| str::from_utf8(rest).ok()).unwrap_or("");
    }
    remove_surroundings(lines);
    let first = lines.iter().position(|line| Format::shown_by(line).is_some()).unwrap_or(0);
    let last = lines.iter().rposition(|line| !line.is_empty()).unwrap_or(0);
    (first..last).filter(|&index| kept[index].is_none()).collect()
}

/// A build's own lines have the prefix too. Whatever might be mistyped code stays.
fn remove_surroundings(lines: &mut [&str]) {
    let format = Format::of_lines(lines.iter().copied());
    let comment = match format {
        Format::Ir => ";",
        Format::Mir => "# ",
        Format::C | Format::Other => return,
    };
    let start = lines.iter().position(|line| Format::shown_by(line).is_some()).unwrap_or(0);
    let may_be_code = |line: &&str| {
        line.contains('@') || line.starts_with([' ', '\t', '}']) || Format::shown_by(line).is_some()
    };
    let end = lines.iter().rposition(|line| may_be_code(line) || line.starts_with("..."));
    let end = end.map_or(lines.len(), |last| last + 1).max(start + 1);
    let (above, below) = lines.split_at_mut(end.min(lines.len()));
    let above = above[..start].iter_mut().filter(|line| !line.ends_with('{'));
    for line in above.chain(below).filter(|line| !line.starts_with(comment) && !is_run_line(line)) {
        *line = "";
    }
}

/// What stands before code in the lines above any that is plain code. The shortest come first.
fn candidates(lines: &[&str]) -> Vec<Prefix> {
    let above_code = lines.iter().take_while(|line| !Format::is_surely_code(line));
    let mut texts: Vec<&str> =
        above_code.take(MOST_LINES_SEARCHED).filter_map(|line| before_code(line)).collect();
    texts.sort_by_key(|text| text.len());
    let mut found = vec![];
    for prefix in texts.into_iter().filter_map(|text| Prefix::of(text.as_bytes())) {
        if found.len() < MOST_CANDIDATES && !found.contains(&prefix) {
            found.push(prefix);
        }
    }
    found
}

fn before_code(line: &str) -> Option<&str> {
    let line = &line[..line.floor_char_boundary(2 * LONGEST_PREFIX)];
    let starts_code = |&start: &usize| {
        let (before, code) = line.split_at(start);
        !before.ends_with(char::is_alphanumeric)
            && !code.starts_with(|c: char| c.is_whitespace() || c.is_ascii_digit())
            && (Format::is_surely_code(code) || is_document_start(code))
    };
    let (before, code) = line.split_at(line.char_indices().map(|it| it.0).find(starts_code)?);
    let is_margin = before.trim_matches(['#', ' ', '\t']).is_empty();
    let is_source =
        is_run_line(before) || [";", "//", "/*", "{"].iter().any(|it| before.contains(it));
    // Such as `extern "C" ` or `std::vector<int> `.
    let may_be_a_type = Format::shown_by(code) == Some(Format::C)
        && !code.starts_with('#')
        && before.contains(char::is_lowercase);
    (!is_margin && !is_source && !may_be_a_type).then_some(before)
}

fn is_document_start(code: &str) -> bool {
    matches!(code.trim_end(), "---" | "--- |") || code.starts_with("name: ")
}
