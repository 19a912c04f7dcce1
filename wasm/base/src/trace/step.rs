use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trace::{Allocation, InstId, Reason, SnapshotId, Snapshots, SolverMove, Storage};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Trace {
    /// The target triple, where it is known.
    pub triple: Option<String>,
    /// The IR module that the functions come from, where it is known: their globals and signatures.
    #[serde(default)]
    pub module: Option<String>,
    pub functions: Vec<FunctionTrace>,
    pub snapshots: Snapshots,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FunctionTrace {
    pub name: String,
    /// The line of the input that the function starts on.
    pub source_line: Option<u32>,
    /// The function as first seen, so that it shows even when no pass runs.
    pub initial: SnapshotId,
    pub steps: Vec<Step>,
    /// Of the MIR snapshots that have any. A machine dump holds its own.
    #[serde(default)]
    pub storage: Vec<(SnapshotId, Storage)>,
}

impl FunctionTrace {
    pub fn new(name: impl Into<String>, initial: SnapshotId, steps: Vec<Step>) -> Self {
        Self { name: name.into(), source_line: None, initial, steps, storage: vec![] }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PassName {
    /// The name on a command line: `peephole-opt`.
    pub id: String,
    pub title: String,
}

impl PassName {
    /// Whether this is the pass of that id. Logs call `loop-vectorize` `LoopVectorizePass`.
    pub fn is(&self, id: &str) -> bool {
        let class = self.id.strip_suffix("Pass");
        self.id == id || class.is_some_and(|class| class.eq_ignore_ascii_case(&id.replace('-', "")))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Engine {
    Builtin,
    Llvm { version: String },
    Log,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum StepStatus {
    Ran,
    /// The pass cannot handle this function; `after` is `before`, and no later pass runs.
    Refused {
        cause: String,
    },
    /// The compiler crashed in this pass, its result is malformed, or the log ends inside it.
    Failed {
        cause: String,
    },
}

/// One pass, run once on one function.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub pass: PassName,
    pub engine: Engine,
    pub status: StepStatus,
    pub before: SnapshotId,
    pub after: SnapshotId,
    pub reasons: Vec<Reason>,
    pub origins: Vec<Origin>,
    pub solver: Vec<SolverMove>,
    pub allocation: Option<Box<Allocation>>,
    pub replay: Option<Replay>,
}

/// An instruction that a step made, and those of the snapshot before that it came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Origin {
    pub made: InstId,
    pub from: Vec<InstId>,
}

/// How the built-in pass of the same name fared on the input of a real LLVM's step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Replay {
    /// The outputs are equal, so the step's reasons hold for that LLVM.
    Confirmed,
    Differs {
        llvm: SnapshotId,
        builtin: SnapshotId,
    },
}

impl Step {
    /// A step that ran, and has nothing to say yet.
    pub fn new(pass: PassName, engine: Engine, before: SnapshotId, after: SnapshotId) -> Self {
        Self {
            pass,
            engine,
            status: StepStatus::Ran,
            before,
            after,
            reasons: vec![],
            origins: vec![],
            solver: vec![],
            allocation: None,
            replay: None,
        }
    }

    pub fn changed(&self) -> bool {
        self.before != self.after
    }
}
