//! The errors and warnings in what LLVM's programs write to standard error.

use passlens_base::source::{Diagnostic, Location};
use passlens_lit::Exit;

const COUNT_LIMIT: usize = 50;
const LENGTH_LIMIT: usize = 1000;

/// Those that start with `input_name`, a line and a column are located there. One in a header is
/// located at the `#include` that led to it.
pub fn in_log(log: &str, input_name: Option<&str>) -> Vec<Diagnostic> {
    let (mut messages, mut include) = (Vec::new(), None);
    let may_be_message = |line: &&str| !line.starts_with([' ', '\t', ';', '@', '!', '#']);
    for line in log.lines().filter(may_be_message) {
        include = input_name.and_then(|name| include_in(line, name)).or(include);
        if let Some(message) =
            message(line, input_name, include).filter(|it| !messages.contains(it))
        {
            messages.push(message);
        }
        if messages.len() == COUNT_LIMIT {
            break;
        }
    }
    messages
}

fn include_in(line: &str, input_name: &str) -> Option<Location> {
    let place = line.strip_prefix("In file included from ")?.strip_prefix(input_name)?;
    Some(Location { line: place.trim_matches(':').parse().ok()?, column: 1, length: 1 })
}

/// Reads `llc: error: llc: a.ll:1:2: error: text`, `error: a.mir:1:2: text` and the like.
fn message(line: &str, input_name: Option<&str>, include: Option<Location>) -> Option<Diagnostic> {
    let markers = ["error: ", "LLVM ERROR: ", "warning: "].into_iter();
    let (at, marker) = markers.filter_map(|marker| Some((line.find(marker)?, marker))).min()?;
    // The reader of MIR's outer structure does not know the file's name.
    let mut names = input_name.into_iter().flat_map(|name| [name, "YAML"]);
    let after = |name| {
        let (start, rest) = line.split_once(&format!("{name}:"))?;
        place(rest).filter(|_| start.is_empty() || start.ends_with(' '))
    };
    let (location, header, text) = match names.find_map(after) {
        Some((place, text)) => (Some(place), "", text),
        None => {
            let start = line[..at].trim_end_matches("fatal ");
            let is_placed =
                start.trim_end_matches([':', ' ']).ends_with(|c: char| c.is_ascii_digit());
            let include = include.filter(|_| is_placed);
            (include, if include.is_some() { start } else { "" }, &line[at..])
        }
    };
    let text = text.trim_start().trim_start_matches("fatal ").trim_start_matches(marker);
    let text = format!("{header}{}", &text[..text.floor_char_boundary(LENGTH_LIMIT)]);
    let message =
        if marker == "warning: " { Diagnostic::warning(text) } else { Diagnostic::error(text) };
    Some(message.at(location))
}

fn place(text: &str) -> Option<(Location, &str)> {
    let mut parts = text.splitn(3, ':');
    let (line, column): (u32, u32) = (parts.next()?.parse().ok()?, parts.next()?.parse().ok()?);
    Some((Location { line: line.max(1), column: column.max(1), length: 1 }, parts.next()?))
}

/// Says that the program failed, unless one of its own messages does.
pub fn of_failure(
    program: &str,
    exit: Exit,
    log: &[u8],
    said: &[Diagnostic],
) -> Option<Diagnostic> {
    let log = String::from_utf8_lossy(log);
    let message = match exit {
        _ if said.iter().any(Diagnostic::is_error) => return None,
        Exit::Crash => format!("`{program}` crashed"),
        Exit::Code(code) => {
            let last_words = log.lines().rev().take(3).collect::<Vec<_>>().into_iter().rev();
            let text = last_words.collect::<Vec<_>>().join(" ");
            format!(
                "`{program}` exited with code {code}: {}",
                &text[..text.floor_char_boundary(LENGTH_LIMIT)]
            )
        }
    };
    Some(Diagnostic::error(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_programs_form_is_located() {
        let log = "llc: error: llc: ./a:3:7: error: expected type\n  %x = add error: \n\
                   error: ./a:4:1: unknown key 'x'\n./a:5:10: fatal error: 'b.h' file not found\n\
                   ./b:1:1: warning: unused\nLLVM ERROR: Cannot select";
        let messages: Vec<_> = in_log(log, Some("./a")).iter().map(ToString::to_string).collect();
        let expected = [
            "3:7: error: expected type",
            "4:1: error: unknown key 'x'",
            "5:10: error: 'b.h' file not found",
            "warning: unused",
            "error: Cannot select",
        ];
        assert_eq!(messages, expected);
    }

    #[test]
    fn a_message_in_a_header_names_it_and_points_at_the_include() {
        let log = "In file included from a.c:2:\nIn file included from b.h:7:\n\
                   data.c:1:22: fatal error: 'x.h' file not found\nclang: error: it failed";
        let messages: Vec<_> = in_log(log, Some("a.c")).iter().map(ToString::to_string).collect();
        assert_eq!(messages, ["2:1: error: data.c:1:22: 'x.h' file not found", "error: it failed"]);
    }
}
