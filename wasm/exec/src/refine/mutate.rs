//! Changes an input that has reached something new, in the hope of reaching more.

use fastrand::Rng;

use super::arguments::Site;
use super::{Rewrite, Trial};
use crate::address::{BUFFER_SPAN, BUFFERS, GLOBAL_SPAN};
use crate::input::Start;
use crate::ir::layout::{Class, Form};
use crate::ir::poison::POISON;
use crate::ir::{Draw, Origin, Want};
use crate::{Bits, Fill};

/// Of what a run drew, only this much can be changed.
const MOST_DRAWS: usize = 48;

/// An input that is worth changing, with what its run met.
pub struct Parent {
    pub start: Start,
    draws: Vec<Draw>,
    compared: Vec<(u128, u128, u32)>,
}

impl Parent {
    pub(super) fn of(start: Start, trial: &Trial) -> Self {
        let mut draws = trial.draws();
        draws.truncate(MOST_DRAWS);
        Self {
            start,
            draws,
            compared: trial.sides().flat_map(|it| it.frame.compared.iter().copied()).collect(),
        }
    }
}

pub fn pin(start: &mut Start, key: u32, value: Bits) {
    start.pinned.retain(|it| it.0 != key);
    start.pinned.push((key, value));
}

fn index(count: usize, random: &mut Rng) -> usize {
    random.u32(..count.max(1) as u32) as usize
}

impl Rewrite<'_> {
    pub(super) fn mutated(&self, parent: &Parent, sites: &[&Site], random: &mut Rng) -> Start {
        let mut start = parent.start.clone();
        let of_sites = sites.iter().map(|it| (it.form, it.get(&start)));
        let values: Vec<_> =
            of_sites.chain(parent.draws.iter().map(|it| (it.form, it.value))).collect();
        if values.is_empty() || random.u32(..8) == 0 {
            start.seed = random.u32(..1 << 16);
        }
        for _ in 0..values.len().min([1, 1, 2, 3][index(4, random)]) {
            let is_argument = !sites.is_empty() && random.bool();
            let at = index(if is_argument { sites.len() } else { values.len() }, random);
            match (sites.get(at), at.checked_sub(sites.len()).map(|it| &parent.draws[it])) {
                (Some(site), _) => {
                    let lane = match random.u32(..16) {
                        _ if !site.may_be_undefined() => None,
                        0 => Some(site.poison()),
                        1 if self.setting.is_strict => Some(site.undef()),
                        _ => None,
                    };
                    let others = if site.passing.is_noalias { &[][..] } else { &values[..] };
                    let lane = lane.unwrap_or_else(|| {
                        self.changed(values[at].1, &site.want(), (others, parent), random)
                    });
                    site.set(&mut start, lane);
                }
                (_, Some(Draw { key, origin: Origin::Deed { options, .. }, .. })) => {
                    pin(&mut start, *key, random.u32(..=options.len() as u32).into());
                }
                (_, Some(draw)) => {
                    let changed = self.changed(
                        draw.value,
                        &Want::plain(draw.form),
                        (&values, parent),
                        random,
                    );
                    pin(&mut start, draw.key, if random.u32(..16) == 0 { POISON } else { changed });
                }
                _ => {}
            }
        }
        start
    }

    fn changed(
        &self,
        old: Bits,
        want: &Want,
        (others, parent): (&[(Form, Bits)], &Parent),
        random: &mut Rng,
    ) -> Bits {
        let (form, near) = (want.form, i128::from(random.i32(-1..=1)));
        let (old, width) = (old.low(form.lane.bits).value, form.lane.bits);
        let other = others
            .get(index(others.len(), random))
            .filter(|it| it.0.class == form.class && it.1.is_defined());
        let compared = parent.compared.get(index(parent.compared.len(), random));
        let compared = compared
            .map(|&(a, b, width)| if random.bool() { (a, b, width) } else { (b, a, width) });
        let unit = if form.is_pointer() { 1 << random.u32(..4) } else { 1 };
        let value = match (random.u32(..12), other, compared) {
            (0 | 1, Some(other), _) => Some(other.1.value.wrapping_add_signed(near * unit)),
            (2, Some(other), _) if !form.is_pointer() => {
                Some(if random.bool() { !other.1.value } else { other.1.value.wrapping_neg() })
            }
            // What would make a comparison come out equal, if this value goes into it as it is.
            (3 | 4, _, Some((a, b, own))) => {
                let step = passlens_ir::sign_extend(b.wrapping_sub(a), own);
                Some(
                    old.wrapping_add_signed(step)
                        .wrapping_add_signed(near * i128::from(random.bool())),
                )
            }
            (5, _, Some((a, b, _))) if !form.is_pointer() => {
                Some(if random.bool() { old ^ a ^ b } else { b })
            }
            (6, ..) => Some(old.wrapping_add_signed(i128::from(random.i32(-4..=4)) * unit)),
            (8, ..) if !form.is_pointer() && random.bool() => Some(old ^ 1 << (width - 1)),
            (7, ..) => {
                Some(old ^ 1 << random.u32(..if form.is_pointer() { 8.min(width) } else { width }))
            }
            _ => None,
        };
        let value = value.map(|it| Bits::of(it).low(width));
        value
            .filter(|it| {
                !matches!(form.class, Class::Pointer { .. })
                    || self.may_be_given(it.value as u64, width)
            })
            .unwrap_or_else(|| self.setting.palette.value(want, (Fill::Edges, false), &[], random))
    }

    /// A caller cannot have the address of what the function allocates, or of what is private.
    fn may_be_given(&self, address: u64, width: u32) -> bool {
        let is_public = self
            .setting
            .palette
            .globals
            .iter()
            .any(|it| address.wrapping_sub(*it) < GLOBAL_SPAN / 4);
        let buffers = BUFFERS.start - BUFFER_SPAN / 4..BUFFERS.end - BUFFER_SPAN / 2;
        address == 0
            || width >= 32
                && (is_public
                    || buffers.contains(&address)
                    || address >> 32 != 0 && address >> 39 == 0)
    }
}
