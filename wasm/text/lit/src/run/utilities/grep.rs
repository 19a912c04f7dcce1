//! `grep`.

use std::ops::Range;

use super::{Arguments, Done, Job, Stop, from_lines, lines, with_code};
use crate::regex::{Fuel, Regex, Syntax};

pub fn grep(job: Job) -> Done {
    let mut arguments = job.arguments("EFGachinoqsvwx", "e")?;
    let patterns = arguments.take_scripts()?;
    if arguments.operands.len() > 1 && !arguments.has('h') {
        return Err(Stop::Lacks("a form with several files".into()));
    }
    let regexes = patterns.into_iter().map(|pattern| compile(pattern, job.program, &arguments));
    let regexes = regexes.collect::<Done<Vec<_>>>()?;
    let input = job.input(&arguments.operands)?;
    let mut fuel = Fuel::for_text(input.len());
    let (mut selected, mut shown) = (0, Vec::new());
    for (line, number) in lines(&input).zip(1..) {
        let mut found = Vec::new();
        for regex in &regexes {
            found.extend(matches(regex, line, &arguments, &mut fuel)?);
        }
        if found.is_empty() != arguments.has('v') {
            continue;
        }
        selected += 1;
        let label = if arguments.has('n') { format!("{number}:") } else { String::new() };
        let pieces = match arguments.has('o') {
            true => found
                .into_iter()
                .map(|range| &line[range])
                .filter(|text| !text.is_empty())
                .collect(),
            false => vec![line],
        };
        shown.extend(pieces.into_iter().map(|piece| [label.as_bytes(), piece].concat()));
    }
    if arguments.has('c') {
        shown = vec![selected.to_string().into()];
    }
    shown.retain(|_| !arguments.has('q'));
    Ok(with_code((selected == 0).into(), from_lines(shown)))
}

fn compile(pattern: &str, program: &str, arguments: &Arguments) -> Done<Regex> {
    if program == "fgrep" || arguments.has('F') {
        return Ok(Regex::literal(pattern.as_bytes(), arguments.has('i')));
    }
    let syntax =
        if program == "egrep" || arguments.has('E') { Syntax::Extended } else { Syntax::Basic };
    Regex::gnu(pattern, syntax, arguments.has('i'))
        .map_err(|reason| Stop::Lacks(format!("a reading of `{pattern}`: {reason}")))
}

fn matches(
    regex: &Regex,
    line: &[u8],
    arguments: &Arguments,
    fuel: &mut Fuel,
) -> Done<Vec<Range<usize>>> {
    let in_word = |byte: Option<&u8>| byte.is_some_and(|b| b.is_ascii_alphanumeric() || *b == b'_');
    let (mut all, mut from) = (Vec::new(), 0);
    while let Some(found) = regex.find(line, from, fuel)? {
        let Range { start, end } = found.range();
        let is_word = !in_word(line[..start].last()) && !in_word(line.get(end));
        let counts =
            (is_word || !arguments.has('w')) && (end - start == line.len() || !arguments.has('x'));
        all.extend(counts.then_some(start..end));
        from = if counts { end.max(start + 1) } else { start + 1 };
    }
    Ok(all)
}
