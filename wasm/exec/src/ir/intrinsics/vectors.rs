//! The intrinsics of no target that work across lanes, or under a mask.

use super::arithmetic::combine;
use crate::Bits;
use crate::ir::layout::Lanes;
use crate::ir::poison::{is_poison, poison_if};
use crate::ir::step::{Input, Step};

pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    let (first, second) = (x.input(0), x.input(1));
    // The lanes of a load or a store follow each other; those of a gather each have a pointer.
    let address = |pointers: Input, width: u32, index: u32| {
        let offset = if pointers.form.is_vector { 0 } else { index * width / 8 };
        (pointers.at(index) + offset.into()).low(pointers.bits())
    };
    match name {
        "get.active.lane.mask" => x.lanes(|index| {
            let is_inside = |[base, end]: [u128; 2]| base.saturating_add(index.into()) < end;
            Bits::derive([first.at(0), second.at(0)], |it| is_inside(it).into())
        }),
        "masked.load" | "masked.gather" => {
            x.mask = Some(second);
            let (width, inactive) = (x.bits(), x.input(2));
            let lanes = x.gather(x.to.count, width, |index| address(first, width, index))?;
            x.lanes(|index| lanes[index as usize].unwrap_or(inactive.at(index)))
        }
        "masked.store" | "masked.scatter" => {
            x.mask = Some(x.input(2));
            x.scatter(first, first.bits(), |index| address(second, first.bits(), index))
        }
        "stepvector" => x.lanes(Bits::from),
        "vector.reverse" => Some(first.lanes.iter().rev().copied().collect()),
        "vector.extract" => x.lanes(|index| first.at(index.saturating_add(x.number(1)))),
        "vector.insert" => x.lanes(|index| {
            let inside = index.checked_sub(x.number(2)).filter(|&at| at < second.form.count);
            inside.map_or(first.at(index), |at| second.at(at))
        }),
        _ if name.starts_with("vector.interleave") => {
            let count = x.inputs.len().max(1) as u32;
            x.lanes(|index| x.input((index % count) as usize).at(index / count))
        }
        _ if name.starts_with("vector.deinterleave") => {
            Some(deinterleaved(first.lanes, x.result.leaves.len()))
        }
        _ => reduce(name.strip_prefix("vector.reduce.")?, x),
    }
}

/// The first field of every record, then the second, and so on.
pub fn deinterleaved(lanes: &[Bits], fields: usize) -> Lanes {
    (0..fields).flat_map(|field| lanes.iter().skip(field).step_by(fields).copied()).collect()
}

/// A sum or a product of floats has a start value, as its first input.
fn reduce(name: &str, x: &Step) -> Option<Lanes> {
    let name = match name {
        "fmin" => "minnum",
        "fmax" => "maxnum",
        "fminimum" | "fmaximum" => &name[1..],
        _ => name,
    };
    let mut lanes = x.inputs.iter().flat_map(|input| input.lanes).copied();
    let has_poison = lanes.clone().any(is_poison);
    let first = lanes.next()?;
    let total = lanes.try_fold(first, |total, lane| combine(name, x, [total, lane]))?;
    Some(vec![poison_if(has_poison, total)])
}

impl Step<'_> {
    /// The address of a lane, unless the mask switches it off.
    fn reach_lane(
        &mut self,
        is_active: Bits,
        pointer: Bits,
        width: u32,
        writes: bool,
    ) -> Option<u64> {
        let is_active = self.frame.world.decide(is_active);
        is_active.then(|| self.frame.reach(pointer, (width / 8).into(), 1, writes))
    }

    /// Loads each active lane from its own address.
    pub fn gather(
        &mut self,
        count: u32,
        width: u32,
        address: impl Fn(u32) -> Bits,
    ) -> Option<Vec<Option<Bits>>> {
        let load = |index| {
            let at = self.reach_lane(self.is_active(index, count), address(index), width, false)?;
            Some(self.frame.load(at, width))
        };
        is_whole_bytes(width).then(|| (0..count).map(load).collect())
    }

    pub fn scatter(
        &mut self,
        data: Input,
        width: u32,
        address: impl Fn(u32) -> Bits,
    ) -> Option<Lanes> {
        is_whole_bytes(width).then_some(())?;
        for index in 0..data.form.count {
            let is_active = self.is_active(index, data.form.count);
            if let Some(at) = self.reach_lane(is_active, address(index), width, true) {
                self.frame.store(at, width, data.at(index));
            }
        }
        Some(vec![])
    }
}

fn is_whole_bytes(width: u32) -> bool {
    width.is_multiple_of(8) && (8..=128).contains(&width)
}
