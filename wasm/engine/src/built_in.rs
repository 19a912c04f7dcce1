//! The engine that needs no LLVM.

use passlens_base::source::{Diagnostic, Dialect, Format};
use passlens_lit::{RunResult, Status, TestResult};

use crate::drive::{drive, read_only};
use crate::run_lines::{self, Followed};
use crate::{
    Engine, Exploration, Follow, Invocation, Notice, Request, Siblings, Subject, Tool, ToolRun,
    Traced, admit, older,
};

pub const BUILT_IN: &dyn Engine = &BuiltIn;

const NEEDS_CLANG: &str = "C and C++ need the LLVM engine, with clang. A server has it if `clang` \
    and `llc` are on its PATH or in the folder of `--llvm`; `./dev serve` installs them";

struct BuiltIn;

/// For an input that has no files beside it.
pub fn explore(request: &Request) -> Exploration {
    BUILT_IN.explore(request, &|_| None)
}

pub fn run_test(name: &str, source: &str, siblings: Siblings) -> TestResult {
    BUILT_IN.run_test(name, source, siblings)
}

/// A test's result, and whether the page would open it on a real LLVM instead, where there is one.
/// `needOfLlvm` in `produce.ts` decides the same from an Exploration.
pub fn try_test(name: &str, source: &str, siblings: Siblings) -> (TestResult, bool) {
    let Ok(tidy) = admit(source) else { return (run_test(name, source, siblings), false) };
    let subject = Subject { name, source, tidy: &tidy, siblings };
    let (test, followed) = BUILT_IN.run_lines(&subject, Follow::Best);
    let is_unsupported = |run: &RunResult| matches!(run.status, Status::Unsupported { .. });
    let needs_llvm = match followed {
        _ if tidy.format == Format::C || Dialect::of_name(name).is_some() => true,
        None => test.runs.iter().any(is_unsupported),
        Some((line, Traced { trace, notices, .. })) => {
            let has = |id: &str| notices.iter().any(|notice| notice.id == id);
            let has_steps = trace.functions.iter().any(|function| !function.steps.is_empty());
            has("not-built-in")
                || is_unsupported(&test.runs[line]) && !(has("not-llvms") && has_steps)
        }
    };
    (test, needs_llvm)
}

impl Engine for BuiltIn {
    fn programs(&self) -> &'static [&'static str] {
        &["llc", "opt"]
    }

    fn run_lines(
        &self,
        subject: &Subject,
        follow: Follow,
    ) -> (TestResult, Option<(usize, Traced)>) {
        let text = &subject.tidy.text;
        let (test, followed) = run_lines::run(subject.name, text, subject.siblings, follow);
        let followed = followed.map(|Followed { line, call, read_the_test, mut run }| {
            if !read_the_test {
                run.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.location = None);
            }
            let of_age = run.release.and_then(|release| older::notice(&test, text, release));
            let mut traced = traced(Some(&call), run);
            traced.notices.extend(of_age);
            (line, traced)
        });
        (test, followed)
    }

    fn run_command(&self, subject: &Subject, words: Option<Vec<String>>) -> Traced {
        if subject.tidy.format == Format::C {
            return Traced {
                diagnostics: vec![Diagnostic::error(NEEDS_CLANG)],
                ..Traced::default()
            };
        }
        let text = &subject.tidy.text;
        match words.map(|words| invocation(&words)) {
            Some(Ok(call)) => traced(Some(&call), drive(&as_text(call.clone()), text, true)),
            Some(Err(cause)) => {
                let mut run = read_only(text);
                run.diagnostics.insert(0, Diagnostic::error(cause));
                traced(None, run)
            }
            None => traced(None, read_only(text)),
        }
    }

    /// The page then goes on to a real LLVM.
    fn decline(&self, cause: String) -> Traced {
        traced(None, ToolRun { unsupported: Some(cause), ..ToolRun::default() })
    }
}

fn traced(call: Option<&Invocation>, run: ToolRun) -> Traced {
    let causes = [("not-built-in", run.unsupported), ("not-llvms", run.inexact)];
    let notices =
        causes.into_iter().filter_map(|(id, cause)| Some(Notice::new(id, sentence(&cause?))));
    Traced {
        command: call.map(Invocation::without_files),
        trace: run.trace,
        diagnostics: run.diagnostics,
        notices: notices.collect(),
    }
}

/// Nothing reads a picked command's output, so it need not ask for text.
fn as_text(mut call: Invocation) -> Invocation {
    call.flags.extend((call.tool == Tool::Opt).then(|| ("S".into(), None)));
    call
}

pub(crate) fn invocation(words: &[String]) -> Result<Invocation, String> {
    let (program, args) = words.split_first().ok_or("the command is empty")?;
    let tool = Tool::named(program);
    let tool = tool.ok_or(format!("the built-in engine has `llc` and `opt`, not `{program}`"))?;
    Ok(Invocation { inputs: vec![], ..Invocation::new(tool, args) })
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
    use crate::Pick;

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
