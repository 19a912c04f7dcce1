//! What went wrong, and whether a case still shows it.

use passlens_base::source::Diagnostic;
use passlens_base::trace::{FunctionTrace, PassName, Step, Trace};
use passlens_engine::Exploration;
use passlens_exec::{Counterexample, Difference, Effort, Pair, Surroundings, Verdict, is_checked};
use passlens_lit::Exit;
use passlens_llvm::{Depth, Finished, Functions, Job, Scope};

use super::Case;
use crate::{Code, one_line};

const FATAL_ERRORS: [&str; 3] = ["LLVM ERROR: ", "UNREACHABLE executed", "Assertion `"];
/// A fatal error goes on to quote the input. This many of its words say what it is.
const TELLING_WORDS: usize = 5;

/// One sighting of a fault.
pub enum Fault {
    Wrong(Box<Miscompile>),
    Crash(Crash),
}

pub struct Miscompile {
    pub trace: Trace,
    pub function: usize,
    pub step: usize,
    pub found: Counterexample,
    /// Machine code may be well defined on an input for which the IR that it came from is not.
    has_defined_source: bool,
}

pub struct Crash {
    /// As the stack names it, without its parameters.
    pub pass: Option<String>,
    pub message: Option<String>,
    /// All that LLVM said.
    pub said: String,
}

/// What came of looking for a fault.
pub enum Look {
    Shows(Fault),
    Absent,
    /// The clause says why it cannot be told.
    Unknown(String),
}

impl Miscompile {
    pub fn new(trace: Trace, function: usize, step: usize, found: Counterexample) -> Box<Self> {
        let history = &trace.functions[function];
        let is_selection = |it: &&Step| Code::of(&trace, it) == Code::Selection;
        let is_void = history.steps[..step].iter().find(is_selection).is_some_and(|selection| {
            let surroundings = Surroundings::of(&trace);
            let pair = Pair::of_step(&surroundings, &trace, history, selection);
            pair.and_then(|it| it.watch(&surroundings, &found.input))
                .is_ok_and(|it| it.void.is_some())
        });
        Box::new(Self { trace, function, step, found, has_defined_source: !is_void })
    }

    pub fn function(&self) -> &FunctionTrace {
        &self.trace.functions[self.function]
    }

    pub fn step(&self) -> &Step {
        &self.function().steps[self.step]
    }

    fn look_in(
        &self,
        job: &Job,
        case: &Case,
        effort: Effort,
        is_suspect: impl Fn(&PassName) -> bool,
    ) -> Look {
        let scope = Scope { functions: Functions::All, depth: Depth::Context };
        let Exploration { trace, diagnostics, .. } =
            job.explore(&case.request(), &scope, &|_| None);
        let (surroundings, wanted) = (Surroundings::of(&trace), &self.found.difference);
        let is_alike = |it: &Difference| it.kind == wanted.kind && it.hint == wanted.hint;
        let error = diagnostics.into_iter().find(Diagnostic::is_error);
        let mut open = error.map(|error| format!("the command fails: {}", error.message));
        for (function, history) in trace.functions.iter().enumerate() {
            let steps = history.steps.iter().enumerate();
            for (step, suspect) in
                steps.filter(|it| is_suspect(&it.1.pass) && is_checked(&trace, it.1))
            {
                let pair = Pair::of_step(&surroundings, &trace, history, suspect);
                match Verdict::of(&surroundings, pair, effort) {
                    Verdict::NoDifference { .. } => {}
                    Verdict::Differs(found) if is_alike(&found.difference) => {
                        return Look::Shows(Fault::Wrong(Self::new(trace, function, step, found)));
                    }
                    other => {
                        let clause = format!("`{}`: {}", suspect.pass.id, one_line(&other));
                        open.get_or_insert(clause);
                    }
                }
            }
        }
        open.map_or(Look::Absent, Look::Unknown)
    }
}

