//! Sets two traces side by side: two versions, two sets of flags, or two engines.

use passlens_base::trace::{Extent, FunctionTrace, Language, Snapshot, SnapshotId, Trace};
use passlens_syntax::listing::{LineKind, Listing, Syntax, Token, TokenKind};
use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::pairing::{is_hidden_line, shape_of};
use crate::sides::{Matching, Sides};
use crate::{Diff, DiffOptions, Side, align, hash};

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
    /// An index into `steps`.
    pub first_difference: Option<u32>,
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
    /// Whether they differ in more than numbering and what Compact hides.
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
        let steps =
            both.map_or(vec![], |(left, right)| compare_steps(traces, Sides::new(left, right)));
        Some(FunctionComparison {
            name: function(side, index).name.clone(),
            left: indexes.before,
            right: indexes.after,
            first_difference: steps.iter().position(|pair| pair.differs).map(|it| it as u32),
            steps,
        })
    };
    of_left.chain(of_right).filter_map(comparison).collect()
}

fn compare_steps(traces: Sides<&Trace>, functions: Sides<&FunctionTrace>) -> Vec<StepPair> {
    let mut states = functions.map(|function| function.initial);
    let mut digests: Sides<FxHashMap<SnapshotId, u64>> = Sides::default();
    let mut differs = false;
    let pair = |(index, steps): (usize, Sides<Option<u32>>)| {
        let next = Sides::from_fn(|side| {
            steps[side].map_or(states[side], |step| functions[side].steps[step as usize].after)
        });
        if std::mem::replace(&mut states, next) != next || index == 0 {
            let snapshots = Sides::from_fn(|side| traces[side].snapshots.get(next[side]));
            let mut digest_of = |side: Side| {
                *digests[side]
                    .entry(next[side])
                    .or_insert_with(|| snapshots[side].map_or(0, digest))
            };
            differs = snapshots.before != snapshots.after
                && digest_of(Side::Before) != digest_of(Side::After)
                && !snapshots.before.zip(snapshots.after).is_some_and(is_part_of_the_other);
        }
        StepPair {
            left: steps.before,
            right: steps.after,
            left_snapshot: next.before,
            right_snapshot: next.after,
            differs,
        }
    };
    let mut aligned = align_steps(functions);
    if aligned.is_empty() {
        aligned.push(Sides::new(None, None));
    }
    aligned.into_iter().enumerate().map(pair).collect()
}

/// A loop pass prints only its loop, which says nothing of the rest of the function.
fn is_part_of_the_other((left, right): (&Snapshot, &Snapshot)) -> bool {
    let is_fragment = |it: &Snapshot| it.language == Language::Ir && Listing::new(it).is_fragment;
    (is_fragment(left) || is_fragment(right)) && {
        let counts = Diff::across_traces(left, right, DiffOptions::default()).counts();
        counts.added + counts.removed + counts.changed + counts.moved == 0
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

/// What Compact shows, with values and blocks numbered as they first appear. Of machine code only
/// the blocks count, since MIR and dumps say the rest in different ways.
fn digest(snapshot: &Snapshot) -> u64 {
    let listing = Listing::new(snapshot);
    let mut numbers = FxHashMap::default();
    let mut word = |token: &Token| match token.symbol.filter(|&it| listing.symbols[it].is_numbered)
    {
        Some(symbol) => {
            let next = numbers.len() as u64;
            Some(*numbers.entry(symbol).or_insert(next))
        }
        None if token.kind == TokenKind::Block && token.symbol.is_none() => None,
        None => Some(shape_of(&listing, token)),
    };
    let is_machine = listing.syntax == Syntax::Machine;
    let counts = |&line: &u32| {
        !is_hidden_line(&listing, line) && (!is_machine || listing.line(line).block.is_some())
    };
    let mut words = vec![];
    for line in listing.line_numbers().filter(counts) {
        let (start, kind) = (words.len(), listing.line(line).kind);
        let length = if kind == LineKind::Label { 1 } else { usize::MAX };
        words.extend(listing.visible_tokens(line).take(length).filter_map(&mut word));
        if kind == LineKind::LiveIns {
            words[start..].sort_unstable();
        }
    }
    hash::of_all(words)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{mir, trace};

    #[test]
    fn functions_that_no_pass_ran_on_are_compared_as_read() {
        let [left, right] =
            ["A", "B"].map(|opcode| trace(mir(&format!("bb.0:\n  {opcode}\n")), []));
        assert_eq!(compare(&left, &right)[0].first_difference, Some(0));
        assert_eq!(compare(&left, &left)[0].first_difference, None);
    }

    #[test]
    fn the_first_difference_is_past_renumbering_and_renamed_passes() {
        let code = |number: u32, opcode| {
            mir(&format!("bb.0:\n  %{number} = {opcode} killed $r0\n  RET %{number}\n"))
        };
        let left = trace(
            code(1, "A"),
            [("old-name", code(1, "B")), ("same", code(1, "B")), ("last", code(1, "C"))],
        );
        let right = trace(
            code(7, "A"),
            [
                ("new-name", code(7, "B")),
                ("same", code(7, "B")),
                ("extra", code(7, "B")),
                ("last", code(7, "D")),
            ],
        );
        let [function] = &compare(&left, &right)[..] else { panic!("one function") };
        let steps: Vec<_> = function.steps.iter().map(|pair| (pair.left, pair.right)).collect();
        assert_eq!(
            steps,
            [(Some(0), Some(0)), (Some(1), Some(1)), (None, Some(2)), (Some(2), Some(3))]
        );
        assert_eq!(function.first_difference, Some(3));
        assert_eq!(compare(&left, &left)[0].first_difference, None);
    }
}
