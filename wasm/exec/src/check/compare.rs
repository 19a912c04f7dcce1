//! One input, run on both sides: may the second side stand for the first?

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::Serialize;

use crate::address::{BUFFER_SPAN, GLOBALS, PRIVATE};
use crate::input::Start;
use crate::memory::{Field, LINE, Memory};
use crate::program::{Run, Runner};
use crate::shape::Shape;
use crate::world::{Call, End, Named};
use crate::{Bits, Pair, Side, Surroundings, loop_notes};

/// The second side does not end if it needs all the fuel, and this many times what the first did.
const PATIENCE: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum DifferenceKind {
    /// Another result, or a register that the caller loses.
    Value,
    /// The second side is more poisonous.
    Poison,
    /// It has `undef` where the first has a value.
    Undef,
    /// It has undefined behaviour.
    Undefined,
    /// It ends in another way.
    Ending,
    /// A call, or a volatile or atomic access.
    Event,
    Memory,
}

/// Texts in which `backticks` mark code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Difference {
    pub kind: DifferenceKind,
    /// What differs: "the result in `$r0`".
    pub subject: String,
    pub before: String,
    pub after: String,
    /// A sentence on a known assumption of the pass that this input breaks.
    pub hint: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Finding {
    Same,
    Differs(Difference),
    Unsupported(String),
    /// The input shows nothing, for this reason.
    Void(String),
}

pub struct Trial {
    pub finding: Finding,
    pub executed: [u32; 2],
    pub blocks: [BTreeSet<usize>; 2],
    /// Those that the first side loaded.
    pub fields: Vec<Field>,
}

fn differs(
    kind: DifferenceKind,
    subject: impl Into<String>,
    before: impl Into<String>,
    after: impl Into<String>,
) -> Result<(), Finding> {
    Err(Finding::Differs(Difference {
        kind,
        subject: subject.into(),
        before: before.into(),
        after: after.into(),
        hint: None,
    }))
}

pub fn judge(surroundings: &Surroundings, pair: &Pair, start: &Start, fuel: u32) -> Trial {
    let (mut executed, mut blocks) = ([0; 2], [const { BTreeSet::new() }; 2]);
    let mut run = |side: Side, fuel| {
        let mut last = None;
        let run = Run::of(pair.start(side, start), fuel, |block| {
            if last.replace(block) != Some(block) {
                blocks[side as usize].insert(block);
            }
        });
        executed[side as usize] = run.executed;
        run
    };
    let before = run(Side::Before, fuel);
    let outcome = is_meaningful(&before).and_then(|()| {
        let after = run(Side::After, before.executed.saturating_mul(PATIENCE).max(fuel));
        let describe = |at| pair.describe(surroundings, start, at);
        compare(pair, &before, &after, &describe).map_err(|mut finding| {
            if let Finding::Differs(difference) = &mut finding {
                difference.hint =
                    loop_notes::hint(&before.state.world().loops, &after.state.world().loops);
            }
            excused(pair, finding)
        })
    });
    let fields = before.state.world().memory.fields().to_vec();
    Trial { finding: outcome.err().unwrap_or(Finding::Same), executed, blocks, fields }
}

fn is_meaningful(run: &Run) -> Result<(), Finding> {
    let void = |act: &str| Err(Finding::Void(format!("the first side {act}")));
    match (run.state.world().guess, &run.end) {
        (Some(guess), _) => void(guess),
        (_, End::Unsupported(what)) => Err(Finding::Unsupported(what.clone())),
        (_, End::Undefined(act)) => void(act),
        (_, End::OutOfFuel) => void(&format!("does not end within {} instructions", run.executed)),
        _ => Ok(()),
    }
}

/// Calls are only recorded, so nothing can be said where a pass may have looked into them.
fn excused(pair: &Pair, finding: Finding) -> Finding {
    let callees = |side| pair.program(side).callees();
    let is_outlined = |name: &String| name.starts_with("@OUTLINED_FUNCTION_");
    match finding {
        // Such a callee is a piece of the function, and keeps to no calling convention.
        Finding::Differs(_)
            if [Side::Before, Side::After].map(callees).concat().iter().any(is_outlined) =>
        {
            Finding::Unsupported("a call of code that the outliner has moved".into())
        }
        Finding::Differs(_) if let Some(selection) = &pair.selection => {
            selection.doubt.map_or(finding, |what| Finding::Unsupported(what.into()))
        }
        Finding::Differs(_)
            if pair.is_any_pass && callees(Side::Before) != callees(Side::After) =>
        {
            Finding::Unsupported("a pass that changes which functions are called".into())
        }
        finding => finding,
    }
}

