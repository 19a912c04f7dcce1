//! What a comparison hands out. These are the fields of `passlens compare --json`.
//!
//! Whatever comes in twos is the old side's, then the new side's. Sentences are plain text in which
//! `backticks` mark code.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt;

use passlens_base::words::count;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kinds;

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ComparisonReport")]
pub struct Report {
    /// The title of each LLVM.
    pub builds: [String; 2],
    pub new_flags: Vec<String>,
    /// Unless the report is of all shards.
    pub shards: Option<Shards>,
    /// The inputs of which at least one command ran on both sides.
    pub compared: usize,
    /// Crashes and counterexamples first, then what got worse.
    pub changes: Vec<Change>,
    pub kinds: Vec<Kind>,
    /// The inputs for which two releases differ only in spelling, numbering or what Compact hides.
    pub respelled: Vec<String>,
    /// The inputs with a command that could not be compared.
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Shards {
    /// From 1.
    pub present: Vec<usize>,
    pub count: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Skipped {
    pub test: String,
    pub cause: String,
}

/// What one input adds to a report.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub is_compared: bool,
    pub changes: Vec<Change>,
    pub is_respelled: bool,
    /// Why a command could not be compared.
    pub obstacle: Option<String>,
}

/// One function under one command, or the rest of that command's output.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ComparedChange")]
pub struct Change {
    /// The same for as long as the test and the difference are.
    pub id: String,
    pub test: String,
    pub function: Option<String>,
    pub readable_name: Option<String>,
    /// The first pass whose result differs for good. Without one, `note` says why.
    pub pass: Option<String>,
    /// That run of the pass, as the explorer's address names it.
    pub step: Option<String>,
    pub note: Option<String>,
    pub concern: Concern,
    /// The RUN lines, from 1, that all give this difference.
    pub runs: Vec<usize>,
    /// Those of the first such line, without their files.
    pub commands: [String; 2],
    /// Whether the whole test passes. `None` for a file that is no test, or one that cannot run.
    pub passes: [Option<bool>; 2],
    #[serde(flatten)]
    pub cost: Cost,
    pub verify: Option<Check>,
    pub edit: Edit,
    /// Of the results, in the form of `passlens trace`.
    pub diff: String,
    /// Right after `pass`.
    pub pass_diff: Option<String>,
    /// Of what the command wrote besides its functions.
    pub other_diff: Option<String>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
pub enum Concern {
    /// The new side crashes, fails or hangs where the old one does not.
    Crash,
    Counterexample,
    Worse,
    #[default]
    Neutral,
    Better,
}

/// `None` where it is not known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ComparedCost")]
pub struct Cost {
    pub instructions: Option<[u32; 2]>,
    pub bytes: Option<[u32; 2]>,
    /// Stores and loads of values for which there was no register.
    pub spills: Option<[u32; 2]>,
    pub vector_loops: Option<[u32; 2]>,
    pub tail_predicated_loops: Option<[u32; 2]>,
}

/// What running both results on the same inputs showed.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ComparedCheck")]
pub struct Check {
    pub kind: CheckKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum CheckKind {
    NoDifference,
    Differs,
    Unknown,
}

/// What the pass did differently. Changes with equal edits are alike.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Edit {
    pub shape: Shape,
    /// The opcodes of which the new side has fewer, and more.
    pub lost: Vec<String>,
    pub gained: Vec<String>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "EditShape")]
pub enum Shape {
    Fails,
    Recovers,
    More,
    Fewer,
    Replaced,
    Moved,
    Operands,
    Details,
    /// Only one side has the function.
    Lone,
    #[default]
    Elsewhere,
    Spelling,
}

/// Changes of one pass that are alike.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "ChangeKind")]
pub struct Kind {
    pub pass: Option<String>,
    pub title: String,
    /// That of its first change.
    pub concern: Concern,
    pub tests: usize,
    /// Indexes into the report's changes.
    pub changes: Vec<usize>,
    /// The sums over those.
    pub cost: Cost,
}

impl Report {
    pub fn new(builds: [String; 2], new_flags: Vec<String>, shards: Option<Shards>) -> Self {
        let (changes, kinds, respelled, skipped) = Default::default();
        Self { builds, new_flags, shards, compared: 0, changes, kinds, respelled, skipped }
    }

    pub fn add(&mut self, test: &str, outcome: Outcome) {
        self.compared += usize::from(outcome.is_compared);
        self.changes.extend(outcome.changes);
        self.respelled.extend(outcome.is_respelled.then(|| test.to_owned()));
        self.skipped.extend(outcome.obstacle.map(|cause| Skipped { test: test.into(), cause }));
    }

    /// Takes in the report of other shards.
    pub fn merge(&mut self, other: Self) -> Result<(), String> {
        if (&self.builds, &self.new_flags) != (&other.builds, &other.new_flags) {
            return Err(format!("it compares {}, and not {}", other.subject(), self.subject()));
        }
        let (Some(ours), Some(theirs)) = (&mut self.shards, other.shards) else {
            return Err("only reports that were made with `--num-shards` can be merged".into());
        };
        if ours.count != theirs.count {
            return Err(format!("it is one of {} shards, and not of {}", theirs.count, ours.count));
        }
        if let Some(shard) = theirs.present.iter().find(|it| ours.present.contains(it)) {
            return Err(format!("shard {shard} is there already"));
        }
        ours.present.extend(theirs.present);
        ours.present.sort_unstable();
        self.compared += other.compared;
        self.changes.extend(other.changes);
        self.respelled.extend(other.respelled);
        self.skipped.extend(other.skipped);
        Ok(())
    }

