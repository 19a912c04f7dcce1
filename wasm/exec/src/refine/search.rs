//! Looks for an input on which the sides differ: among all, if they are few; else among seeded
//! ones, and then among changed copies of those that reached something new.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::arguments::{Site, TAME_SEEDS};
use super::mutate::Parent;
use super::{Rewrite, Ruling, TOO_MANY_CHOICES, Trial};
use crate::input::Start;
use crate::ir::{Blame, Doubt, GAVE_FALSE, GAVE_TRUE};
use crate::{Bits, Effort, Side, Verdict};

/// All inputs are tried if there are at most this many: two bytes that may be poison or `undef`.
const MOST_INPUTS: u64 = 258 * 258;
/// The instructions that trying all may take, for each run of the effort.
const EXHAUSTIVE_WORK: u64 = 8000;
/// A search has the fuel of this many whole runs, so that endless loops do not take long.
const FUEL_IN_RUNS: u64 = 12;
/// For each seeded run with edge values: the changed inputs, and the instructions that they may take.
const MUTANTS: u32 = 12;
const MUTANT_WORK: u64 = 400;
/// Setting up a run takes as long as this many instructions.
const RUN_WORK: u64 = 8;
/// Of the runs asked for, one in this many has to be valid.
const VALID_SHARE: u32 = 20;

struct Search<'a> {
    rewrite: &'a Rewrite<'a>,
    effort: Effort,
    tried: u32,
    valid: u32,
    work: u64,
    executed: [u64; 2],
    /// The most instructions that the first side has needed.
    longest: u32,
    reached: [Vec<bool>; 2],
    /// For each side's slots, what valid runs have given; last, what any run of the first has.
    outcomes: [Vec<u8>; 3],
    parents: Vec<Parent>,
    /// Why runs did not count.
    excuses: BTreeMap<String, u32>,
    /// How many runs were undefined by the function's own fault, and by the input's.
    undefined: [u32; 2],
    lacking: Option<String>,
    doubt: Option<String>,
    /// Every input has depended on its arguments alone.
    is_bare: bool,
    has_second_chosen: bool,
}

/// Adds the bits, and tells whether any is new.
fn merge(known: &mut [u8], seen: &[u8]) -> bool {
    known.iter_mut().zip(seen).fold(false, |is_new, (known, &seen)| {
        is_new | (std::mem::replace(known, *known | seen) & seen != seen)
    })
}

impl Rewrite<'_> {
    pub fn check(&self, effort: Effort) -> Verdict {
        let mut search = Search::new(self, effort);
        match search.run(&self.sites()) {
            Ok(has_tried_all) => search.verdict(has_tried_all),
            Err(start) => match self.explain(&self.shrunk(start, effort.fuel), effort.fuel) {
                Some(counterexample) => Verdict::Differs(counterexample),
                None => Verdict::Undecided { cause: "a difference did not show again".into() },
            },
        }
    }
}

impl<'a> Search<'a> {
    fn new(rewrite: &'a Rewrite<'a>, effort: Effort) -> Self {
        Self {
            rewrite,
            effort,
            tried: 0,
            valid: 0,
            work: 0,
            executed: [0; 2],
            longest: 0,
            reached: rewrite.sides.map(|it| vec![false; it.body.blocks.len()]),
            outcomes: [0, 1, 0].map(|side| vec![0; rewrite.sides[side].body.names.len()]),
            parents: vec![],
            excuses: BTreeMap::new(),
            undefined: [0; 2],
            lacking: None,
            doubt: None,
            is_bare: true,
            has_second_chosen: false,
        }
    }

