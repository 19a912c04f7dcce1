//! Gives each step on IR its [`passlens_base::trace::Context`], which running it takes.
//!
//! A dump of a function lacks its types, globals, callees, attribute groups and metadata. The whole
//! module has them, but printing it at every pass costs the square of its size. So the modules that
//! a run prints anyway come first. Where those do not do, the command runs once more, and prints
//! the module only around the passes that changed something.

mod timeline;

use std::collections::BTreeSet;

use passlens_base::trace::{FunctionTrace, Language, Step, Trace};
use passlens_engine::Notice;
use passlens_log::Log;
use timeline::{Timeline, dumps_of, hides_its_result, needs_context};

use super::dump::FIRST_OF_BACK_END;
use super::{Depth, Functions};
use crate::{Finished, Job};

/// From this release on, LLVM prints before and after lists of passes that are given by number.
const WITH_PASS_NUMBERS: u32 = 22;
pub const NUMBER_THE_PASSES: &str = "print-pass-numbers";
const WHOLE_MODULES: &str = "print-module-scope";

/// The bytes of modules that LLVM may print for a command, and for a page that waits for its trace.
const BUDGET: usize = 192 << 20;
const BUDGET_OF_PAGE: usize = 48 << 20;
/// The back end prints to standard error a word at a time, which is this many times slower.
const COST_IN_BACK_END: usize = 8;

/// Runs the command again, with these flags of LLVM's. They have no dashes.
pub type Rerun<'a> = &'a dyn Fn(&[String]) -> Finished;

/// What the traced run has shown.
pub struct Shown<'a> {
    /// Logs, and modules alone, in order.
    pub texts: Vec<&'a str>,
    /// The numbers of the optimiser's passes that changed something.
    pub changes: Vec<usize>,
    /// The command prints only some functions.
    pub is_filtered: bool,
}

