use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::trace::{
    Allocation, Context, InstId, Reason, SnapshotId, Snapshots, SolverMove, Storage,
};

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Trace {
    /// The target triple, where it is known.
    pub triple: Option<String>,
    /// The IR module that the functions come from, where it is known: their globals and signatures.
    #[serde(default)]
    pub module: Option<String>,
    /// For source code, the input's name as the locations of instructions spell it.
    #[serde(default)]
    pub source_file: Option<String>,
    pub functions: Vec<FunctionTrace>,
    pub snapshots: Snapshots,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FunctionTrace {
    pub name: String,
    /// The line of the input that the function starts on.
    pub source_line: Option<u32>,
    /// Only source code has this.
    #[serde(default)]
    pub definition: Option<Definition>,
    #[serde(default)]
    pub extent: Extent,
    /// The function as first seen, so that it shows even when no pass runs.
    pub initial: SnapshotId,
    pub steps: Vec<Step>,
    /// Of the MIR snapshots that have any. A machine dump holds its own.
    #[serde(default)]
    pub storage: Vec<(SnapshotId, Storage)>,
}

/// Where a function of source code comes from, and whether it lasts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Definition {
    pub file: Option<String>,
    pub line: Option<u32>,
    /// It is from a system header, or the compiler's own.
    pub system: bool,
    /// It ends as assembly. Otherwise it was inlined everywhere, or never used.
    pub emitted: bool,
}

/// How much of a function a Trace holds. Each further part costs a compile or more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Extent {
    /// Its name and its definition.
    Listed,
    /// Also its steps, with LLVM's remarks.
    Steps,
    /// Also the module, and the reasons that a replay confirms.
    #[default]
    Whole,
}

impl FunctionTrace {
    pub fn new(name: impl Into<String>, initial: SnapshotId, steps: Vec<Step>) -> Self {
        Self {
            name: name.into(),
            source_line: None,
            definition: None,
            extent: Extent::Whole,
            initial,
            steps,
            storage: vec![],
        }
    }

    /// Copies the snapshots that it names from one store to another, and renames them.
    pub fn move_snapshots(&mut self, from: &Snapshots, to: &mut Snapshots) {
        let mut moved = FxHashMap::default();
        let mut adopt = |id: &mut SnapshotId| {
            *id = *moved.entry(*id).or_insert_with(|| to.intern(from[*id].clone()));
        };
        adopt(&mut self.initial);
        self.storage.iter_mut().for_each(|(id, _)| adopt(id));
        for step in &mut self.steps {
            [&mut step.before, &mut step.after].into_iter().for_each(&mut adopt);
            if let Some(Replay::Differs { llvm, builtin }) = &mut step.replay {
                [llvm, builtin].into_iter().for_each(&mut adopt);
            }
            step.context.iter_mut().flat_map(|it| it.pieces_mut()).for_each(&mut adopt);
        }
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
    /// Only a real LLVM's changes to IR have this, and only if their modules are not too large.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<Box<Context>>,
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
            context: None,
        }
    }

    pub fn changed(&self) -> bool {
        self.before != self.after
    }
}
