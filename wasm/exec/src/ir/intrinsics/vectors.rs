//! The intrinsics of no target that work across lanes, or under a mask.

use super::combine;
use crate::Bits;
use crate::ir::attributes::{READ, WRITE};
use crate::ir::layout::{Class, Form, Lanes};
use crate::ir::memory::Place;
use crate::ir::poison::{POISON, is_poison, poison_if};
use crate::ir::scene::Want;
use crate::ir::step::{Input, Step};

pub fn run(name: &str, x: &mut Step) -> Option<Lanes> {
    let (first, second) = (x.input(0), x.input(1));
    // The lanes of a load or a store follow each other; those of a gather each have a pointer.
    let address = |pointers: Input, width: u32, index: u32| {
        let offset = if pointers.form.is_vector { 0 } else { index * width / 8 };
        pointers.form.fit(pointers.at(index) + offset.into())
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
        "masked.expandload" | "masked.compressstore" => {
            let is_load = name == "masked.expandload";
            let (pointer, data) = if is_load { (first, x.input(2)) } else { (second, first) };
            let mask = x.input(if is_load { 1 } else { 2 });
            let before = |index| (0..index).filter(|&it| mask.at(it).value & 1 != 0).count() as u32;
            let address = |index| address(pointer, data.bits(), before(index));
            x.mask = Some(mask);
            if !is_load {
                return x.scatter(data, data.bits(), address);
            }
            let lanes = x.gather(x.to.count, data.bits(), address)?;
            x.lanes(|index| lanes[index as usize].unwrap_or(data.at(index)))
        }
        "vector.splice" => {
            let (count, by) = (first.form.count, x.number(2) as i32);
            let start = if by < 0 { count.checked_add_signed(by)? } else { by as u32 };
            x.lanes(|at| {
                if start + at < count {
                    first.at(start + at)
                } else {
                    second.at(start + at - count)
                }
            })
        }
        "vector.partial.reduce.add" | "experimental.vector.partial.reduce.add" => {
            // Which lanes go into which is open, so only their sum means anything.
            x.frame.distrust(|| "a partial reduction may add its lanes in any groups".into());
            let (count, steps) = (x.to.count, second.form.count / x.to.count.max(1));
            x.lanes(|at| {
                (0..steps).fold(first.at(at), |sum, step| sum + second.at(step * count + at))
            })
        }
        "experimental.cttz.elts" => {
            let first_set = first.lanes.iter().position(|lane| lane.value != 0);
            let count = Bits::from(first_set.unwrap_or(first.lanes.len()) as u64);
            let count = count.tainted_by(first.lanes.iter().copied());
            Some(vec![if first_set.is_none() && x.flag(1) { POISON } else { count }])
        }
        "vscale" => Some(vec![Bits::of(1)]),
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
    ) -> Option<Place> {
        let is_undef = self.mask.is_some_and(|mask| mask.has_undef);
        let default =
            Form { class: Class::Pointer { space: 0 }, ..self.frame.setting.address_form };
        let form =
            self.inputs.iter().map(|it| it.form).rfind(|it| it.is_pointer()).unwrap_or(default);
        let (size, rights) = (u64::from(width / 8), if writes { WRITE } else { READ });
        self.frame
            .decide(is_active, is_undef)
            .then(|| self.frame.access((pointer, form), (size, 1), rights))
    }

    /// Loads each active lane from its own address.
    pub fn gather(
        &mut self,
        count: u32,
        width: u32,
        address: impl Fn(u32) -> Bits,
    ) -> Option<Vec<Option<Bits>>> {
        let form = if self.bits() == width { self.to } else { Form::integer(width) };
        let load = |index| {
            let at = self.reach_lane(self.is_active(index, count), address(index), width, false)?;
            let (lane, is_undef) = self.frame.load_unit(at, width, &Want::plain(form));
            self.has_undef |= is_undef;
            Some(lane)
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
                let is_undef = data.has_undef || !self.frame.is_second();
                self.frame.store_unit(at, (data.at(index), data.form), width, is_undef);
            }
        }
        Some(vec![])
    }
}

fn is_whole_bytes(width: u32) -> bool {
    width.is_multiple_of(8) && (8..=128).contains(&width)
}
