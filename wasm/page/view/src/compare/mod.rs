//! Sets two traces side by side: two versions, two sets of flags, or two engines.

mod parting;
mod reading;
#[cfg(test)]
mod tests;

use passlens_base::trace::{Engine, Extent, FunctionTrace, Language, SnapshotId, Trace};
use passlens_syntax::listing::{Listing, Syntax};
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

pub use reading::Level;

use crate::sides::{Matching, Sides};
use crate::{Side, align, hash};
use parting::{Differences, Moment};
use reading::Reading;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FunctionComparison {
    pub name: String,
    /// Indexes into each trace's functions.
    pub left: Option<u32>,
    pub right: Option<u32>,
    /// The steps of both, in order. Empty unless both traces have traced the function. If neither
    /// ran a pass on it, the one pair is the function as it was read.
    pub steps: Vec<StepPair>,
    /// An index into `steps`: where the difference that is left in the end began.
    pub first_difference: Option<u32>,
    /// Also of a difference that Compact hides.
    #[serde(skip)]
    pub parting: Option<Parting>,
}

/// Where two pipelines part for good. Both places are indexes into the pairs of steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parting {
    /// `None` if the function differs before any pass has run.
    pub cause: Option<u32>,
    /// The first level that tells the sides apart after the cause.
    pub level: Level,
    /// Where the difference came to the level that it has in the end, if that was later.
    pub shows_at: Option<u32>,
}

/// A pass that one pipeline runs at this point, or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StepPair {
    /// Indexes into each function's steps.
    pub left: Option<u32>,
    pub right: Option<u32>,
    /// The function in each trace once this has run, for `Diff::across_traces`.
    pub left_snapshot: SnapshotId,
    pub right_snapshot: SnapshotId,
    /// Whether they differ in more than spelling, numbering and what Compact hides.
    pub differs: bool,
}

/// The functions of the left trace, then those that only the right one has.
pub fn compare(left: &Trace, right: &Trace) -> Vec<FunctionComparison> {
    let traces = Sides::new(left, right);
    let function = |side: Side, index: u32| &traces[side].functions[index as usize];
    let mut functions = Matching::new(traces.map(|trace| trace.functions.len()));
    let all = Sides::from_fn(|side| functions.free(side).collect());
    functions
        .join_all(align::by_occurrence(&all, |side, it| hash::of_text(&function(side, it).name)));

    let of_left =
        all.before.iter().map(|&it| Sides::new(Some(it), functions.partner(Side::Before, it)));
    let of_right = functions.free(Side::After).map(|it| Sides::only(Side::After, it));
    let comparison = |indexes: Sides<Option<u32>>| {
        let (side, index) = indexes.latest()?;
        let traced = |side: Side| {
            Some(function(side, indexes[side]?)).filter(|it| it.extent != Extent::Listed)
        };
        let both = traced(Side::Before).zip(traced(Side::After));
        let (steps, parting) = both
            .map(|(left, right)| compare_steps(traces, Sides::new(left, right)))
            .unwrap_or_default();
        let shown = parting.filter(|_| steps.last().is_some_and(|pair| pair.differs));
        Some(FunctionComparison {
            name: function(side, index).name.clone(),
            left: indexes.before,
            right: indexes.after,
            first_difference: shown.map(|parting| parting.cause.unwrap_or(0)),
            parting,
            steps,
        })
    };
    of_left.chain(of_right).filter_map(comparison).collect()
}

fn compare_steps(
    traces: Sides<&Trace>,
    functions: Sides<&FunctionTrace>,
) -> (Vec<StepPair>, Option<Parting>) {
    let mut states = functions.map(|function| function.initial);
    let mut watch = Watch::new(traces, functions);
    // For each moment: the first level that tells the sides apart, and whether a pass had no partner.
    let mut moments = vec![(watch.look(0, states, true), false)];
    let mut aligned = align_steps(functions);
    if aligned.is_empty() {
        aligned.push(Sides::new(None, None));
    }
    let mut pairs = vec![];
    for (now, indexes) in (1..).zip(aligned) {
        let steps = Sides::from_fn(|side| Some(&functions[side].steps[indexes[side]? as usize]));
        let next = Sides::from_fn(|side| steps[side].map_or(states[side], |step| step.after));
        let is_alone = steps.before.map(|it| &it.pass.id) != steps.after.map(|it| &it.pass.id);
        let level = match std::mem::replace(&mut states, next) == next {
            true => watch.level(),
            false => watch.look(now, next, is_alone),
        };
        moments.push((level, is_alone));
        pairs.push(StepPair {
            left: indexes.before,
            right: indexes.after,
            left_snapshot: next.before,
            right_snapshot: next.after,
            differs: level.is_some_and(|level| level <= Level::Shown),
        });
    }
    let parting = watch.level().and_then(|last| {
        let shown = watch.origin(last)?;
        // Where both ran the same pass, a kill flag or a number can be all that set it off.
        let has_earlier_cause = watch.is_one_release && !moments[shown as usize].1;
        let hidden = watch.origin(Level::Whole).filter(|&it| has_earlier_cause && it > 0);
        let cause = hidden.map_or(shown, |hidden| hidden.min(shown));
        Some(Parting {
            cause: cause.checked_sub(1),
            level: moments[cause as usize].0?,
            shows_at: (cause < shown).then(|| shown - 1),
        })
    });
    (pairs, parting)
}

