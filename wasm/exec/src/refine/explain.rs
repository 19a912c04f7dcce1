//! Tells a counterexample in the IR's own names: what the run was given, and where the sides part.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Finished, Rewrite, Ruling, Trial};
use crate::input::Start;
use crate::ir::poison::is_poison;
use crate::ir::{Draw, Entry, Objection, Origin, Program, Provenance, Trace};
use crate::{Bits, Counterexample, Parting};

/// No more of what a run drew is listed.
const MOST_GIVEN: usize = 12;

/// One side's run, as far as it led to the difference.
struct Course<'a> {
    program: &'a Program,
    run: &'a Finished,
    trace: &'a Trace,
    /// The entry that made the difference seen.
    last: Option<usize>,
}

impl Rewrite<'_> {
    /// `None` if the sides do not differ on this input.
    pub(super) fn explain(&self, start: &Start, fuel: u32) -> Option<Counterexample> {
        let trial = self.try_input(start, fuel, true);
        let (Ruling::Differs(objection), Some(second)) = (&trial.ruling, &trial.second) else {
            return None;
        };
        let courses = [(0, &trial.first), (1, second)]
            .map(|(side, run)| Course::new(self.sides[side], run, (side, objection)));
        let parting = match &courses {
            [Some(first), Some(second)] => parting(first, second),
            _ => Default::default(),
        };
        Some(Counterexample {
            parameters: self.parameters.iter().map(|it| it.name.clone()).collect(),
            input: self.input_of(start),
            difference: objection.difference.clone(),
            given: given(&trial),
            parting: parting.into(),
        })
    }
}

fn given(trial: &Trial) -> Vec<String> {
    let frame = &trial.first.frame;
    let clause = |draw: &Draw| {
        let value = frame.text_of_lane(draw.form, draw.value, false);
        Some(match &draw.origin {
            Origin::Memory { stream, offset } => {
                match trial.sides().find_map(|it| it.frame.source_of(*stream, *offset))? {
                    (place, 0) => format!("`{place}` holds {value}"),
                    (place, call) => format!("`{place}` holds {value} after call {call}"),
                }
            }
            Origin::Result { call, callee } => format!("call {call}, of `{callee}`, gives {value}"),
            Origin::Deed { call, callee, options } => {
                let deed = options
                    .get((draw.value.value as usize % (options.len() + 1)).checked_sub(1)?)?;
                match call {
                    0 if callee.starts_with('%') => format!("`{callee}` {deed}"),
                    0 => format!("{callee} {deed}"),
                    _ => format!("call {call}, of `{callee}`, {deed}"),
                }
            }
        })
    };
    let mut clauses: Vec<_> = trial.draws().iter().filter_map(clause).collect();
    if clauses.len() > MOST_GIVEN + 1 {
        let rest = clauses.split_off(MOST_GIVEN).len();
        clauses.push(format!("{rest} more values follow from the seed"));
    }
    clauses
}

impl<'a> Course<'a> {
    fn new(
        program: &'a Program,
        run: &'a Finished,
        (side, objection): (usize, &Objection),
    ) -> Option<Self> {
        let trace = run.trace.as_ref()?;
        let last = match (objection.places.map(|it| it[side]), objection.step) {
            (Some(place), _) => {
                let end = objection
                    .step
                    .filter(|_| side == 0)
                    .and_then(|it| trace.steps.get(it as usize));
                let writes = |it: &Entry| {
                    it.written.iter().any(|(id, range)| {
                        Some(*id) == place.object && range.contains(&place.offset)
                    })
                };
                trace.entries[..end.map_or(trace.entries.len(), |&it| it)].iter().rposition(writes)
            }
            (_, Some(step)) if side == 0 => trace.steps.get(step as usize).copied(),
            _ => trace.steps.last().copied(),
        };
        Some(Self { program, run, trace, last })
    }

