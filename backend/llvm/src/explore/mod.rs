//! A real LLVM as an [`Engine`]: it traces a test, or IR, MIR or C under a command.

pub(crate) mod assembly;
mod clang;
mod command;
mod dump;
mod ids;
mod messages;
mod neon;
pub mod remarks;
mod replay;
mod review;
mod scope;
mod tracer;

use passlens_base::source::Diagnostic;
use passlens_engine::{Engine, Follow, Notice, Subject, Traced};
use passlens_lit::{Files, TestResult};

use crate::Compilation;
use crate::job::Job;
use crate::run_lines::{Input, RealTools, Recorded};
pub use scope::{Depth, Functions, Scope};
use tracer::Tracer;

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
        let input = Input::new(self, subject.name, subject.tidy);
        let mut tools = RealTools::new(self, &input, subject.siblings, follow);
        let test = tools.run_test();
        let (Follow::Line(line), Some(first)) = (tools.follow, tools.recorded.first()) else {
            return (test, None);
        };
        let traced = trace(self, &input, Some(first.invocation.without_files()), |tracer| {
            tools.recorded.iter().for_each(|call| tracer.follow(call));
            Ok(())
        });
        (test, Some((line, traced)))
    }

    fn run_command(&self, subject: &Subject, words: Option<Vec<String>>) -> Traced {
        let input = Input::new(self, subject.name, subject.tidy);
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
    if input.upgraded.is_some() {
        let message = "The input is spelled as an older LLVM spelled it, so it was upgraded before \
                       LLVM read it. `passlens upgrade` prints that text.";
        notices.insert(0, Notice::new("upgraded", message));
    }
    notices.extend(job.origin.explain_denial(&diagnostics));
    Traced { command, trace, diagnostics, notices }
}

fn follow(tracer: &mut Tracer, words: &[String]) -> Result<(), String> {
    let mut invocation = command::check(tracer.job.llvm, words)?;
    let path = &tracer.input.path;
    invocation.inputs = vec![path.clone()];
    let mut files = Files::default();
    files.write(path, tracer.input.for_llvm());
    tracer.follow(&Recorded { invocation, stdin: vec![], files });
    Ok(())
}