/// The differences between the sides at each level, as the passes go by.
struct Watch<'a> {
    traces: Sides<&'a Trace>,
    /// Both print alike, so any difference of text is a pass's doing.
    is_one_release: bool,
    /// The flags and implicit operands of machine code come from each release's own tables.
    are_two_releases: bool,
    /// One for each level that counts.
    levels: Vec<(Level, Differences)>,
    /// The shapes of the lines that the two sides print differently, though they read one text.
    respelled: FxHashSet<u64>,
}

impl<'a> Watch<'a> {
    fn new(traces: Sides<&'a Trace>, functions: Sides<&FunctionTrace>) -> Self {
        let releases = functions.map(|function| match &function.steps.first()?.engine {
            Engine::Llvm { version } => version.split('.').next(),
            Engine::Builtin | Engine::Log => None,
        });
        let is_one_release = releases.before.is_some() && releases.before == releases.after;
        let levels = Level::ALL.into_iter().filter(|&it| is_one_release || it <= Level::Shown);
        let mut watch = Self {
            traces,
            is_one_release,
            are_two_releases: releases.before.zip(releases.after).is_some_and(|(a, b)| a != b),
            levels: levels.map(|level| (level, Differences::default())).collect(),
            respelled: FxHashSet::default(),
        };
        let inputs = Sides::from_fn(|side| traces[side].snapshots.get(functions[side].initial));
        let read_one_text = traces.before.module.is_some()
            && traces.before.module == traces.after.module
            && traces.before.source_file.is_none();
        if let (Some(left), Some(right), true) = (inputs.before, inputs.after, read_one_text)
            && [left, right].iter().all(|it| it.language == Language::Ir)
            && !is_one_release
        {
            let listings = [left, right].map(Listing::new);
            for level in [Level::Code, Level::Shown] {
                let [left, right] = listings.each_ref().map(|listing| {
                    FxHashSet::from_iter(Reading::of(listing, level, &FxHashSet::default()).shapes)
                });
                watch.respelled.extend(left.symmetric_difference(&right));
            }
        }
        watch
    }

    /// Gives the first level that tells the sides apart now.
    fn look(&mut self, now: Moment, states: Sides<SnapshotId>, is_alone: bool) -> Option<Level> {
        let snapshots = Sides::from_fn(|side| self.traces[side].snapshots.get(states[side]));
        let (left, right) = snapshots.before.zip(snapshots.after)?;
        // Two equal loops do not make their functions equal.
        if left.text == right.text
            && (left.language != Language::Ir || left.text.contains("define "))
        {
            self.levels.iter_mut().for_each(|(_, all)| *all = Differences::default());
            return None;
        }
        let listings = Sides::new(left, right).map(Listing::new);
        let is_only_code = self.are_two_releases && listings.after.syntax == Syntax::Machine;
        for (level, differences) in &mut self.levels {
            let level = if is_only_code { Level::Code } else { *level };
            let readings = listings.as_ref().map(|it| Reading::of(it, level, &self.respelled));
            differences.advance(now, readings.as_ref(), is_alone || !self.is_one_release);
        }
        self.level()
    }

    fn level(&self) -> Option<Level> {
        self.levels.iter().find(|(_, all)| all.origin().is_some()).map(|(level, _)| *level)
    }

    fn origin(&self, level: Level) -> Option<Moment> {
        self.levels.get(level as usize)?.1.origin()
    }
}

/// By id. Of the rest, passes that change the function at the same point may be one pass renamed.
fn align_steps(functions: Sides<&FunctionTrace>) -> Vec<Sides<Option<u32>>> {
    let step = |side: Side, index: u32| &functions[side].steps[index as usize];
    let mut steps = Matching::new(functions.map(|function| function.steps.len()));
    let all = Sides::from_fn(|side| steps.free(side).collect());
    steps.join_all(align::in_order(&all, |side, it| hash::of_text(&step(side, it).pass.id)));
    for gap in align::gaps(&all, &steps) {
        let changing = Sides::from_fn(|side| {
            gap[side].iter().copied().filter(move |&it| step(side, it).changed())
        });
        steps.join_all(changing.before.zip(changing.after));
    }
    let anchors: Vec<_> = steps.pairs().collect();
    let mut aligned = vec![];
    for (gap, anchor) in align::between(&all, &anchors) {
        for side in Side::BOTH {
            aligned.extend(gap[side].iter().map(|&step| Sides::only(side, step)));
        }
        aligned.extend(anchor.map(|(left, right)| Sides::new(Some(left), Some(right))));
    }
    aligned
}
