//! As much of a Trace as the page's lists need.

use std::collections::BTreeMap;

use passlens_base::source::{Diagnostic, Format};
use passlens_base::trace::{
    Definition, Engine, Extent, FunctionTrace, Language, Outcome, PassName, Replay, SnapshotId,
    Snapshots, Step, StepStatus, Trace,
};
use passlens_engine::{Description, Exploration, Notice};
use passlens_lit::TestResult;
use schemars::JsonSchema;
use serde::Serialize;

use crate::names::ReadableName;

/// An Exploration without its snapshots and steps.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    format: Format,
    description: Description,
    diagnostics: Vec<Diagnostic>,
    test: Option<TestResult>,
    run: Option<usize>,
    command: Option<String>,
    notices: Vec<Notice>,
    source_file: Option<String>,
    functions: Vec<FunctionSummary>,
}

/// What one function's part of a trace changes in its Overview.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Addition {
    pub diagnostics: Vec<Diagnostic>,
    pub notices: Vec<Notice>,
    pub function: FunctionSummary,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FunctionSummary {
    name: String,
    readable: Option<ReadableName>,
    /// It is from a system header or, where that is unknown, has a standard library's name.
    library: bool,
    source_line: Option<u32>,
    definition: Option<Definition>,
    extent: Extent,
    initial: SnapshotId,
    steps: usize,
    changed: bool,
    failed: bool,
    /// Some pass would not run on it.
    refused: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct StepSummary {
    pass: PassName,
    /// Which run of this pass on this function it is, from 1.
    occurrence: u32,
    engine: Engine,
    status: StepStatus,
    before: SnapshotId,
    after: SnapshotId,
    /// That of its result.
    language: Option<Language>,
    replay: Option<Replay>,
    reasons: usize,
    warns: bool,
    allocates: bool,
}

impl Overview {
    pub fn split(exploration: Exploration) -> (Self, Trace) {
        let Exploration { format, description, diagnostics, test, run, command, trace, notices } =
            exploration;
        let functions = trace.functions.iter().map(FunctionSummary::of).collect();
        let source_file = trace.source_file.clone();
        let overview = Self {
            format,
            description,
            diagnostics,
            test,
            run,
            command,
            notices,
            source_file,
            functions,
        };
        (overview, trace)
    }
}

impl FunctionSummary {
    pub fn of(function: &FunctionTrace) -> Self {
        let failed = |step: &Step| matches!(step.status, StepStatus::Failed { .. });
        let refused = |step: &Step| matches!(step.status, StepStatus::Refused { .. });
        let readable = ReadableName::of(&function.name);
        let is_library = |name: &ReadableName| passlens_demangle::is_of_a_library(&name.full);
        Self {
            name: function.name.clone(),
            library: match &function.definition {
                Some(definition) => definition.system,
                None => readable.as_ref().is_some_and(is_library),
            },
            readable,
            source_line: function.source_line,
            definition: function.definition.clone(),
            extent: function.extent,
            initial: function.initial,
            steps: function.steps.len(),
            changed: function.steps.iter().any(Step::changed),
            failed: function.steps.iter().any(failed),
            refused: function.steps.iter().any(refused),
        }
    }
}

impl StepSummary {
    pub fn of_all(steps: &[Step], snapshots: &Snapshots) -> Vec<Self> {
        let mut runs = BTreeMap::new();
        let summaries = steps.iter().map(|step| Self {
            pass: step.pass.clone(),
            occurrence: *runs.entry(&step.pass.id).and_modify(|count| *count += 1).or_insert(1),
            engine: step.engine.clone(),
            status: step.status.clone(),
            before: step.before,
            after: step.after,
            language: snapshots.get(step.after).map(|it| it.language),
            replay: step.replay.clone(),
            reasons: step.reasons.len(),
            allocates: step.allocation.is_some(),
            warns: step.reasons.iter().any(|reason| reason.outcome == Outcome::Warning),
        });
        summaries.collect()
    }
}
