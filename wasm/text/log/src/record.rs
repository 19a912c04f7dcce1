//! The steps that have been read, kept small, and what they are handed over as.

use passlens_base::source::Diagnostic;
use passlens_base::trace::{
    Engine, FunctionTrace, Gap, PassName, Reason, SnapshotId, Snapshots, Step, StepStatus, Trace,
};

use crate::Log;
use crate::banner::id_of;
use crate::history::History;

/// An index into `Record::passes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassId(pub u32);

#[derive(Clone, Copy)]
pub struct Entry {
    pub pass: PassId,
    pub before: SnapshotId,
    pub after: SnapshotId,
    pub caveat: Option<Caveat>,
}

/// Why a step's snapshots are not simply the pass's input and output.
#[derive(Clone, Copy)]
pub enum Caveat {
    InputUnseen,
    ResultUnseen,
    ResultFromLaterDump,
    /// Its input is from before this earlier pass.
    Includes(PassId),
    /// Its input is unknown, because the log shows only loops since this pass changed one.
    OnlyLoopsSince(PassId),
    /// Of its input, only one loop is known.
    LoopOnly,
    /// An index into `Record::failures`.
    Failed(u32),
}

#[derive(Default)]
pub struct Record {
    pub triple: Option<String>,
    pub passes: Vec<PassName>,
    pub functions: Vec<History>,
    pub failures: Vec<String>,
    pub snapshots: Snapshots,
    pub diagnostics: Vec<Diagnostic>,
    /// The whole result, where the input was a condensed trace and no log.
    pub expanded: Option<Trace>,
}

/// A legacy pass that is not registered has only a title, and a pass of the new manager only a class.
pub fn pass_name(text: &str) -> PassName {
    let (title, id) = id_of(text).unwrap_or((text, text));
    PassName { id: id.to_owned(), title: title.to_owned() }
}

impl Record {
    pub fn pass(&self, id: PassId) -> &PassName {
        &self.passes[id.0 as usize]
    }

    pub fn into_log(self) -> Log {
        if let Some(trace) = self.expanded {
            return Log { trace, diagnostics: self.diagnostics };
        }
        let function = |history: &History| {
            let steps = history.steps.iter().map(|entry| self.step(entry)).collect();
            FunctionTrace::new(&history.name, history.initial, steps)
        };
        let functions = self.functions.iter().map(function).collect();
        let trace =
            Trace { triple: self.triple, functions, snapshots: self.snapshots, ..Trace::default() };
        Log { trace, diagnostics: self.diagnostics }
    }

    pub fn into_list(mut self) -> StepList {
        StepList { diagnostics: std::mem::take(&mut self.diagnostics), record: self }
    }

    fn step(&self, entry: &Entry) -> Step {
        let mut step =
            Step::new(self.pass(entry.pass).clone(), Engine::Log, entry.before, entry.after);
        let (gap, message) = match entry.caveat {
            None => return step,
            Some(Caveat::Failed(index)) => {
                step.status = StepStatus::Failed { cause: self.failures[index as usize].clone() };
                return step;
            }
            Some(Caveat::InputUnseen) => (
                Gap::Input,
                "The log does not show this function before this pass.".to_owned(),
            ),
            Some(Caveat::ResultUnseen) => (
                Gap::Result,
                "The log does not show what this pass left, so it may have changed the function.".to_owned(),
            ),
            Some(Caveat::ResultFromLaterDump) => (
                Gap::LaterDump,
                "This pass printed nothing, so its result is the next dump, which a later pass may have changed too.".to_owned(),
            ),
            Some(Caveat::OnlyLoopsSince(pass)) => (
                Gap::Input,
                format!(
                    "This pass's input is unknown, and so is whether it changed anything: since `{}`, the log shows only loops. `-print-loop-func-scope` shows whole functions.",
                    self.pass(pass).id
                ),
            ),
            Some(Caveat::LoopOnly) => (
                Gap::LoopOnly,
                "The log shows only one loop of this pass's input, so what it did to the rest is unknown. `-print-loop-func-scope` shows whole functions.".to_owned(),
            ),
            Some(Caveat::Includes(pass)) => (
                Gap::EarlierChanges,
                format!(
                    "The log does not show the whole function after `{}`, so this diff may hold changes made since then.",
                    self.pass(pass).id
                ),
            ),
        };
        step.reasons.push(Reason::warning(gap.rule(), message));
        step
    }
}

/// A log's steps, without their texts.
pub struct StepList {
    record: Record,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListedStep<'a> {
    pub function: &'a str,
    pub pass: &'a PassName,
    pub changed: bool,
}

impl StepList {
    /// In the order of a Trace: function by function.
    pub fn steps(&self) -> impl Iterator<Item = ListedStep<'_>> {
        let functions = self.record.expanded.iter().flat_map(|trace| &trace.functions);
        let expanded = functions.flat_map(|function| {
            let steps = function.steps.iter();
            steps.map(|it| ListedStep {
                function: &function.name,
                pass: &it.pass,
                changed: it.changed(),
            })
        });
        expanded.chain(self.record.functions.iter().flat_map(|history| {
            history.steps.iter().map(|entry| ListedStep {
                function: &history.name,
                pass: self.record.pass(entry.pass),
                changed: entry.before != entry.after,
            })
        }))
    }
}
