//! Turns a counterexample or a crash into a small input and a report.
//!
//! The guilty pass is first set apart, with the input that it had. `llvm-reduce` then shrinks that
//! input, and asks here whether each of its candidates still shows the fault. A machine pass is set
//! apart last, because IR shrinks much further than MIR does.

mod case;
mod fault;
mod narrow;
mod origin;
mod pipeline;
mod report;

use std::collections::HashMap;
use std::time::{Duration, Instant};

pub use case::Case;
use fault::{Crash, Fault, Look, Miscompile};
use passlens_base::source::Diagnostic;
use passlens_engine::{Exploration, REWRITE, Request, Siblings, Tool};
use passlens_exec::Verdict;
use passlens_llvm::{Cancel, Depth, Functions, Job, LlvmEngine, Origin, Scope};
use report::Report;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Code, Finding, Search};

/// The first release that reads `ptr` unasked.
const WITH_OPAQUE_POINTERS: u32 = 15;
/// The first that reads `captures(none)`, which the declarations of intrinsics always have.
const WITH_CAPTURES: u32 = 21;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Engine(#[from] passlens_llvm::Error),
    #[error("{0}")]
    BadInput(String),
    #[error("{0} neither crashes on this nor has a pass with a counterexample")]
    NoFault(String),
    #[error("the fault does not come back when `llc` or `opt` is given the module alone")]
    NotReproduced,
}

pub struct Order<'a> {
    pub request: &'a Request,
    pub origin: &'a Origin,
    pub siblings: Siblings<'a>,
    /// An id or a major version. The default is the engine's.
    pub llvm: Option<&'a str>,
    pub search: &'a Search,
    /// What shrinking may take.
    pub time: Duration,
    /// Ends the shrinking, after which the report is still written.
    pub stop: &'a Cancel,
    /// Ends everything.
    pub cancel: &'a Cancel,
}

pub struct Progress<'a> {
    /// The smallest case so far.
    pub case: &'a Case,
    pub is_new: bool,
    pub tests: u32,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reduction {
    pub title: String,
    /// `reduced.ll` or `reduced.mir`.
    pub name: String,
    /// With its command in its opening comment.
    pub text: String,
    /// Markdown.
    pub report: String,
    /// False if it was stopped or ran out of time, so that the text may shrink further.
    pub is_complete: bool,
    /// Why `llvm-reduce` gave up, if it did.
    pub obstacle: Option<String>,
}

struct Best {
    case: Case,
    fault: Fault,
}

struct Reducer<'a> {
    job: &'a Job<'a>,
    order: &'a Order<'a>,
    deadline: Instant,
    tests: u32,
    obstacle: Option<String>,
    tell: &'a mut dyn FnMut(Progress),
}

/// The first of `engines` has the LLVM at fault. All their other LLVMs are tried on the result.
pub fn reduce(
    engines: &[&LlvmEngine],
    order: &Order,
    tell: &mut dyn FnMut(Progress),
) -> Result<Reduction, Error> {
    let work = |job: &Job| {
        let deadline = Instant::now() + order.time;
        let mut reducer = Reducer { job, order, deadline, tests: 0, obstacle: None, tell };
        let stages = reducer.stages()?;
        let output = stages[0]
            .case
            .output(job, if stages[0].case.is_mir { &["-simplify-mir"] } else { &[] });
        Ok::<_, Error>((
            stages,
            output,
            !reducer.has_to_stop(),
            reducer.obstacle,
            job.llvm().title.clone(),
        ))
    };
    let (stages, output, is_complete, obstacle, llvm) =
        engines[0].with_job(order.llvm, order.origin, order.cancel, work)??;

    let mut others: Vec<(String, Look)> = vec![];
    for (engine, other) in
        engines.iter().flat_map(|it| it.versions().into_iter().map(move |llvm| (it, llvm)))
    {
        if other.title != llvm && others.iter().all(|known| known.0 != other.title) {
            let look = |job: &Job| look_elsewhere(job, &stages, order.search);
            others.push((
                other.title,
                engine.with_job(Some(&other.id), order.origin, order.cancel, look)?,
            ));
        }
    }
    let report = Report { best: &stages[0], llvm: &llvm, output, others };
    let (name, text) = (report.best.case.file_name().into(), report.best.case.file());
    Ok(Reduction {
        title: report.title(),
        name,
        text,
        report: report.markdown(),
        is_complete,
        obstacle,
    })
}

/// MIR seldom suits another release, which may still take the IR that it came from.
fn look_elsewhere(job: &Job, stages: &[Best], search: &Search) -> Look {
    let major = job.llvm().id.split('.').next().and_then(|it| it.parse::<u32>().ok());
    let look = |Best { case, fault }: &Best| {
        let mut case = case.clone();
        if major.is_some_and(|it| it < WITH_OPAQUE_POINTERS) && case.text.contains("ptr ") {
            case.call.flags.push(("opaque-pointers".into(), None));
        }
        if major.is_some_and(|it| it < WITH_CAPTURES) {
            case.text = case.text.replace("captures(none)", "nocapture");
        }
        fault.look_in_any_pass(job, &case, search.effort)
    };
    let first = look(&stages[0]);
    let later = stages[1..].iter().filter(|_| matches!(first, Look::Unknown(_))).map(look);
    later.into_iter().find(|it| !matches!(it, Look::Unknown(_))).unwrap_or(first)
}