    /// Puts all in order, whichever order it came in, and groups the changes.
    pub fn finish(&mut self) {
        self.shards.take_if(|shards| shards.present.len() == shards.count);
        self.respelled.sort();
        self.skipped.sort_by(|a, b| a.test.cmp(&b.test));
        self.changes.sort_by_cached_key(|it| {
            (it.concern, Reverse(it.cost.loss()), it.test.clone(), it.runs.clone(), it.id.clone())
        });
        self.kinds = kinds::of(&self.changes);
    }

    /// `LLVM 19.1.7 with LLVM 22.1.8`.
    pub fn subject(&self) -> String {
        let ([old, new], flags) = (&self.builds, self.new_flags.join(" "));
        match (old == new, flags.is_empty()) {
            (true, true) => format!("two builds of {old}"),
            (true, false) => format!("{old} without and with `{flags}`"),
            (false, true) => format!("{old} with {new}"),
            (false, false) => format!("{old} with {new} and `{flags}`"),
        }
    }

    /// The report in a few sentences.
    pub fn summary(&self) -> String {
        let tests: BTreeSet<_> = self.changes.iter().map(|change| &change.test).collect();
        let mut text = format!("{} of {} changed", tests.len(), count(self.compared, "file"));
        if !self.changes.is_empty() {
            let (changes, kinds) = (self.changes.len(), self.kinds.len());
            text += &format!(": {} of {}", count(changes, "change"), count(kinds, "kind"));
            for same in self.changes.chunk_by(|a, b| a.concern == b.concern) {
                text += &format!(", {} {}", same.len(), same[0].concern.as_counted(same.len()));
            }
        }
        text += ".";
        if !self.respelled.is_empty() {
            text += &format!(" In {} more, only the spelling differs.", self.respelled.len());
        }
        if !self.skipped.is_empty() {
            text += &format!(" {} could not be compared in full.", self.skipped.len());
        }
        if let Some(Shards { present, count }) = &self.shards {
            text += &format!(" This is only {} of {count} shards.", present.len());
        }
        text
    }
}

impl Change {
    /// It is accepted only by name.
    pub fn is_alarming(&self) -> bool {
        self.concern <= Concern::Counterexample
    }

    /// What a list says of it after its name.
    pub fn brief(&self) -> String {
        match (self.concern, &self.verify, &self.note) {
            (Concern::Counterexample, Some(check), _) => check.text.clone(),
            (Concern::Crash, _, Some(note)) => note.clone(),
            (.., Some(note)) if self.cost == Cost::default() => note.clone(),
            _ => self.cost.to_string(),
        }
    }
}

impl Concern {
    fn as_counted(self, number: usize) -> &'static str {
        match self {
            Self::Crash if number > 1 => "crashes",
            Self::Counterexample if number > 1 => "counterexamples",
            _ => self.name(),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Crash => "crash",
            Self::Counterexample => "counterexample",
            Self::Worse => "worse",
            Self::Neutral => "neutral",
            Self::Better => "better",
        }
    }
}

impl Cost {
    /// Each part with its name, and 1 if more of it is worse. The weightiest is first.
    pub fn parts(&self) -> [(&'static str, Option<[u32; 2]>, i64); 5] {
        [
            ("tail-predicated loops", self.tail_predicated_loops, -1),
            ("vector loops", self.vector_loops, -1),
            ("spills", self.spills, 1),
            ("instructions", self.instructions, 1),
            ("bytes", self.bytes, 1),
        ]
    }

    fn loss(&self) -> [i64; 5] {
        self.parts().map(|(_, sides, sign)| {
            sides.map_or(0, |[old, new]| sign * (i64::from(new) - i64::from(old)))
        })
    }

    /// Loops decide, since a vector loop is longer than a scalar one. Otherwise any growth is worse.
    pub fn concern(&self) -> Concern {
        let loss = self.loss();
        let (loops, size) = loss.split_at(2);
        match [loops, size].into_iter().find(|part| part.iter().any(|&it| it != 0)) {
            None => Concern::Neutral,
            Some(part) if part.iter().any(|&it| it > 0) => Concern::Worse,
            Some(_) => Concern::Better,
        }
    }

    pub(crate) fn plus(self, other: &Self) -> Self {
        let sum = |a: Option<[u32; 2]>, b: Option<[u32; 2]>| {
            a.zip(b).map(|(a, b)| [0, 1].map(|side| a[side].saturating_add(b[side]))).or(a).or(b)
        };
        Self {
            instructions: sum(self.instructions, other.instructions),
            bytes: sum(self.bytes, other.bytes),
            spills: sum(self.spills, other.spills),
            vector_loops: sum(self.vector_loops, other.vector_loops),
            tail_predicated_loops: sum(self.tail_predicated_loops, other.tail_predicated_loops),
        }
    }
}

/// The parts that changed.
impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let changed = self.parts().into_iter().filter_map(|(name, sides, _)| {
            sides.filter(|[old, new]| old != new).map(|[old, new]| format!("{name} {old} → {new}"))
        });
        match (changed.collect::<Vec<_>>().join(", "), self.instructions) {
            (text, Some([same, _])) if text.is_empty() => {
                write!(f, "still {}", count(same as usize, "instruction"))
            }
            (text, _) => f.write_str(&text),
        }
    }
}
