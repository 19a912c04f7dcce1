//! Picks what an engine is to follow, and assembles all that the page shows.

use passlens_base::source::{Diagnostic, Dialect, Format};
use passlens_lit::{Script, Status, TestResult, split_words};

use crate::admit::admit;
use crate::describe::opening_comment;
use crate::drive::read_only;
use crate::{
    Engine, Exploration, Follow, Notice, Pick, Request, Siblings, Subject, Traced, describe,
    rewrites,
};

pub(crate) fn explore(engine: &dyn Engine, request: &Request, siblings: Siblings) -> Exploration {
    let mut tidy = match admit(&request.source) {
        Ok(tidy) => tidy,
        Err(refusal) => return Exploration::blank(vec![refusal]),
    };
    if is_called_source_code(request, tidy.format) {
        tidy.format = Format::C;
    }
    let subject = Subject { name: &request.name, source: &request.source, tidy: &tidy, siblings };
    let follow = match request.pick {
        Pick::Auto => Follow::Best,
        Pick::RunLine { index } => Follow::Line(index),
        Pick::Command { .. } => Follow::Nothing,
    };
    let script = Script::parse(&request.name, &tidy.text);
    let is_test = (!script.runs.is_empty() || !script.diagnostics.is_empty())
        && !engine.has_command_for(&subject);
    let (test, followed) = is_test.then(|| engine.run_lines(&subject, follow)).unzip();
    let (run, traced) = followed.flatten().unzip();
    let traced = traced.unwrap_or_else(|| follow_command(engine, &subject, request, test.as_ref()));

    let Traced { command, mut trace, diagnostics, mut notices } = traced;
    if let (Pick::Auto, Some(test), Some(_)) = (&request.pick, &test, &command) {
        notices.splice(..0, passed_over(test, run));
    }
    // Whatever went wrong, the functions still show.
    if trace.functions.is_empty() && matches!(tidy.format, Format::Mir | Format::Ir) {
        trace = read_only(&tidy.text).trace;
    }
    let of_script = test.iter().flat_map(|test| test.diagnostics.iter().cloned());
    let diagnostics = tidy.with_own(diagnostics.into_iter().chain(of_script));
    let (format, description) = (tidy.format, describe(&request.name, &tidy.text));
    Exploration { format, description, diagnostics, test, run, command, trace, notices }
}

/// The user's word outweighs the guess: a file's name, or a command that names a language.
/// A header of nothing but macros or tables shows its language only in its name.
fn is_called_source_code(Request { name, pick, .. }: &Request, guess: Format) -> bool {
    let names_language = |word| matches!(word, "clang++" | "-xc" | "-xc++");
    Dialect::of_name(name).is_some()
        || guess == Format::Other && name.ends_with(".h")
        || matches!(pick, Pick::Command { line } if line.split(' ').any(names_language))
}

/// Says so, if what is shown stands in for a RUN line that cannot be run.
fn passed_over(test: &TestResult, followed: Option<usize>) -> Option<Notice> {
    let mut earlier = test.runs.iter().take(followed.unwrap_or(usize::MAX));
    let (number, cause) = earlier.find_map(|run| match &run.status {
        Status::Unsupported { cause } => Some((run.index + 1, cause)),
        _ => None,
    })?;
    let shown = followed.map_or("a plain compile".into(), |it| format!("RUN line {}", it + 1));
    let message = format!("This is {shown}, because RUN line {number} cannot be run: {cause}.");
    Some(Notice::new("passed-over", message))
}

/// For when no RUN line was followed.
fn follow_command(
    engine: &dyn Engine,
    subject: &Subject,
    request: &Request,
    test: Option<&TestResult>,
) -> Traced {
    let failed =
        |cause| Traced { diagnostics: vec![Diagnostic::error(cause)], ..Traced::default() };
    match &request.pick {
        Pick::Auto if engine.has_command_for(subject) => engine.run_command(subject, None),
        Pick::Auto if test.is_some() && subject.tidy.format != Format::C => {
            let first =
                test.into_iter().flat_map(|it| &it.runs).find(|it| it.status != Status::Pass);
            match first.map(|run| (run.index + 1, &run.status)) {
                Some((number, Status::Unsupported { cause })) => {
                    engine.decline(format!("RUN line {number} cannot be run: {cause}"))
                }
                _ => {
                    let message =
                        "No RUN line runs `llc` or `opt`, so there are no passes to show.";
                    let read = || Traced {
                        notices: vec![Notice::new("no-passes", message)],
                        ..Traced::default()
                    };
                    rewrites::traced(subject.tidy).unwrap_or_else(read)
                }
            }
        }
        Pick::Auto => {
            let command = command_in_comment(&subject.tidy.text, engine.programs());
            let compared = command.is_none().then(|| rewrites::traced(subject.tidy)).flatten();
            compared.unwrap_or_else(|| engine.run_command(subject, command))
        }
        Pick::Command { line } => {
            split_words(line).map_or_else(failed, |words| engine.run_command(subject, Some(words)))
        }
        Pick::RunLine { index } => {
            let number = index.saturating_add(1);
            match test.and_then(|test| test.runs.get(*index)).map(|run| run.status.clone()) {
                None => failed(format!("there is no RUN line {number}")),
                Some(Status::Pass) => {
                    failed(format!("RUN line {number} calls neither `llc` nor `opt`"))
                }
                Some(Status::Fail { cause }) => failed(cause),
                Some(Status::Unsupported { cause }) => engine.decline(cause),
            }
        }
    }
}

/// Bug reports often start with a comment such as `# llc-22 -mtriple=x86_64 -run-pass=greedy`.
pub fn command_in_comment(text: &str, programs: &[&str]) -> Option<Vec<String>> {
    opening_comment(text).find_map(|comment| {
        let line = comment.trim_start_matches(['$', ' ']);
        let sentence = line.split_once(". ").map_or(line, |(sentence, _)| sentence);
        let mut words = split_words(before_redirection(sentence)).ok()?;
        let name = words.first()?.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
        words[0] = programs.iter().find(|program| **program == name)?.to_string();
        words.iter().any(|word| word.starts_with('-')).then_some(words)
    })
}

/// Within quotes, `<` and `>` hold the parameters of a pass.
fn before_redirection(line: &str) -> &str {
    let mut is_quoted = false;
    let is_end = |character| {
        is_quoted ^= matches!(character, '\'' | '"');
        !is_quoted && matches!(character, '|' | '<' | '>' | '[')
    };
    &line[..line.find(is_end).unwrap_or(line.len())]
}