impl Reducer<'_> {
    /// What each stage has left, the last first.
    fn stages(&mut self) -> Result<Vec<Best>, Error> {
        let (wholes, fault) = self.find_fault()?;
        let on_ir = match &fault {
            Fault::Wrong(wrong) if Code::of(&wrong.trace, wrong.step()) != Code::Machine => {
                Some(wrong)
            }
            _ => None,
        };
        let apart = on_ir.and_then(|wrong| {
            // The optimiser's passes go by their classes, and so have no id besides.
            let pass = &wrong.step().pass;
            let tool = if pass.id == pass.title { Tool::Opt } else { Tool::Llc };
            let whole = wholes.iter().find(|case| case.call.tool == tool)?;
            self.first_with(&fault, narrow::candidates(self.job, whole, &fault))
        });
        let is_apart = apart.is_some();
        let start =
            apart.or_else(|| self.first_with(&fault, wholes)).ok_or(Error::NotReproduced)?;
        let mut stages = vec![self.shrink(start)];
        if !is_apart && !self.has_to_stop() {
            let Best { case, fault } = &stages[0];
            let apart = self.first_with(fault, narrow::candidates(self.job, case, fault));
            stages.splice(..0, apart.map(|best| self.shrink(best)));
        }
        let Best { case, fault } = &stages[0];
        if let Some(best) = self.first_with(fault, Vec::from_iter(case.without_module())) {
            stages.insert(0, best);
        }
        Ok(stages)
    }

    fn find_fault(&self) -> Result<(Vec<Case>, Fault), Error> {
        let Order { request, siblings, search, .. } = *self.order;
        let functions = search.function.clone().map_or(Functions::All, Functions::Named);
        let exploration =
            self.job.explore(request, &Scope { functions, depth: Depth::Context }, siblings);
        if exploration.notices.iter().any(|notice| notice.id == REWRITE) {
            let cause = "`@tgt` is no pass's work; give the command that makes it of `@src`";
            return Err(Error::BadInput(cause.into()));
        }
        let error =
            exploration.diagnostics.iter().find(|it| it.is_error()).map(Diagnostic::to_string);
        let wholes = origin::whole_cases(self.job, request, &exploration);
        let wholes = wholes.map_err(|cause| Error::BadInput(error.clone().unwrap_or(cause)))?;
        let crash = || wholes.iter().find_map(|case| Crash::of(&case.run(self.job, &[]).ok()?));
        let crash = error.as_ref().and_then(|_| crash()).map(Fault::Crash);
        match crash.or_else(|| miscompile(exploration, search)) {
            Some(fault) => Ok((wholes, fault)),
            None => {
                Err(error.map_or(Error::NoFault(self.job.llvm().title.clone()), Error::BadInput))
            }
        }
    }

    fn first_with(&mut self, fault: &Fault, cases: Vec<Case>) -> Option<Best> {
        cases.into_iter().find_map(|case| {
            self.tests += 1;
            let fault = fault.look_in(self.job, &case, self.order.search.effort).fault()?;
            Some(Best { case, fault })
        })
    }

    fn has_to_stop(&self) -> bool {
        self.order.stop.is_set() || self.order.cancel.is_set() || Instant::now() >= self.deadline
    }

    fn shrink(&mut self, mut best: Best) -> Best {
        (self.tell)(Progress { case: &best.case, is_new: true, tests: self.tests });
        let (job, start) = (self.job, best.case.clone());
        let (time, stop) =
            (self.deadline.saturating_duration_since(Instant::now()), self.order.stop);
        let mut known = HashMap::new();
        let mut is_interesting = |text: &str| {
            let case = Case::new(&start.call, text);
            *known.entry(case.text.clone()).or_insert_with(|| {
                self.tests += 1;
                let look = || best.fault.look_in(job, &case, self.order.search.effort).fault();
                let fault = (case.undefs() <= start.undefs()).then(look).flatten();
                // The start may lack what LLVM prints of any module, such as its layout.
                let is_smaller = case.size() <= best.case.size() || best.case.text == start.text;
                let (shows, is_new) = (fault.is_some(), fault.is_some() && is_smaller);
                if let Some(fault) = fault.filter(|_| is_new) {
                    best = Best { case, fault };
                }
                (self.tell)(Progress { case: &best.case, is_new, tests: self.tests });
                shows
            })
        };
        let triple = start.call.triple(None).filter(|_| start.is_mir);
        let input = passlens_llvm::Reducible {
            text: &start.text,
            is_mir: start.is_mir,
            triple: triple.as_deref(),
        };
        self.obstacle = job.reduce(&input, time, stop, &mut is_interesting).err();
        best
    }
}

fn miscompile(exploration: Exploration, search: &Search) -> Option<Fault> {
    let mut wrong = search.in_passes(&exploration).into_iter().filter(Finding::is_wrong);
    let Finding { function, step, verdict: Verdict::Differs(found), .. } = wrong.next()? else {
        return None;
    };
    let trace = exploration.trace;
    let function = trace.functions.iter().position(|it| it.name == function)?;
    Some(Fault::Wrong(Miscompile::new(trace, function, step?, found)))
}
