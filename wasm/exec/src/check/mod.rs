//! Runs both sides of a pair on many inputs, and says what that showed.

mod compare;
mod parting;
mod selection;
mod shrink;
mod steering;

use std::collections::BTreeMap;

use passlens_base::trace::{FunctionTrace, Language, Snapshot, Step, StepStatus, Trace};
use schemars::JsonSchema;
use serde::Serialize;

pub use compare::{Difference, DifferenceKind};
pub(crate) use compare::{Finding, ending, judge};
pub(crate) use selection::Selection;

use self::steering::Steering;
use crate::shape::Shape;
use crate::{Bits, Input, Pair, Side, Surroundings};

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub runs: u32,
    /// The most instructions that the first side executes in one run.
    pub fuel: u32,
}

impl Default for Effort {
    fn default() -> Self {
        Self { runs: 200, fuel: 20_000 }
    }
}

/// A check has the fuel of this many whole runs, so that endless loops do not take long.
const FUEL_IN_RUNS: u64 = 25;
/// The steered inputs have as much as this, whatever the seeded ones took.
const STEERED_FUEL_IN_RUNS: u64 = 8;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Verdict {
    /// This is no proof, unless it is exhaustive.
    NoDifference {
        /// Those in which the first side did something defined, and ended. With none, it has
        /// undefined behaviour whatever its input, and anything may stand for it.
        runs: u32,
        /// The labels of the blocks that no such run entered, before and after.
        unreached: [Vec<String>; 2],
        /// The instructions executed in all those runs, before and after.
        executed: [u64; 2],
        /// The inputs have so few bits that all were tried.
        exhaustive: bool,
    },
    Differs(Counterexample),
    /// The sides could be run, but that showed neither a fault nor its absence.
    Undecided {
        /// A clause, in which `backticks` mark code.
        cause: String,
    },
    CouldNotExecute {
        /// A clause, in which `backticks` mark code.
        cause: String,
    },
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Counterexample {
    /// The name of each argument of the input.
    pub parameters: Vec<String>,
    pub input: Input,
    pub difference: Difference,
    /// What else the run was given, as clauses: "`%p + 4` holds 7".
    pub given: Vec<String>,
    /// The first instruction at which the sides part, before and after.
    pub parting: Box<[Option<Parting>; 2]>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Parting {
    /// The line of the snapshot, from 0.
    pub line: u32,
    pub text: String,
    /// What it gave.
    pub value: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct StepVerdict {
    pub step: usize,
    pub verdict: Verdict,
}

impl Verdict {
    /// Checks a pair, unless the error names what kept it from loading.
    pub fn of(surroundings: &Surroundings, pair: Result<Pair, String>, effort: Effort) -> Self {
        pair.map_or_else(
            |what| Self::without_semantics(&what),
            |pair| check(surroundings, &pair, effort),
        )
    }

    pub(crate) fn without_semantics(what: &str) -> Self {
        Self::CouldNotExecute { cause: format!("passlens has no semantics for {what}") }
    }
}

/// Checks each step that changed the function, in order. Printing assembly is no such step.
pub fn check_steps<'a>(
    surroundings: &'a Surroundings,
    trace: &'a Trace,
    function: &'a FunctionTrace,
    effort: Effort,
) -> impl Iterator<Item = StepVerdict> + 'a {
    let steps = function.steps.iter().enumerate().filter(|(_, step)| is_checked(trace, step));
    steps.map(move |(index, step)| {
        let pair = Pair::of_step(surroundings, trace, function, step);
        StepVerdict { step: index, verdict: Verdict::of(surroundings, pair, effort) }
    })
}

pub fn is_checked(trace: &Trace, step: &Step) -> bool {
    let is_assembly = trace.snapshots[step.after].language == Language::Assembly;
    // A pass that makes or deletes a function has only one side.
    let has_both = [step.before, step.after].iter().all(|&id| !trace.snapshots[id].text.is_empty());
    let is_whole = has_both && !is_abandoned(&trace.snapshots[step.after]);
    step.changed() && step.status == StepStatus::Ran && !is_assembly && is_whole
}

/// Where GlobalISel gives up, it throws away what it has made, and the other selector starts anew.
pub(crate) fn is_abandoned(snapshot: &Snapshot) -> bool {
    if snapshot.language != Language::MachineDump {
        return false;
    }
    let Some((header, blocks)) = snapshot.text.split_once("bb.") else { return true };
    let is_opcode =
        |word: &&str| word.starts_with(char::is_uppercase) && !matches!(*word, "COPY" | "End");
    let mut opcodes =
        blocks.lines().filter_map(|line| line.split_whitespace().find(is_opcode)).peekable();
    header.contains("FailedISel")
        && (opcodes.peek().is_none() || opcodes.any(|it| it.starts_with("G_")))
}

fn check(surroundings: &Surroundings, pair: &Pair, effort: Effort) -> Verdict {
    if let Some(rewrite) = pair.rewrite() {
        return rewrite.check(effort);
    }
    let labels = [Side::Before, Side::After].map(|side| pair.program(side).labels());
    let mut reached = labels.each_ref().map(|labels| vec![false; labels.len()]);
    let (mut runs, mut executed, mut unsupported) = (0, [0; 2], None);
    let mut excuses = BTreeMap::<String, u32>::new();
    let mut budget = u64::from(effort.fuel) * FUEL_IN_RUNS;
    let mut hinted = None;
    let counterexample = |(start, difference)| {
        let (start, difference) =
            shrink::shrink(surroundings, pair, start, difference, effort.fuel);
        let parameters = pair.parameters.iter().map(|it| it.name.clone()).collect();
        let input = start.as_input(&pair.parameters);
        let holds = |&(at, word): &(u32, Bits)| {
            let place = pair.describe(surroundings, &start, at.into());
            format!("`{place}` holds {}", Shape::WORD.text(word))
        };
        let given = start.pinned.iter().map(holds).collect();
        let parting = parting::find(pair, &start, &difference).into();
        Verdict::Differs(Counterexample { parameters, input, difference, given, parting })
    };
    let mut steering = Steering::new(pair);
    for seed in 0..effort.runs.saturating_mul(2) {
        if seed == effort.runs {
            budget = budget.max(u64::from(effort.fuel) * STEERED_FUEL_IN_RUNS);
        }
        let start = match seed < effort.runs {
            true => Some(steering.seeded(seed)),
            false => steering.next_input().filter(|_| budget > 0),
        };
        let Some(start) = start else { break };
        // Once the budget is spent, only short runs count.
        let fuel = budget.clamp((effort.fuel / 20).into(), effort.fuel.into()) as u32;
        let trial = judge(surroundings, pair, &start, fuel);
        budget = budget.saturating_sub(trial.executed[0].max(trial.executed[1]).into());
        steering.note_fields(&trial.fields, trial.executed[0] == fuel);
        match trial.finding {
            Finding::Same => {
                runs += 1;
                for side in 0..2 {
                    executed[side] += u64::from(trial.executed[side]);
                    trial.blocks[side].iter().for_each(|&block| reached[side][block] = true);
                }
                let [blocks, _] = trial.blocks;
                steering.note(start, blocks);
            }
            // An input that breaks a known assumption must not hide a fault on one that keeps it.
            Finding::Differs(difference) if difference.hint.is_some() => {
                hinted.get_or_insert((start, difference));
            }
            Finding::Differs(difference) => return counterexample((start, difference)),
            Finding::Unsupported(what) => unsupported = unsupported.or(Some(what)),
            Finding::Void(excuse) => *excuses.entry(excuse).or_default() += 1,
        }
    }
    if let Some(found) = hinted {
        return counterexample(found);
    }
    if let Some(what) = unsupported {
        return Verdict::without_semantics(&what);
    }
    if runs == 0 {
        let excuse = excuses.into_iter().max_by_key(|(_, count)| *count).unwrap_or_default().0;
        return Verdict::CouldNotExecute { cause: format!("no run could be compared: {excuse}") };
    }
    let unreached = [0, 1].map(|side| {
        let missed = labels[side].iter().zip(&reached[side]).filter(|(_, reached)| !**reached);
        missed.map(|(label, _)| label.clone()).collect()
    });
    Verdict::NoDifference { runs, unreached, executed, exhaustive: false }
}