    /// Whether all inputs were tried. An error is one on which the sides differ.
    fn run(&mut self, all: &[Site]) -> Result<bool, Start> {
        let sites: Vec<_> = all.iter().filter(|it| it.matters).collect();
        let has_tried_all = self.try_all(all, &sites)?;
        if has_tried_all && !self.has_second_chosen {
            return Ok(true);
        }
        let (Effort { runs, fuel }, spent) = (self.effort, self.work);
        for seed in 0..runs {
            // Once the budget is spent, and for most edge values, only short runs count.
            let is_rich = self.work - spent < u64::from(fuel) * FUEL_IN_RUNS
                && (seed < TAME_SEEDS || seed % 16 == 0);
            self.try_input(
                self.rewrite.seeded(all, seed),
                if is_rich { fuel } else { self.short_fuel() },
            )?;
        }
        // The steps of a pipeline are many, and most are right.
        let share =
            runs.saturating_sub(TAME_SEEDS) / if self.rewrite.setting.is_strict { 1 } else { 4 };
        let (random, limit) = (&mut Rng::with_seed(0), self.work + u64::from(share) * MUTANT_WORK);
        for round in 0..share.saturating_mul(MUTANTS) {
            if self.work > limit || self.parents.is_empty() {
                break;
            }
            // The latest have reached furthest.
            let count = self.parents.len() as u32;
            let parent = &self.parents[random.u32(..count).max(random.u32(..count)) as usize];
            let start = match round % 4 {
                3 => self.rewrite.seeded(all, runs + round / 4),
                _ => self.rewrite.mutated(parent, &sites, random),
            };
            self.try_input(start, self.short_fuel())?;
        }
        Ok(has_tried_all)
    }

    fn short_fuel(&self) -> u32 {
        let is_spent = self.work > u64::from(self.effort.fuel) * FUEL_IN_RUNS;
        self.longest
            .saturating_mul(if is_spent { 0 } else { 2 })
            .clamp(self.effort.fuel / 20, self.effort.fuel)
    }

