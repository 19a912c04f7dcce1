//! A real LLVM as an [`Engine`]: it traces a test, or IR, MIR or C under a command.

pub(crate) mod assembly;
mod clang;
mod command;
mod contexts;
mod dump;
pub mod greedy;
mod ids;
mod messages;
mod neon;
pub mod remarks;
mod replay;
mod review;
mod scope;
mod tracer;

use passlens_base::source::{Diagnostic, Format};
use passlens_engine::{
    Engine, Exploration, Follow, Notice, Request, Siblings, Subject, Traced, upgrade_code,
};
use passlens_lit::{Config, Files, RunOptions, TestResult};

use crate::Compilation;
use crate::job::{Job, Task};
use crate::run_lines::{Input, RealTools, Recorded, ToolCall};
pub use command::usual_for as usual_command;
pub use dump::only_looks;
pub use scope::{Depth, Functions, Scope};
use tracer::Tracer;

/// `upgrade` writes the spelling of this release.
const UPGRADE_TARGET: u32 = 22;

impl Engine for Job<'_> {
    fn programs(&self) -> &'static [&'static str] {
        &["llc", "opt", "clang", "clang++"]
    }

    fn has_command_for(&self, subject: &Subject) -> bool {
        self.has_command(&subject.tidy.text)
    }

    fn run_lines(
        &self,
        subject: &Subject,
        follow: Follow,
    ) -> (TestResult, Option<(usize, Traced)>) {
        let (input, bytes) = Input::of_test(self, subject);
        let mut tools = RealTools::following(self, follow);
        let siblings = &|path: &str| {
            if !Config::is_read_from(path) {
                self.mark_unrepeatable();
            }
            (subject.siblings)(path)
        };
        let despite_conditions = follow != Follow::Nothing;
        let options = RunOptions { siblings, despite_conditions, stops_at_failure: false };
        let test = passlens_lit::run_test(&input.path, bytes, &mut tools, options);
        let Some(first) = tools.calls.first() else { return (test, None) };
        (test, Some((first.run, trace_all(self, &input, tools.calls.iter()))))
    }

    fn run_command(&self, subject: &Subject, words: Option<Vec<String>>) -> Traced {
        let input = Input::new(subject.name, subject.tidy);
        let spell = |words: &Vec<String>| {
            words.iter().map(|word| passlens_lit::quote(word)).collect::<Vec<_>>().join(" ")
        };
        if self.compiles(subject.name, subject.tidy.format, words.as_deref()) {
            let unit = self.compilation(subject.name, input.text, words.as_deref());
            let command = unit.as_ref().ok().map(Compilation::command);
            let command = command.or_else(|| words.as_ref().map(spell));
            return trace(self, &input, command, |tracer| clang::compile(tracer, &unit?));
        }
        let words = words.map_or_else(|| command::usual_for(subject.tidy), Ok);
        trace(self, &input, words.as_ref().ok().map(spell), |tracer| follow(tracer, &words?))
    }
}

impl Job<'_> {
    /// Traces calls that were kept, such as those of one RUN line. No other command runs again.
    pub fn trace_calls(&self, calls: &[&ToolCall], scope: &Scope) -> Traced {
        let text = String::from_utf8_lossy(calls.first().map_or(&[], |call| call.input()));
        let input = Input { path: String::new(), text: &text };
        trace_all(&self.within(scope), &input, calls.iter().copied())
    }

    pub fn trace_compilation(&self, unit: &Compilation, scope: &Scope) -> Traced {
        let input = Input { path: String::new(), text: unit.text() };
        trace(&self.within(scope), &input, Some(unit.command()), |it| clang::compile(it, unit))
    }

    /// The object file that a kept call of `llc` makes under its flags. Empty if it makes none.
    pub fn object_of(&self, call: &ToolCall) -> Vec<u8> {
        let Some(Recorded { invocation, stdin, files }) = &call.recorded else { return vec![] };
        let mut args = dump::words(&dump::without_output(invocation));
        args.extend(["-filetype=obj", "-o=-"].map(String::from));
        let task = Task { program: &self.llvm.llc, args: &args, stdin, merges_streams: false };
        self.run(&task, &mut files.clone()).output.stdout
    }

    /// One more request within this turn, with a budget of its own.
    pub fn explore(&self, request: &Request, scope: &Scope, siblings: Siblings) -> Exploration {
        <dyn Engine>::explore(&self.within(scope), request, siblings)
    }

    /// Whether the allowlists let a program have these flags. The error says why not.
    pub fn check_flags(&self, program: &str, args: &[String]) -> Result<(), String> {
        command::check(self.llvm, &[&[program.into()], args].concat()).map(drop)
    }
}

fn trace_all<'c>(job: &Job, input: &Input, calls: impl Iterator<Item = &'c ToolCall>) -> Traced {
    let recorded: Vec<_> = calls.filter_map(|call| call.recorded.as_ref()).collect();
    trace(job, input, recorded.first().map(|call| call.invocation.without_files()), |tracer| {
        recorded.iter().for_each(|call| tracer.follow(call));
        Ok(())
    })
}

fn trace(
    job: &Job,
    input: &Input,
    command: Option<String>,
    work: impl FnOnce(&mut Tracer) -> Result<(), String>,
) -> Traced {
    job.renew_budget();
    let mut tracer = Tracer::new(job, input);
    if let Err(cause) = work(&mut tracer) {
        tracer.diagnostics.push(Diagnostic::error(cause));
    }
    let Tracer { trace, diagnostics, mut notices, .. } = tracer;
    let was_not_read = trace.functions.is_empty() && diagnostics.iter().any(Diagnostic::is_error);
    if was_not_read && job.llvm.major >= UPGRADE_TARGET && is_in_older_spelling(input.text) {
        let message = "The input is spelled as an older LLVM spelled it, and LLVM read it as it is. \
                       Upgrade, in the Source tab, or `passlens upgrade` respells it.";
        notices.insert(0, Notice::new("older-spelling", message));
    }
    notices.extend(job.origin.explain_denial(&diagnostics));
    Traced { command, trace, diagnostics, notices }
}

fn is_in_older_spelling(text: &str) -> bool {
    matches!(Format::of(text), Format::Ir | Format::Mir) && upgrade_code(text) != text
}

fn follow(tracer: &mut Tracer, words: &[String]) -> Result<(), String> {
    let mut invocation = command::check(tracer.job.llvm, words)?;
    let path = &tracer.input.path;
    invocation.inputs = vec![path.clone()];
    let mut files = Files::default();
    files.write(path, tracer.input.text);
    tracer.follow(&Recorded { invocation, stdin: vec![], files });
    Ok(())
}
