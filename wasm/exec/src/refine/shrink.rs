//! Makes a counterexample small enough to follow by hand.

use super::arguments::Site;
use super::mutate::pin;
use super::{Rewrite, Ruling};
use crate::input::Start;
use crate::ir::floats::Format;
use crate::ir::layout::Form;
use crate::ir::{Origin, buffer};
use crate::{Bits, Fill};

/// The instructions that shrinking may take, in runs that use all their fuel.
const FUEL_IN_RUNS: u64 = 8;
/// A number is tried at every value up to this.
const SMALL: u32 = 20;
/// Of what a run drew, only this much is made simpler.
const MOST_DRAWS: usize = 16;

impl Rewrite<'_> {
    /// An input with the same kind of difference.
    pub(super) fn shrunk(&self, mut best: Start, fuel: u32) -> Start {
        let mut work = 0;
        let mut kind_of = |start: &Start| {
            let trial = (work < u64::from(fuel) * FUEL_IN_RUNS)
                .then(|| self.try_input(start, fuel, false))?;
            work += trial.work + 40;
            if let Ruling::Differs(it) = trial.ruling { Some(it.difference.kind) } else { None }
        };
        let kind = kind_of(&best);
        let mut adopt = |best: &mut Start, change: &dyn Fn(&mut Start)| {
            let mut candidate = best.clone();
            change(&mut candidate);
            let differs =
                candidate == *best || kind_of(&candidate).is_some_and(|it| Some(it) == kind);
            if differs {
                *best = candidate;
            }
            differs
        };
        let sites = self.sites();
        for _ in 0..2 {
            for site in &sites {
                ladder(site, site.get(&best))
                    .into_iter()
                    .any(|lane| adopt(&mut best, &|it| site.set(it, lane)));
            }
            adopt(&mut best, &|it| it.pinned.clear());
            (0..3).any(|seed| {
                adopt(&mut best, &|it| {
                    (it.memory, it.seed) = (self.fill.unwrap_or(Fill::Small), seed)
                })
            });
        }
        for draw in self.try_input(&best, fuel, false).draws().iter().take(MOST_DRAWS) {
            let simpler = match draw.origin {
                Origin::Deed { .. } => vec![Bits::ZERO],
                _ if draw.form.is_pointer()
                    || best.memory == Fill::Small && draw.value.value < 16 =>
                {
                    vec![]
                }
                _ => [1, 2, 0].map(|it| whole(draw.form, it)).into(),
            };
            simpler.into_iter().any(|value| {
                value == draw.value || adopt(&mut best, &|it| pin(it, draw.key, value))
            });
        }
        let used = self.try_input(&best, fuel, false).draws();
        best.pinned.retain(|pin| used.iter().any(|it| it.key == pin.0));
        best
    }
}

fn whole(form: Form, number: u32) -> Bits {
    Bits::of(Format::of(form).map_or(number.into(), |it| it.round(number.into())))
        .low(form.lane.bits)
}

/// Values for one lane, from the simplest up. Zero comes late, as it hides what goes where.
fn ladder(site: &Site, now: Bits) -> Vec<Bits> {
    let width = site.form.lane.bits;
    if site.form.is_pointer() {
        return vec![buffer(site.position as u64 % 16, width).into()];
    }
    let small =
        (1..=if site.form.is_vector { 2 } else { SMALL }).chain([0]).map(|it| whole(site.form, it));
    let is_integer = Format::of(site.form).is_none();
    let extremes = [u128::MAX, 1 << (width - 1), !(1 << (width - 1))]
        .map(Bits::of)
        .into_iter()
        .filter(|_| is_integer);
    let halved =
        (1..width).rev().step_by(2).map(|by| now >> by).filter(|_| is_integer && now.is_defined());
    small.chain(extremes).chain(halved).map(|it| it.low(width)).collect()
}