fn compare(
    pair: &Pair,
    before: &Run,
    after: &Run,
    describe: &dyn Fn(u64) -> String,
) -> Result<(), Finding> {
    if let End::Unsupported(what) = &after.end {
        return Err(Finding::Unsupported(what.clone()));
    }
    let (first, second) = (&*before.state, &*after.state);
    let calls = [first, second].map(|side| &side.world().calls[..]);
    pair.selection.iter().try_for_each(|it| it.check_callees(calls[0], calls[1]))?;
    if before.end != after.end {
        let is_undefined = matches!(after.end, End::Undefined(_));
        let kind = if is_undefined { DifferenceKind::Undefined } else { DifferenceKind::Ending };
        return differs(
            kind,
            "the way it ends",
            ending(&before.end, before.executed),
            ending(&after.end, after.executed),
        );
    }
    compare_calls(pair, calls)?;
    match &pair.selection {
        Some(selection) => selection.compare_results(&first.results(), &second.results())?,
        None => compare_results(first, second)?,
    }
    let memories = [first, second].map(|side| &side.world().memory);
    compare_accesses(memories, pair.crosses_languages(), describe)?;
    compare_contents(memories, describe)?;
    compare_kept(pair, first, second)
}

/// A register is owed to the caller if the first side has a prologue and keeps it, or if the
/// second side takes the trouble to save it.
fn compare_kept(pair: &Pair, first: &dyn Runner, second: &dyn Runner) -> Result<(), Finding> {
    let [before, after] = [Side::Before, Side::After].map(|side| pair.program(side).as_machine());
    let (Some(before), Some(after)) = (before, after) else { return Ok(()) };
    let kept_before = first.kept();
    let is_owed = |reg| match before.prologue().is_inserted {
        true => kept_before.contains(&(reg, true)),
        false => after.prologue().saves(reg),
    };
    match second.kept().into_iter().find(|&(reg, is_kept)| !is_kept && is_owed(reg)) {
        Some((reg, _)) => {
            let subject = format!("the caller's `${}`", reg.name());
            differs(DifferenceKind::Value, subject, "is kept", "is lost")
        }
        None => Ok(()),
    }
}

/// It completes "it …".
pub fn ending(end: &End, executed: u32) -> String {
    match end {
        End::Returned => "returns".into(),
        End::Trapped => "traps".into(),
        End::Undefined(act) => act.clone(),
        End::Unwound => "unwinds".into(),
        End::Halted(callee) => format!("stays in `{callee}`"),
        End::Parted => "is stopped where it first differs".into(),
        End::OutOfFuel => format!("does not end within {executed} instructions"),
        End::Unsupported(what) => format!("reaches {what}, which passlens cannot execute"),
    }
}

/// Each side lays out its own frame, so any address in it is as good as another.
fn allows(before: Bits, after: Bits) -> bool {
    let is_private = |bits: Bits| u64::try_from(bits.value).is_ok_and(|at| PRIVATE.contains(&at));
    before.allows(after) || is_private(before) && is_private(after)
}

pub fn compare_values(subject: &str, before: &Named, after: Bits) -> Result<(), Finding> {
    let (shape, after) = (before.shape, Bits::of(after.value).low(before.shape.bits()));
    let lanes = shape.lanes(before.bits).zip(shape.lanes(after)).enumerate();
    let wrong = lanes.filter(|(_, (first, second))| !allows(*first, *second));
    let wrong: Vec<_> = wrong.map(|(index, _)| index.to_string()).collect();
    let subject = match &wrong[..] {
        [] => return Ok(()),
        _ if shape.count.is_none() => subject.to_owned(),
        [lane] => format!("lane {lane} of {subject}"),
        lanes => format!("lanes {} of {subject}", lanes.join(", ")),
    };
    differs(DifferenceKind::Value, subject, shape.text(before.bits), shape.text(after))
}

fn compare_calls(pair: &Pair, [before, after]: [&[Call]; 2]) -> Result<(), Finding> {
    for index in 0..before.len().max(after.len()) {
        let callee = |calls: &[Call]| {
            calls.get(index).map_or("none".into(), |it| format!("`{}`", it.callee))
        };
        if callee(before) != callee(after) {
            return differs(
                DifferenceKind::Event,
                format!("call {}", index + 1),
                callee(before),
                callee(after),
            );
        }
        let call = format!("call {}, of {}", index + 1, callee(before));
        if let Some(selection) = &pair.selection {
            selection.compare_arguments(&call, &before[index], &after[index])?;
            continue;
        }
        for (first, second) in before[index].arguments.iter().zip(&after[index].arguments) {
            compare_values(&format!("`{}` in {call}", first.name), first, second.bits)?;
        }
        for (word, pair) in before[index].stack.iter().zip(&after[index].stack).enumerate() {
            if let (&Some(first), &second) = pair
                && !second.is_some_and(|second| allows(first, second))
            {
                let subject = format!("the word at `$sp + {}` in call {}", word * 4, index + 1);
                let second = second.map_or("is not written".into(), |it| Shape::WORD.text(it));
                return differs(DifferenceKind::Event, subject, Shape::WORD.text(first), second);
            }
        }
    }
    Ok(())
}