impl Job<'_> {
    pub(super) fn numbers_passes(&self) -> bool {
        self.scope.depth >= Depth::Context && self.llvm.major >= WITH_PASS_NUMBERS
    }

    fn can_afford(&self, bytes: usize) -> bool {
        bytes <= if self.scope.depth == Depth::Context { BUDGET } else { BUDGET_OF_PAGE }
    }

    fn wants_context_of(&self, symbol: &str) -> bool {
        match &self.scope.functions {
            Functions::Named(name) => passlens_demangle::is_named(symbol, name),
            _ => true,
        }
    }

    /// The passes that a log with [`NUMBER_THE_PASSES`] shows to have changed a wanted function.
    pub(super) fn changes_in(&self, log: &str) -> Vec<usize> {
        let (mut changes, mut running) = (vec![], None);
        for line in log.lines() {
            if let Some(pass) = line.strip_prefix(" Running pass ") {
                let (number, rest) = pass.split_once(' ').unwrap_or_default();
                let unit = rest.split_once(" on ").map_or("", |(_, unit)| unit);
                let unit = unit.rsplit(" in function ").next().unwrap_or(unit);
                let mut names = unit.trim_matches(['(', ')']).split(", ");
                let is_wanted = names.any(|it| it == "[module]" || self.wants_context_of(it));
                running = number.parse::<usize>().ok().filter(|_| is_wanted);
            } else if line.starts_with("*** IR ") && !line.ends_with(" ignored ***") {
                let is_idle =
                    line.ends_with(" no change ***") || line.ends_with(" filtered out ***");
                changes.extend(running.take().filter(|_| !is_idle));
            }
        }
        changes
    }

    /// An older LLVM prints only the loop for a loop pass, and takes no lists of numbers. There
    /// the trace itself is taken again, of whole modules. `take` gets the flags to add.
    pub(super) fn with_whole_functions(
        &self,
        take: impl Fn(&[String]) -> (Finished, Log),
    ) -> (Finished, Log) {
        let first = take(&[]);
        let is_old = self.scope.depth >= Depth::Context && !self.numbers_passes();
        let is_wanted = is_old && self.wants_whole_modules(&first.0, &first.1.trace);
        let second = is_wanted.then(|| take(&[WHOLE_MODULES.into()]));
        second.filter(|(run, _)| run.stopped.is_none()).unwrap_or(first)
    }

    fn wants_whole_modules(&self, run: &Finished, trace: &Trace) -> bool {
        let texts = [&run.output.stderr, &run.output.stdout].map(|it| String::from_utf8_lossy(it));
        let timeline = Timeline::new(texts.iter().map(AsRef::as_ref));
        let steps = trace.functions.iter().flat_map(|function| &function.steps);
        let on_ir = steps.filter(|step| trace.snapshots[step.after].language == Language::Ir);
        let dumps: usize =
            on_ir.map(|it| if is_of_back_end(it) { COST_IN_BACK_END } else { 2 }).sum();
        !self.is_served_by(&timeline, trace) && self.can_afford(dumps * timeline.largest())
    }

    /// Between two passes a callee may change, so a far module serves only a single pass.
    fn is_served_by(&self, timeline: &Timeline, trace: &Trace) -> bool {
        let passes: BTreeSet<_> = self.changes_to_ir(trace).map(|step| &step.pass.id).collect();
        passes.len() <= 1
            && self.subjects(trace).all(|function| {
                let spans = timeline.spans(function, &trace.snapshots);
                spans.iter().all(|it| it.1.is_some())
                    && !function.steps.iter().any(hides_its_result)
            })
    }

    fn subjects<'t>(&self, trace: &'t Trace) -> impl Iterator<Item = &'t FunctionTrace> {
        trace.functions.iter().filter(|function| self.wants_context_of(&function.name))
    }

    fn changes_to_ir<'t>(&self, trace: &'t Trace) -> impl Iterator<Item = &'t Step> {
        let steps = self.subjects(trace).flat_map(|function| &function.steps);
        let steps = steps.filter(|step| needs_context(step, &trace.snapshots));
        steps.filter(|step| trace.snapshots[step.after].language == Language::Ir)
    }

    /// The notice says that the module is too large.
    pub(super) fn add_contexts(
        &self,
        trace: &mut Trace,
        shown: &Shown,
        rerun: Rerun,
    ) -> Option<Notice> {
        let known = Timeline::new(shown.texts.iter().copied());
        if !self.numbers_passes() || self.is_served_by(&known, trace) {
            self.attach(trace, &known);
            return None;
        }
        let run = self.flags_for_modules(trace, shown, known.largest()).map(|flags| rerun(&flags));
        let Some(run) = run.filter(|run| run.stopped.is_none()) else {
            self.attach(trace, &known);
            let message = "The module is too large to print at each change, so some steps are run \
                           without their metadata and their callees. One function alone takes less.";
            return (self.scope.depth == Depth::Context)
                .then(|| Notice::new("no-context", message));
        };
        self.attach(trace, &Timeline::new(dumps_of(&run).iter().map(AsRef::as_ref)));
        None
    }

    /// `None` if they would print too much.
    fn flags_for_modules(&self, trace: &Trace, shown: &Shown, size: usize) -> Option<Vec<String>> {
        let (parts, dumps): (Vec<_>, Vec<usize>) =
            [self.around_optimiser(shown), self.around_back_end(trace)].into_iter().unzip();
        let common = vec![WHOLE_MODULES.into(), "print-inst-debug-locs".into()];
        self.can_afford(dumps.iter().sum::<usize>() * size)
            .then(|| [common, parts.concat()].concat())
    }

    /// The flags, and how many modules they print.
    fn around_optimiser(&self, shown: &Shown) -> (Vec<String>, usize) {
        let changes = shown.changes.clone();
        let (before, after) = match &self.scope.functions {
            // With a filter, `-print-after-pass-number` crashes on the functions that are left out.
            _ if shown.is_filtered => {
                (changes.iter().flat_map(|&it| [it, it + 1]).collect(), vec![])
            }
            Functions::Named(_) => (changes.clone(), changes),
            // Where every change is seen, the module after one is the module before the next.
            _ => (changes.iter().copied().take(1).collect(), changes),
        };
        let flag = |(side, numbers): (&str, &Vec<usize>)| {
            let list = Vec::from_iter(numbers.iter().map(usize::to_string)).join(",");
            (!list.is_empty()).then(|| format!("print-{side}-pass-number={list}"))
        };
        let flags = [("before", &before), ("after", &after)].into_iter().filter_map(flag);
        (flags.collect(), before.len() + after.len())
    }

    /// The flags, and their cost in modules of the optimiser's.
    fn around_back_end(&self, trace: &Trace) -> (Vec<String>, usize) {
        let changes = self.changes_to_ir(trace).filter(|step| is_of_back_end(step));
        let ids: BTreeSet<&str> = changes.map(|step| step.pass.id.as_str()).collect();
        let steps = || trace.functions.iter().flat_map(|function| &function.steps);
        let cost = COST_IN_BACK_END * steps().filter(|it| ids.contains(&*it.pass.id)).count();
        let ids = Vec::from_iter(ids).join(",");
        // A whole back end starts with a pass on the module, whose input serves all functions.
        let is_whole = steps().any(|step| step.pass.id == FIRST_OF_BACK_END);
        let (before, cost) = if is_whole { (FIRST_OF_BACK_END, cost) } else { (&*ids, 2 * cost) };
        let lists = [("before", before), ("after", &ids)].into_iter().filter(|it| !it.1.is_empty());
        (lists.map(|(side, ids)| format!("print-{side}={ids}")).collect(), cost)
    }

    fn attach(&self, trace: &mut Trace, timeline: &Timeline) {
        let Trace { functions, snapshots, .. } = trace;
        for function in functions.iter_mut().filter(|it| self.wants_context_of(&it.name)) {
            timeline.show_deleted_loops(function, snapshots);
            for (index, span) in timeline.spans(function, snapshots) {
                let step = &mut function.steps[index];
                step.context =
                    span.and_then(|it| timeline.context(step, it, snapshots)).map(Box::new);
            }
        }
    }
}

/// Only the old pass manager's passes have an id besides their title.
fn is_of_back_end(step: &Step) -> bool {
    step.pass.id != step.pass.title
}
