//! All that the page shows for one input.

use passlens_base::source::Diagnostic;
use passlens_lit::{Script, TestResult, split_words};

use crate::admit::admit;
use crate::describe::opening_comment;
use crate::drive::{drive, read_only};
use crate::run_lines::{self, Follow, Followed};
use crate::{Exploration, Invocation, Notice, Pick, Request, Tool, ToolRun, describe, older};

pub fn explore(request: &Request) -> Exploration {
    let mut exploration = Exploration::blank(vec![]);
    let tidy = match admit(&request.source) {
        Ok(tidy) => tidy,
        Err(refusal) => return Exploration::blank(vec![refusal]),
    };
    exploration.format = tidy.format;
    exploration.description = describe(&request.name, &tidy.text);

    let run = follow(request, &tidy.text, &mut exploration);
    exploration.notices = notices(&run, exploration.test.as_ref(), &tidy.text);
    let of_script = exploration.test.iter().flat_map(|test| test.diagnostics.iter().cloned());
    exploration.diagnostics = tidy.with_own(run.diagnostics.into_iter().chain(of_script));
    Exploration { trace: run.trace, ..exploration }
}

/// Runs the test and the picked command, and notes in `exploration` which that was.
fn follow(request: &Request, text: &str, exploration: &mut Exploration) -> ToolRun {
    let script = Script::parse(&request.name, text);
    let line = match &request.pick {
        Pick::Auto => Follow::Best,
        Pick::RunLine { index } if *index < script.runs.len() => Follow::Line(*index),
        Pick::RunLine { index } => {
            return failed(text, format!("there is no RUN line {}", index + 1));
        }
        Pick::Command { .. } => Follow::Nothing,
    };
    if !script.runs.is_empty() || !script.diagnostics.is_empty() {
        let (test, followed) = run_lines::run(&request.name, text, &|_| None, line);
        exploration.test = Some(test);
        if let Some(Followed { line, call, read_the_test, mut run }) = followed {
            (exploration.run, exploration.command) = (Some(line), Some(call.without_files()));
            if !read_the_test {
                run.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.location = None);
            }
            return run;
        }
    }
    let call = match &request.pick {
        Pick::Command { line } => match command(line) {
            Ok(call) => Some(call),
            Err(cause) => return failed(text, cause),
        },
        _ => command_in_comment(text),
    };
    exploration.command = call.as_ref().map(Invocation::without_files);
    call.map_or_else(|| read_only(text), |call| drive(&as_text(call), text, true))
}

/// Nothing reads a picked command's output, so it need not ask for text.
fn as_text(mut call: Invocation) -> Invocation {
    call.flags.extend((call.tool == Tool::Opt).then(|| ("S".into(), None)));
    call
}

/// The functions still show.
fn failed(text: &str, cause: String) -> ToolRun {
    let mut run = read_only(text);
    run.diagnostics.insert(0, Diagnostic::error(cause));
    run
}

fn command(line: &str) -> Result<Invocation, String> {
    let words = split_words(line)?;
    let (program, args) = words.split_first().ok_or("the command is empty")?;
    let tool = Tool::named(program);
    let tool = tool.ok_or(format!("the built-in engine has `llc` and `opt`, not `{program}`"))?;
    Ok(Invocation { inputs: vec![], ..Invocation::new(tool, args) })
}

/// Bug reports often start with a comment such as `# llc -mtriple=lanai -run-pass=peephole-opt`.
pub(crate) fn command_in_comment(text: &str) -> Option<Invocation> {
    opening_comment(text).find_map(|line| {
        let line = line.trim_start_matches(['$', ' ']);
        let sentence = line.split_once(". ").map_or(line, |(sentence, _)| sentence);
        command(sentence.split(['|', '<', '>']).next()?).ok().filter(|call| !call.flags.is_empty())
    })
}

fn notices(run: &ToolRun, test: Option<&TestResult>, text: &str) -> Vec<Notice> {
    let mut notices = Vec::new();
    if let Some(cause) = &run.unsupported {
        notices.push(Notice::new("not-built-in", sentence(cause)));
    }
    if let Some(cause) = &run.inexact {
        notices.push(Notice::new("not-llvms", sentence(cause)));
    }
    if let Some((test, release)) = test.zip(run.release) {
        notices.extend(older::notice(test, text, release));
    }
    notices
}

pub(crate) fn sentence(clause: &str) -> String {
    let mut characters = clause.chars();
    let first = characters.next().map(|first| first.to_ascii_uppercase());
    let stop = (!clause.ends_with(['.', '?'])).then_some('.');
    first.into_iter().chain(characters).chain(stop).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picked_opt_command_needs_no_flag_for_text() {
        passlens_targets::install();
        let source = "define void @f() {\n  %unused = add i32 1, 2\n  ret void\n}\n".into();
        let pick = Pick::Command { line: "opt -passes=dce".into() };
        let exploration = explore(&Request { name: "test.ll".into(), source, pick });
        assert!(exploration.trace.functions[0].steps[0].changed());
        assert!(exploration.notices.is_empty(), "{:?}", exploration.notices);
        assert_eq!(exploration.command.as_deref(), Some("opt -passes=dce"));
    }
}
