//! Picks what an engine is to follow, and assembles all that the page shows.

use passlens_base::source::{Diagnostic, Dialect, Format};
use passlens_lit::{Script, Status, TestResult, split_words};

use crate::admit::admit;
use crate::describe::opening_comment;
use crate::drive::read_only;
use crate::{
    Engine, Exploration, Follow, Pick, Request, Siblings, Subject, Traced, describe, rewrites,
};

pub(crate) fn explore(engine: &dyn Engine, request: &Request, siblings: Siblings) -> Exploration {
    let mut tidy = match admit(&request.source) {
        Ok(tidy) => tidy,
        Err(refusal) => return Exploration::blank(vec![refusal]),
    };
    if is_called_source_code(request, tidy.format) {
        tidy.format = Format::C;
    }
    let subject = Subject { name: &request.name, tidy: &tidy, siblings };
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

    let Traced { command, mut trace, diagnostics, notices } = traced;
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
        let mut words = split_words(sentence.split(['|', '<', '>', '[']).next()?).ok()?;
        let name = words.first()?.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
        words[0] = programs.iter().find(|program| **program == name)?.to_string();
        words.iter().any(|word| word.starts_with('-')).then_some(words)
    })
}
