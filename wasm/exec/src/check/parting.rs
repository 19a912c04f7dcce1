//! Where two sides part if one is machine code. They share no values that could be compared on the
//! way, so this is the instruction on each side that makes what differs in the end.

use super::compare::{Difference, ending, first_wrong_word};
use super::{DifferenceKind, Parting};
use crate::input::Start;
use crate::program::{Run, Runner};
use crate::world::Named;
use crate::{Bits, Pair, Side};

/// Each step is looked at with all the registers, so a long run is not followed.
const MOST_STEPS: u32 = 2_000;

pub fn find(pair: &Pair, start: &Start, difference: &Difference) -> [Option<Parting>; 2] {
    let sides = [Side::Before, Side::After];
    let runs = sides.map(|side| pair.run(side, start, MOST_STEPS));
    let word = first_wrong_word(runs.each_ref().map(|run| &run.state.world().memory));
    let calls = runs.each_ref().map(|run| &run.state.world().calls);
    let shapes: Vec<_> = runs[0].state.results().iter().map(|it| it.shape).collect();
    sides.map(|side| {
        let (run, wanted) =
            (&runs[side as usize], [&difference.before, &difference.after][side as usize]);
        let (line, value) = match difference.kind {
            _ if run.executed == MOST_STEPS => return None,
            _ if ending(&run.end, run.executed) == *wanted => (run.state.line()?, None),
            DifferenceKind::Memory => {
                let at = word?;
                let read = |state: &dyn Runner| state.world().memory.written_word(at);
                (last_step(pair, side, start, run, read, |old, new, _| old != new)?, None)
            }
            _ if difference.subject.contains("call ") => {
                let number = difference.subject.split("call ").nth(1)?.split(',').next()?;
                let count =
                    number.parse::<usize>().ok().filter(|&it| it <= calls[side as usize].len())?;
                let read = |state: &dyn Runner| state.world().calls.len();
                (
                    last_step(pair, side, start, run, read, |&old, &new, _| {
                        old < count && new == count
                    })?,
                    None,
                )
            }
            DifferenceKind::Value => {
                let is_wanted = |it: &Named| {
                    shapes.iter().any(|shape| shape.text(Bits::of(it.bits.value)) == *wanted)
                };
                let makes_it = |old: &Vec<Named>, new: &Vec<Named>, text: &str| {
                    let is_new = |it: &&Named| {
                        !old.iter().any(|was| was.name == it.name && was.bits == it.bits)
                    };
                    !text.contains("COPY ") && new.iter().filter(is_new).any(is_wanted)
                };
                (
                    last_step(pair, side, start, run, |it| it.values(), makes_it)?,
                    Some(wanted.clone()),
                )
            }
            _ => return None,
        };
        Some(Parting { line, text: without_notes(pair.line(side, line)?).into(), value })
    })
}

/// The line of the last instruction that is `wanted`, by what `read` gives around it and its text.
fn last_step<T>(
    pair: &Pair,
    side: Side,
    start: &Start,
    run: &Run,
    read: impl Fn(&dyn Runner) -> T,
    wanted: impl Fn(&T, &T, &str) -> bool,
) -> Option<u32> {
    let (mut state, mut found) = (pair.start(side, start), None);
    let mut old = read(&*state);
    for _ in 0..run.executed {
        let line = state.line();
        _ = state.step();
        let new = read(&*state);
        let text = line.and_then(|line| pair.line(side, line));
        found = line.filter(|_| text.is_some_and(|text| wanted(&old, &new, text))).or(found);
        old = new;
    }
    found
}

fn without_notes(line: &str) -> &str {
    let end = [";", " :: ", ", <regmask", ", debug-location", ", !dbg"]
        .iter()
        .filter_map(|it| line.find(it))
        .min();
    let line = line[..end.unwrap_or(line.len())].trim();
    // A dump may have a slot index first.
    line.split_once('\t').map_or(line, |(_, rest)| rest.trim())
}
