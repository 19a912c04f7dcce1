//! What a survey hands out. These are the fields of `passlens loops --json`.

use std::fmt;

use passlens_engine::Notice;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The loops of one compile.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LoopSurvey")]
pub struct Survey {
    /// The main file, as rows name it.
    pub file: String,
    pub loops: Vec<Row>,
    pub notices: Vec<Notice>,
}

/// One copy of one loop. Sentences are plain text in which `backticks` mark code.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LoopRow")]
pub struct Row {
    pub file: String,
    pub line: u32,
    #[serde(rename = "lastLine")]
    pub last_line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// The text of that line.
    pub source: String,
    /// The symbol that holds the loop in the end.
    pub function: String,
    /// The call or the condition that this copy is for.
    pub serves: Option<String>,
    pub verdict: Verdict,
    pub width: Option<Width>,
    /// Whether the processor has a better verdict to give. An outer loop is never missed.
    pub missed: bool,
    #[serde(flatten)]
    pub cause: Cause,
    /// Further causes, and what wastes time in a loop that did vectorise.
    pub notes: Vec<Cause>,
    pub fixes: Vec<Fix>,
    /// What was compiled too, and is not offered.
    pub dropped: Vec<Dropped>,
    /// The loop's instructions, without those of its remainder.
    pub assembly: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "LoopVerdict")]
pub enum Verdict {
    TailPredicated,
    Vectorised,
    Scalar,
    /// Unrolled, deleted, or turned into a call.
    Gone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LoopWidth")]
pub struct Width {
    pub lanes: u32,
    /// The processor multiplies `lanes` by its `vscale`.
    pub scalable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LoopCause")]
pub struct Cause {
    /// The pass whose diff shows it.
    pub pass: String,
    /// `unknown` where no particular cause was found.
    pub rule: String,
    pub reason: String,
}

/// A change that was compiled, and gave a better verdict.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LoopFix")]
pub struct Fix {
    pub title: String,
    /// To follow the command's own.
    pub flags: Vec<String>,
    /// A unified diff.
    pub patch: Option<String>,
    pub assumes: Option<String>,
    pub verdict: Verdict,
    pub width: Option<Width>,
    pub before: Cost,
    pub after: Cost,
    /// What the interpreter made of the two versions.
    pub check: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "LoopCost")]
pub struct Cost {
    /// In one round of the machine's loop.
    pub instructions: u32,
    /// The iterations of the source's loop that such a round does.
    pub elements: u32,
    /// An estimate by `llvm-mca`.
    pub cycles_per_element: f64,
    /// The processor whose timing that estimate uses.
    pub model: String,
    /// Of the loop and its remainders.
    pub bytes: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "LoopDropped")]
pub struct Dropped {
    pub title: String,
    /// A clause.
    pub why: String,
}

impl Verdict {
    /// Higher is better. A loop that is gone is as good as a vectorised one, unless it was missed.
    pub fn rank(self, missed: bool) -> u8 {
        match self {
            Self::TailPredicated => 2,
            Self::Vectorised => 1,
            Self::Gone if !missed => 1,
            Self::Gone | Self::Scalar => 0,
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TailPredicated => "tail-predicated",
            Self::Vectorised => "vectorised",
            Self::Scalar => "scalar",
            Self::Gone => "gone",
        })
    }
}

impl fmt::Display for Width {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.scalable { "vscale x " } else { "" }, self.lanes)
    }
}