    /// A number tells nothing, as the other side counts anew.
    fn name(&self, entry: &Entry) -> Option<&'a str> {
        self.program.body.names[entry.slot]
            .as_deref()
            .filter(|it| !it[1..].starts_with(|it: char| it.is_ascii_digit()))
    }

    /// The entries that the last one depends on, the earliest first.
    fn slice(&self) -> Vec<usize> {
        let mut is_needed = vec![false; self.trace.entries.len()];
        self.last.iter().for_each(|&it| is_needed[it] = true);
        for (index, entry) in self.trace.entries.iter().enumerate().rev() {
            if is_needed[index] {
                entry.sources.iter().for_each(|&it| is_needed[it] = true);
            }
        }
        (0..is_needed.len()).filter(|&it| is_needed[it]).collect()
    }

    /// Follows values that the other side never has, back from the last entry to the first such.
    fn first_novelty(&self, other: &Self) -> Option<usize> {
        let known: FxHashSet<_> = other.trace.entries.iter().flat_map(numbers).collect();
        // An address is often just worked out in another way.
        let is_novel = |index: &usize| {
            let entry = &self.trace.entries[*index];
            let is_pointer = entry.layout.form().is_pointer();
            numbers(entry).any(|it| !known.contains(&it) && (it.is_none() || !is_pointer))
        };
        let source =
            |&index: &usize| self.trace.entries[index].sources.iter().copied().find(is_novel);
        std::iter::successors(self.last, source).last()
    }

    fn parting(&self, index: Option<usize>) -> Option<Parting> {
        let entry = &self.trace.entries[index?];
        let text = self.program.text.lines().nth(entry.line? as usize)?.trim().to_owned();
        let value = (!entry.value.lanes.is_empty())
            .then(|| self.run.frame.text_of(&entry.layout, &entry.value));
        Some(Parting { line: entry.line?, text, value })
    }
}

/// Its lanes, as both sides would have them. Poison is `None`, and a local's address is left out.
fn numbers(entry: &Entry) -> impl Iterator<Item = Option<u128>> {
    let lanes = entry.value.lanes.iter().zip(entry.layout.forms());
    let shared = lanes.filter(|(lane, form)| {
        is_poison(**lane) || !form.is_pointer() || !Provenance::of(**lane).is_local()
    });
    shared.map(|(&lane, form)| (!is_poison(lane)).then(|| lane.low(form.lane.bits).value))
}

fn refines(first: &Entry, second: &Entry) -> bool {
    let lanes = first.value.lanes.iter().zip(&second.value.lanes).zip(first.layout.forms());
    let allows = |((a, b), form): ((&Bits, &Bits), crate::ir::layout::Form)| {
        let is_local = form.is_pointer() && Provenance::of(*a).is_local();
        is_poison(*a)
            || !is_poison(*b) && (is_local || a.low(form.lane.bits).allows(b.low(form.lane.bits)))
    };
    lanes.into_iter().all(allows)
}

/// The earliest value behind the difference that is not what its namesake was. Without one, each
/// side's earliest that the other never has.
fn parting(first: &Course, second: &Course) -> [Option<Parting>; 2] {
    let mut namesakes = FxHashMap::<_, Vec<_>>::default();
    for (index, entry) in first.trace.entries.iter().enumerate() {
        first
            .name(entry)
            .into_iter()
            .for_each(|name| namesakes.entry(name).or_default().push(index));
    }
    let departure = second.slice().into_iter().find_map(|index| {
        let entry = &second.trace.entries[index];
        let others = namesakes.get(second.name(entry)?)?;
        let is_alike = first.trace.entries[others[0]].layout.leaves == entry.layout.leaves;
        (is_alike && !others.iter().any(|&it| refines(&first.trace.entries[it], entry)))
            .then_some(())?;
        let round = second.trace.entries[..index].iter().filter(|it| it.slot == entry.slot).count();
        Some([others.get(round).or(others.last()).copied(), Some(index)])
    });
    let [before, after] =
        departure.unwrap_or_else(|| [first.first_novelty(second), second.first_novelty(first)]);
    [first.parting(before), second.parting(after)]
}