impl Crash {
    pub fn of(run: &Finished) -> Option<Self> {
        let said = String::from_utf8_lossy(&run.output.stderr).into_owned();
        let message = said.lines().find_map(|line| {
            FATAL_ERRORS.iter().find_map(|mark| Some(line[line.find(mark)?..].to_owned()))
        });
        let pass = said.lines().rev().find_map(|line| {
            let quoted = line.split_once("\tRunning pass ")?.1.get(1..)?;
            Some(quoted.split(['<', '"', '\'']).next()?.to_owned())
        });
        let has_died = run.output.exit == Exit::Crash || !run.succeeded() && message.is_some();
        (has_died && run.stopped.is_none()).then_some(Self { pass, message, said })
    }

    /// The words of its message that stay the same while the input shrinks.
    fn gist(&self) -> Vec<&str> {
        let message = self.message.as_deref().unwrap_or_default();
        let words = message.split(' ').filter(|word| word.contains(char::is_alphabetic));
        match message.strip_prefix(FATAL_ERRORS[0]) {
            Some(_) => {
                words.filter(|it| !it.contains(char::is_numeric)).take(TELLING_WORDS).collect()
            }
            None => words.collect(),
        }
    }

    fn look_in(&self, job: &Job, case: &Case, is_alike: impl Fn(&Self) -> bool) -> Look {
        let run = match case.run(job, &[]) {
            Ok(run) => run,
            Err(refusal) => return Look::Unknown(refusal),
        };
        match Self::of(&run) {
            Some(crash) if is_alike(&crash) => Look::Shows(Fault::Crash(crash)),
            Some(crash) => Look::Unknown(format!(
                "another crash: {}",
                crash.message.as_deref().unwrap_or("a signal")
            )),
            None if run.succeeded() => Look::Absent,
            None => {
                let said = String::from_utf8_lossy(&run.output.stderr);
                let first = said.lines().next().unwrap_or_default().rsplit("error: ").next();
                Look::Unknown(format!(
                    "the command fails: {}",
                    run.stopped.as_deref().or(first).unwrap_or_default()
                ))
            }
        }
    }
}

impl Fault {
    /// Looks for the same pass going wrong in the same way. A counterexample's first side is
    /// always well defined.
    pub fn look_in(&self, job: &Job, case: &Case, effort: Effort) -> Look {
        match self {
            Self::Wrong(wrong) => {
                match wrong.look_in(job, case, effort, |it| *it == wrong.step().pass) {
                    Look::Shows(Self::Wrong(new))
                        if wrong.has_defined_source && !new.has_defined_source =>
                    {
                        Look::Absent
                    }
                    look => look,
                }
            }
            Self::Crash(crash) => {
                crash.look_in(job, case, |it| it.pass == crash.pass && it.gist() == crash.gist())
            }
        }
    }

    /// For another release, which may have other names for its passes.
    pub fn look_in_any_pass(&self, job: &Job, case: &Case, effort: Effort) -> Look {
        match self {
            Self::Wrong(wrong) => wrong.look_in(job, case, effort, |_| true),
            Self::Crash(crash) => crash.look_in(job, case, |it| it.gist() == crash.gist()),
        }
    }

    pub fn pass(&self) -> Option<&str> {
        match self {
            Self::Wrong(wrong) => Some(&wrong.step().pass.id),
            Self::Crash(crash) => crash.pass.as_deref(),
        }
    }
}

impl Look {
    pub fn fault(self) -> Option<Fault> {
        if let Self::Shows(fault) = self { Some(fault) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crash(said: &str) -> Crash {
        let mut run = Finished::default();
        (run.output.exit, run.output.stderr) = (Exit::Crash, said.into());
        Crash::of(&run).unwrap()
    }

    #[test]
    fn a_crash_is_known_by_its_pass_and_not_by_its_operands() {
        let stack = "Stack dump:\n1.\tRunning pass 'Function Pass Manager' on module 'a'.\n\
                     2.\tRunning pass 'ARM Instruction Selection' on function '@f'\n";
        let of = |node| crash(&format!("LLVM ERROR: Cannot select: {node}\n{stack}"));
        assert_eq!(of("t5: f32 = fsin t2").pass.as_deref(), Some("ARM Instruction Selection"));
        assert_eq!(of("t5: f32 = fsin t2").gist(), of("0x5f: f64 = fsin t9").gist());
        assert_ne!(of("t5: f32 = fsin t2").gist(), of("t5: f32 = fcos t2").gist());
    }
}