    /// Gives up as soon as the function turns out to have other inputs, or to take too long.
    fn try_all(&mut self, all: &[Site], sites: &[&Site]) -> Result<bool, Start> {
        let options = |site: &&Site| {
            let undefined = if !site.may_be_undefined() {
                0
            } else {
                1 + u64::from(self.rewrite.setting.is_strict)
            };
            (site.form.lane.bits <= 16 && !site.form.is_pointer())
                .then(|| (1 << site.form.lane.bits) + undefined)
        };
        let Some(options) = sites.iter().map(options).collect::<Option<Vec<u64>>>() else {
            return Ok(false);
        };
        let count = options
            .iter()
            .try_fold(1u64, |count, &it| Some(count * it).filter(|&it| it <= MOST_INPUTS));
        let Some(count) = count else { return Ok(false) };
        let (plain, budget) =
            (self.rewrite.seeded(all, 0), u64::from(self.effort.runs) * EXHAUSTIVE_WORK);
        for number in 0..count {
            let (mut start, mut rest) =
                (Start { seed: number as u32 % 64, ..plain.clone() }, number);
            for (site, &options) in sites.iter().zip(&options) {
                let lane = match (rest % options).checked_sub(1 << site.form.lane.bits) {
                    None => Bits::from(rest % options),
                    Some(0) => site.poison(),
                    Some(_) => site.undef(),
                };
                site.set(&mut start, lane);
                rest /= options;
            }
            self.try_input(start, self.effort.fuel)?;
            let is_too_slow = number >= 15 && self.work / (number + 1) * count > budget;
            if !self.is_bare
                || is_too_slow
                || self.tried > self.valid + self.undefined[0] + self.undefined[1]
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn try_input(&mut self, start: Start, fuel: u32) -> Result<(), Start> {
        let trial = self.rewrite.try_input(&start, fuel, false);
        self.tried += 1;
        self.work += trial.work + RUN_WORK;
        self.is_bare &= trial.first.frame.scene().is_bare();
        self.has_second_chosen |= trial.second.as_ref().is_some_and(|it| it.frame.has_chosen.get());
        // An `undef` argument makes every comparison go both ways.
        let is_definite = !has_undefined(&start, &trial);
        let mut is_new = is_definite && merge(&mut self.outcomes[2], &trial.first.outcomes);
        match &trial.ruling {
            Ruling::Same => is_new |= self.count(&trial),
            Ruling::Differs(_) => return Err(start),
            Ruling::Unsupported(what) | Ruling::Doubtful(Doubt::Lacking(what)) => {
                _ = self.lacking.get_or_insert_with(|| what.clone())
            }
            // That is what freezing an argument is for, and says nothing against the pair.
            Ruling::Doubtful(Doubt::Unsure(reason))
                if reason == TOO_MANY_CHOICES && has_undefined(&start, &trial) =>
            {
                self.excuse(reason.clone())
            }
            Ruling::Doubtful(Doubt::Unsure(reason)) => {
                _ = self.doubt.get_or_insert_with(|| format!("the sides differ, but {reason}"))
            }
            Ruling::Unfinished(Side::After, act)
                if start.seed < TAME_SEEDS && fuel == self.effort.fuel =>
            {
                self.doubt
                    .get_or_insert_with(|| format!("the second side {act}, where the first ends"));
            }
            Ruling::Unfinished(Side::After, act) => self.excuse(format!("the second side {act}")),
            Ruling::Unfinished(Side::Before, act) => self.excuse(format!("the first side {act}")),
            Ruling::Undefined(blame, act) => {
                let is_of_input = *blame == Blame::Input || !is_definite;
                self.undefined[usize::from(is_of_input)] += 1;
                self.excuse(format!("the first side {act}"));
            }
        }
        if is_new || self.parents.is_empty() {
            self.parents.push(Parent::of(start, &trial));
        }
        Ok(())
    }

    fn excuse(&mut self, reason: String) {
        *self.excuses.entry(reason).or_default() += 1;
    }

    /// Notes a valid run, and tells whether it has met something new.
    fn count(&mut self, trial: &Trial) -> bool {
        self.valid += 1;
        self.longest = self.longest.max(trial.first.frame.executed);
        let mut is_new = false;
        for (side, run) in trial.sides().enumerate() {
            self.executed[side] += u64::from(run.frame.executed);
            is_new |= merge(&mut self.outcomes[side], &run.outcomes);
            for (reached, &now) in self.reached[side].iter_mut().zip(&run.blocks) {
                is_new |= now && !*reached;
                *reached |= now;
            }
        }
        is_new
    }

    /// Every run was undefined, some by the function's own fault, and no comparison or branch on
    /// the way has an outcome that was not seen.
    fn is_always_undefined(&self) -> bool {
        let both = GAVE_FALSE | GAVE_TRUE;
        let is_settled = |line: &crate::ir::Line| {
            let is_switch = line.instruction.as_ref().is_ok_and(|it| it.name == "switch");
            let seen = self.outcomes[2][line.slot] & both;
            seen == 0 || seen == both && !is_switch
        };
        self.undefined[0] > 0
            && self.undefined[0] + self.undefined[1] == self.tried
            && self.rewrite.sides[0].body.lines().filter(|it| it.is_decision).all(is_settled)
    }

    fn verdict(self, has_tried_all: bool) -> Verdict {
        if let Some(what) = &self.lacking {
            return Verdict::without_semantics(what);
        }
        if let Some(cause) = self.doubt {
            return Verdict::Undecided { cause };
        }
        if self.valid < self.effort.runs.div_ceil(VALID_SHARE)
            && !has_tried_all
            && !self.is_always_undefined()
        {
            let excuse =
                self.excuses.into_iter().max_by_key(|(_, count)| *count).unwrap_or_default().0;
            let valid =
                if self.valid == 0 { "none".into() } else { format!("only {}", self.valid) };
            return Verdict::Undecided {
                cause: format!("{valid} of {} runs could be compared: {excuse}", self.tried),
            };
        }
        let unreached = [0, 1].map(|side| {
            let labels = self.rewrite.sides[side].labels().into_iter().zip(&self.reached[side]);
            labels.filter(|(_, reached)| !**reached).map(|(label, _)| label).collect()
        });
        let exhaustive = has_tried_all && !self.has_second_chosen;
        Verdict::NoDifference { runs: self.valid, unreached, executed: self.executed, exhaustive }
    }
}

/// Whether some of the input is poison or `undef`.
fn has_undefined(start: &Start, trial: &Trial) -> bool {
    let has_drawn = trial.first.frame.scene().draws.iter().any(|it| !it.value.is_defined());
    has_drawn || start.arguments.iter().any(|it| !it.is_defined())
}