/// The second side's results are cut to the sizes of the first's, as an `i64` takes two registers.
fn compare_results(before: &dyn Runner, after: &dyn Runner) -> Result<(), Finding> {
    let (wanted, given) = (before.results(), after.results());
    let mut rest = given.iter();
    for result in &wanted {
        let subject = match &*result.name {
            "" => "the result".into(),
            name => format!("the result in `{name}`"),
        };
        let named_alike = given.iter().find(|it| !it.name.is_empty() && it.name == result.name);
        let mut parts = vec![];
        while parts.iter().map(|it: &&Named| it.shape.bits()).sum::<u32>() < result.shape.bits() {
            match named_alike.or_else(|| rest.next()) {
                Some(part) => parts.push(part),
                None => {
                    return differs(
                        DifferenceKind::Value,
                        subject,
                        result.shape.text(result.bits),
                        "nothing",
                    );
                }
            }
        }
        if before.world().memory.is_big_endian {
            parts.reverse();
        }
        let width = parts.first().map_or(128, |part| part.shape.bits());
        compare_values(&subject, result, Bits::join(width, parts.iter().map(|part| part.bits)))?;
    }
    Ok(())
}

/// The bytes that a side touched outside its frame, each with whether it was written.
fn accesses(memory: &Memory) -> impl Iterator<Item = (u64, bool)> {
    let lines = memory.touched().filter(|(start, _)| !PRIVATE.contains(start));
    lines.flat_map(|(start, line)| {
        let touched = (0..LINE).filter(|byte| (line.read | line.written) >> byte & 1 != 0);
        touched.map(move |byte| (start + byte, line.written >> byte & 1 != 0))
    })
}

/// A buffer ends where the first side's accesses to it end. Globals may always be read.
fn compare_accesses(
    [before, after]: [&Memory; 2],
    may_widen: bool,
    describe: &dyn Fn(u64) -> String,
) -> Result<(), Finding> {
    let buffer_of = |at: u64| at.wrapping_add(BUFFER_SPAN / 2) / BUFFER_SPAN;
    let mut buffers = BTreeMap::<u64, RangeInclusive<u64>>::new();
    for (at, _) in accesses(before) {
        let buffer = buffers.entry(buffer_of(at)).or_insert(at..=at);
        *buffer = *buffer.start()..=at;
    }
    let is_allowed = |&(at, is_written): &(u64, bool)| {
        // Instruction selection widens a load as far as its alignment makes that safe.
        let is_widened = || may_widen && before.line(at - at % LINE).read != 0;
        buffers.get(&buffer_of(at)).is_some_and(|buffer| buffer.contains(&at))
            || !is_written && (GLOBALS.contains(&at) || is_widened())
    };
    match accesses(after).find(|access| !is_allowed(access)) {
        Some((at, is_written)) => differs(
            DifferenceKind::Undefined,
            format!("the byte at `{}`, outside the data", describe(at)),
            "is not touched",
            if is_written { "is written" } else { "is read" },
        ),
        None => Ok(()),
    }
}

pub fn first_wrong_word(memories: [&Memory; 2]) -> Option<u64> {
    let written = memories.iter().flat_map(|it| it.touched()).filter(|(_, line)| line.written != 0);
    let starts: BTreeSet<u64> = written.map(|(start, _)| start).collect();
    starts.into_iter().filter(|start| !PRIVATE.contains(start)).find_map(|start| {
        let lines = memories.map(|memory| memory.line(start).bytes);
        let is_wrong = |&index: &u32| {
            let [before, after] = lines.map(|bytes| memories[0].in_order(bytes.lane(index, 32), 4));
            !allows(before, after)
        };
        (0..4).find(is_wrong).map(|index| start + u64::from(index) * 4)
    })
}

fn compare_contents(
    memories: [&Memory; 2],
    describe: &dyn Fn(u64) -> String,
) -> Result<(), Finding> {
    let Some(at) = first_wrong_word(memories) else { return Ok(()) };
    let [before, after] =
        memories.map(|memory| Shape::WORD.text(Bits::of(memory.word_at(at).value)));
    differs(DifferenceKind::Memory, format!("the word at `{}`", describe(at)), before, after)
}
