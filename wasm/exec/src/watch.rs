//! One run of both sides, to look at from any instruction.
//!
//! Nothing is kept: to go back, the run starts again and stops sooner.

use schemars::JsonSchema;
use serde::Serialize;

use crate::check::{Finding, ending, judge};
use crate::lanes::Lane;
use crate::memory::{LINE, Memory};
use crate::program::{Run, Runner};
use crate::shape::lane_text;
use crate::world::{End, Named};
use crate::{Difference, Effort, Input, Pair, Side, Surroundings, address};

const MOST_VALUES: usize = 200;
const MOST_ROWS: usize = 64;

/// What came of one input.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Watch {
    /// Before and after.
    pub sides: [Course; 2],
    pub difference: Option<Difference>,
    /// Why the two sides cannot be compared on this input.
    pub void: Option<String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Course {
    /// The snapshot's line, from 0, of each instruction that was executed.
    pub lines: Vec<Option<u32>>,
    /// It completes "it …".
    pub ending: String,
    pub results: Vec<Value>,
}

/// One side, after some number of instructions.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Moment {
    pub values: Vec<Value>,
    /// The rows that have been touched, or those around the latest access if they are many.
    pub memory: Vec<MemoryRow>,
    /// Each with its arguments: `@f($r0 = 7)`.
    pub calls: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Value {
    /// Empty for the result of an IR function.
    pub name: String,
    pub lane_bits: u32,
    /// The lowest first; a scalar has one.
    pub lanes: Vec<LaneValue>,
    /// The last instruction changed it.
    pub changed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct LaneValue {
    /// `?` if it is undefined.
    pub text: String,
    /// False if a predicate kept the latest write from this lane.
    pub active: bool,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct MemoryRow {
    /// Such as `%p + 16`.
    pub address: String,
    pub cells: Vec<MemoryCell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct MemoryCell {
    pub text: String,
    pub read: bool,
    pub written: bool,
    /// The last instruction changed it, or was the first to touch it.
    pub changed: bool,
}

fn value(named: &Named) -> Value {
    let lane = named.shape.lane;
    let lanes = named.shape.lanes(named.bits).zip(0u32..).map(|(bits, index)| LaneValue {
        text: lane_text(lane, bits),
        active: named
            .active
            .is_none_or(|bytes| bytes.unbounded_shr(index * lane.bits / 8) & 1 != 0),
    });
    Value { name: named.name.clone(), lane_bits: lane.bits, lanes: lanes.collect(), changed: false }
}

impl Pair {
    /// An error says what is wrong with the input.
    pub fn watch(&self, surroundings: &Surroundings, input: &Input) -> Result<Watch, String> {
        let (start, fuel) = (self.start_of(input)?, Effort::default().fuel);
        let course = |side| {
            let (mut state, mut lines) = (self.start(side, &start), vec![]);
            let mut step = |_| {
                lines.push(state.line());
                state.step()
            };
            let end = (0..fuel).try_for_each(&mut step).err().unwrap_or(End::OutOfFuel);
            let run = Run { state, end, executed: lines.len() as u32 };
            Course {
                lines,
                ending: ending(&run.end, run.executed),
                results: run.state.results().iter().map(value).collect(),
            }
        };
        let finding = match self.rewrite() {
            Some(rewrite) => rewrite.judge(&start, fuel),
            None => judge(surroundings, self, &start, fuel).finding,
        };
        let (difference, void) = match finding {
            Finding::Same => (None, None),
            Finding::Differs(difference) => (Some(difference), None),
            Finding::Unsupported(what) => {
                (None, Some(format!("passlens has no semantics for {what}")))
            }
            Finding::Void(excuse) => (None, Some(excuse)),
        };
        Ok(Watch { sides: [Side::Before, Side::After].map(course), difference, void })
    }

    /// Memory is shown in cells of `cell_bits`: 8, 16 or 32.
    pub fn moment(
        &self,
        surroundings: &Surroundings,
        input: &Input,
        (side, executed): (Side, u32),
        cell_bits: u32,
    ) -> Result<Moment, String> {
        let start = self.start_of(input)?;
        let executed = executed.min(Effort::default().fuel);
        let Run { mut state, end, .. } = self.run(side, &start, executed.saturating_sub(1));
        let earlier = (values(&*state), state.world().memory.clone());
        if executed > 0 && end == End::OutOfFuel {
            let _ = state.step();
        }
        let mut values = values(&*state);
        for value in &mut values {
            value.changed = !earlier.0.contains(value);
        }
        let cell = Lane::signed(cell_bits.clamp(8, 32).next_power_of_two());
        let describe = |at| self.describe(surroundings, &start, at);
        let calls = state.world().calls.iter().map(|call| {
            let arguments =
                call.arguments.iter().map(|it| format!("{} = {}", it.name, it.shape.text(it.bits)));
            format!("{}({})", call.callee, arguments.collect::<Vec<_>>().join(", "))
        });
        let memory = rows(&earlier.1, &state.world().memory, cell, describe);
        Ok(Moment { values, memory, calls: calls.collect() })
    }
}

fn values(state: &dyn Runner) -> Vec<Value> {
    let all = state.values();
    all[all.len().saturating_sub(MOST_VALUES)..].iter().map(value).collect()
}

fn rows(
    earlier: &Memory,
    now: &Memory,
    cell: Lane,
    describe: impl Fn(u64) -> String,
) -> Vec<MemoryRow> {
    let bytes = cell.bits / 8;
    let cell_at = |memory: &Memory, start, index: u32| {
        let (line, mask) = (memory.line(start), ((1 << bytes) - 1) << (index * bytes));
        let text = lane_text(cell, memory.in_order(line.bytes.lane(index, cell.bits), bytes));
        MemoryCell {
            text,
            read: line.read & mask != 0,
            written: line.written & mask != 0,
            changed: false,
        }
    };
    let row = |start| {
        let cells = (0..LINE as u32 / bytes).map(|index| {
            let cell = cell_at(now, start, index);
            MemoryCell { changed: cell != cell_at(earlier, start, index), ..cell }
        });
        MemoryRow { address: describe(start), cells: cells.collect() }
    };
    let lines: Vec<_> =
        now.touched().filter(|(at, _)| !(address::POOL..address::CODE).contains(at)).collect();
    let is_new = |(start, line): &(u64, &_)| earlier.line(*start) != **line;
    let latest = lines.iter().position(is_new).unwrap_or(0);
    let first = latest.saturating_sub(MOST_ROWS / 2).min(lines.len().saturating_sub(MOST_ROWS));
    lines.iter().skip(first).take(MOST_ROWS).map(|(start, _)| row(*start)).collect()
}
