//! A verdict for each step of a Trace, or for each function of two files.

use passlens_base::trace::{FunctionTrace, Language, Step, StepStatus, Trace};
use passlens_demangle::is_named;
use passlens_engine::{Exploration, ModuleText};
use passlens_exec::{Effort, Pair, Stage, Surroundings, Verdict, check_steps};
use rayon::prelude::*;
use serde::Serialize;

use crate::versions::{module_in, printed_module};

#[derive(Serialize)]
pub struct Finding {
    pub function: String,
    /// `None` for two files, or if no pass changed the function.
    pub pass: Option<String>,
    /// The index of that pass among the function's steps.
    pub step: Option<usize>,
    pub code: Code,
    pub verdict: Verdict,
}

/// What the two sides are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Code {
    Ir,
    /// IR, and the machine code that was selected for it.
    Selection,
    Machine,
}

impl Code {
    fn between(before: Language, after: Language) -> Self {
        match (before == Language::Ir, after == Language::Ir) {
            (true, true) => Self::Ir,
            (false, false) => Self::Machine,
            _ => Self::Selection,
        }
    }

    pub(crate) fn of(trace: &Trace, step: &Step) -> Self {
        Self::between(trace.snapshots[step.before].language, trace.snapshots[step.after].language)
    }
}

impl Finding {
    pub fn is_wrong(&self) -> bool {
        matches!(self.verdict, Verdict::Differs(_))
    }

    pub fn is_cleared(&self) -> bool {
        matches!(self.verdict, Verdict::NoDifference { .. })
    }

    fn of_step(trace: &Trace, function: &FunctionTrace, index: usize, verdict: Verdict) -> Self {
        let step = &function.steps[index];
        let (pass, code) = (Some(step.pass.id.clone()), Code::of(trace, step));
        Self { function: function.name.clone(), pass, step: Some(index), code, verdict }
    }

    fn of_stages([before, after]: [&Stage; 2], verdict: Verdict) -> Self {
        let code = Code::between(before.snapshot.language, after.snapshot.language);
        Self { function: before.name.into(), pass: None, step: None, code, verdict }
    }
}

/// Where to look, and how hard.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// A symbol or a readable name.
    pub function: Option<String>,
    pub effort: Effort,
}

impl Search {
    /// Each function is checked up to the first pass that changes its result.
    pub fn in_passes(&self, Exploration { trace, notices, .. }: &Exploration) -> Vec<Finding> {
        let obstacle = notices.iter().find(|notice| notice.id == "not-built-in");
        let obstacle = obstacle.map_or("no pass ran on it", |it| it.message.trim_end_matches('.'));
        let of_function = |surroundings: &mut Surroundings, function| {
            self.in_function(surroundings, trace, function, obstacle)
        };
        let functions = self.chosen(trace).into_par_iter();
        functions.map_init(|| Surroundings::of(trace), of_function).flatten().collect()
    }

    fn in_function(
        &self,
        surroundings: &Surroundings,
        trace: &Trace,
        function: &FunctionTrace,
        obstacle: &str,
    ) -> Vec<Finding> {
        let mut findings = vec![];
        for checked in check_steps(surroundings, trace, function, self.effort) {
            findings.push(Finding::of_step(trace, function, checked.step, checked.verdict));
            if findings.last().is_some_and(Finding::is_wrong) {
                return findings;
            }
        }
        let stage = Stage::of(trace, function, function.initial);
        match function.steps.last().map(|step| &step.status) {
            Some(StepStatus::Refused { cause } | StepStatus::Failed { cause }) => {
                let cause = format!("the pass gave no result: {cause}");
                let (last, verdict) =
                    (function.steps.len() - 1, Verdict::CouldNotExecute { cause });
                findings.push(Finding::of_step(trace, function, last, verdict));
            }
            None => {
                let verdict = Verdict::CouldNotExecute { cause: obstacle.into() };
                findings.push(Finding::of_stages([&stage; 2], verdict));
            }
            Some(_) if findings.is_empty() && !stage.snapshot.text.is_empty() => {
                findings.push(self.compare(surroundings, [&stage; 2]));
            }
            Some(_) => {}
        }
        findings
    }

    /// Compares the functions of the same name.
    pub fn in_files(&self, before: &Trace, after: &Trace) -> Vec<Finding> {
        let texts = [before, after].map(printed_module);
        let modules = texts.each_ref().map(|text| ModuleText::new(text));
        let of_function = |surroundings: &mut Surroundings, first: &FunctionTrace| {
            let Some(second) = after.functions.iter().find(|it| it.name == first.name) else {
                let cause = "the second file has no such function".into();
                let stage = Stage::of(before, first, first.initial);
                return Finding::of_stages([&stage; 2], Verdict::CouldNotExecute { cause });
            };
            let sides = [(before, first), (after, second)];
            let own = [0, 1]
                .map(|at| module_in(&modules[at], (sides[at].0, sides[at].1, sides[at].1.initial)));
            let [first, second] = [0, 1].map(|at| {
                let (trace, function) = sides[at];
                Stage { module: own[at].as_deref(), ..Stage::of(trace, function, function.initial) }
            });
            self.compare(surroundings, [&first, &second])
        };
        let functions = self.chosen(before).into_par_iter();
        functions.map_init(|| Surroundings::of(before), of_function).collect()
    }

    pub(crate) fn chosen<'a>(&self, trace: &'a Trace) -> Vec<&'a FunctionTrace> {
        let is_chosen = |it: &&FunctionTrace| {
            self.function.as_ref().is_none_or(|name| is_named(&it.name, name))
        };
        trace.functions.iter().filter(is_chosen).collect()
    }

    fn compare(&self, surroundings: &Surroundings, stages: [&Stage; 2]) -> Finding {
        let pair = Pair::new(surroundings, stages[0], stages[1]);
        Finding::of_stages(stages, Verdict::of(surroundings, pair, self.effort))
    }
}
