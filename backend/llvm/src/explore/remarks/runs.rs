//! Finds the step that made each remark.
//!
//! A remark names its pass, but not which run of it: LICM runs several times for each loop. Remarks
//! and steps are both in order of time, though. So this looks for the order-keeping assignment
//! that fits best, where a remark of success fits a step that changed the code from its place.

use std::collections::{BTreeMap, HashMap};

use passlens_base::trace::{SnapshotId, Snapshots, Step};
use passlens_syntax::listing::Listing;

use super::{Kind, Place, Remark, ids};

/// The passes that remark under a name that is not their id.
const OTHER_NAMES: [(&str, &[&str]); 12] = [
    ("TTI", &["LoopUnrollPass", "LoopFullUnrollPass"]),
    ("argpromotion", &["ArgumentPromotionPass"]),
    ("deadargelim", &["DeadArgumentEliminationPass"]),
    ("inline", &["InlinerPass", "AlwaysInlinerPass", "ModuleInlinerPass"]),
    ("inline-cost", &["InlinerPass"]),
    ("licm", &["LNICMPass"]),
    ("loop-delete", &["LoopDeletionPass"]),
    ("loop-idiom", &["LoopIdiomRecognizePass"]),
    ("loop-unroll", &["LoopFullUnrollPass"]),
    ("regalloc", &["greedy", "regallocbasic"]),
    ("simplify-libcalls", &["InstCombinePass"]),
    ("transform-warning", &["WarnMissedTransformationsPass"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub step: usize,
    /// False if a later run of the pass fits as well.
    pub is_certain: bool,
}

/// `None` for a remark whose pass has no step.
pub fn find(remarks: &[Remark], steps: &[Step], snapshots: &Snapshots) -> Vec<Option<Run>> {
    let mut runs_of = HashMap::new();
    for Remark { pass, .. } in remarks {
        let runs = || (0..steps.len()).filter(|&step| is_run_of(pass, &steps[step])).collect();
        runs_of.entry(*pass).or_insert_with(runs);
    }
    let mut code = Code { snapshots, known: HashMap::new() };
    let fits = remarks.iter().map(|remark| {
        let runs: &Vec<usize> = &runs_of[remark.pass];
        let mut fit = |step| if runs.len() == 1 { 1 } else { code.fit(remark, &steps[step]) };
        runs.iter().map(|&step| (step, fit(step))).collect()
    });
    best_in_order(&fits.collect::<Vec<_>>(), steps.len())
}

fn is_run_of(pass: &str, step: &Step) -> bool {
    let others = OTHER_NAMES.iter().find(|(name, _)| *name == pass).map(|(_, ids)| *ids);
    step.pass.is(pass)
        || others.is_some_and(|ids| ids.contains(&&*step.pass.id))
        || pass.ends_with("isel") && step.pass.id.ends_with("-isel") && step.changed()
}

/// Each remark comes with the steps that may have made it, and how well each fits.
fn best_in_order(fits: &[Vec<(usize, u32)>], steps: usize) -> Vec<Option<Run>> {
    // For each choice, the best sum over the remarks before it, in either direction.
    let sweep = |backwards: bool| {
        let turn = |index: usize, count: usize| if backwards { count - 1 - index } else { index };
        let (mut best, mut sums) = (vec![0; steps], vec![vec![]; fits.len()]);
        for remark in (0..fits.len()).map(|index| turn(index, fits.len())) {
            sums[remark] = fits[remark].iter().map(|&(step, _)| best[turn(step, steps)]).collect();
            for (&(step, fit), sum) in fits[remark].iter().zip(&sums[remark]) {
                best[turn(step, steps)..].iter_mut().for_each(|it| *it = (sum + fit).max(*it));
            }
        }
        sums
    };
    let (earlier, later) = (sweep(false), sweep(true));
    let run = |(remark, choices): (usize, &Vec<(usize, u32)>)| {
        let total = |at: usize| earlier[remark][at] + choices[at].1 + later[remark][at];
        let most = (0..choices.len()).map(total).max()?;
        let mut best = (0..choices.len()).filter(|&at| total(at) == most);
        Some(Run { step: choices[best.next()?].0, is_certain: best.next().is_none() })
    };
    fits.iter().enumerate().map(run).collect()
}

/// The block and the opcode of each instruction, by the place that it comes from.
type ByPlace = BTreeMap<Place, Vec<[String; 2]>>;

struct Code<'a> {
    snapshots: &'a Snapshots,
    known: HashMap<SnapshotId, ByPlace>,
}

impl Code<'_> {
    fn fit(&mut self, remark: &Remark, step: &Step) -> u32 {
        let is_success = remark.kind == Kind::Passed;
        let (mut is_there, mut is_touched) = (false, false);
        if let Some(place) = &remark.place {
            let sides = [step.before, step.after];
            for side in sides {
                self.known
                    .entry(side)
                    .or_insert_with(|| by_place(&Listing::new(&self.snapshots[side])));
            }
            let [before, after] = sides.map(|side| self.known[&side].get(place));
            (is_there, is_touched) = (before.is_some(), before != after);
        }
        1 + u32::from(is_there)
            + 2 * u32::from(is_success && is_touched)
            + 4 * u32::from(is_success && step.changed())
    }
}

fn by_place(listing: &Listing) -> ByPlace {
    let mut all = ByPlace::new();
    for line in ids::instruction_lines(listing) {
        let Some(place) = super::place_of(listing, line) else { continue };
        let block = listing.line(line).block.map(|block| listing.label(block));
        let words = [block, listing.opcode(line)].map(|it| it.unwrap_or_default().to_owned());
        all.entry(place).or_default().push(words);
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_remarks_of_other_passes_tell_the_runs_of_a_pass_apart() {
        let (licm, gvn) = (vec![(0, 1), (2, 1), (3, 1)], vec![(1, 1)]);
        let runs = best_in_order(&[licm.clone(), gvn, vec![], licm], 4);
        let run = |step, is_certain| Some(Run { step, is_certain });
        assert_eq!(runs, [run(0, true), run(1, true), None, run(2, false)]);
    }
}
