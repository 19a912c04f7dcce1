//! Loads, stores and addresses, and the objects whose bounds are known.

use std::collections::BTreeMap;
use std::ops::Range;

use passlens_ir::{AtomicOp, BinaryOp, Flags, GlobalKind, sign_extend};

use super::integers::{binary, order};
use super::layout::{Form, Lanes, Layout, regrouped};
use super::poison::{POISON, is_poison, poison_if, select};
use super::step::{Frame, Step};
use crate::address::{ARGUMENTS, BUFFER_SPAN, BUFFERS, GLOBAL_SPAN, OBJECTS};
use crate::bits::ones;
use crate::memory::LINE;
use crate::world::End;
use crate::{Bits, Surroundings};

/// A run that copies or fills more bytes than this has used up its fuel.
const MOST_MOVED: u64 = 1 << 18;
/// The addresses that `alloca` gives.
const STACK: Range<u64> = OBJECTS..ARGUMENTS;

#[derive(Clone, Copy)]
struct Object {
    end: u64,
    is_constant: bool,
}

/// The globals and `alloca`s, by where they start.
#[derive(Clone, Default)]
pub struct Objects(BTreeMap<u64, Object>);

impl Objects {
    pub fn of_globals(surroundings: &Surroundings, names: &[String]) -> Self {
        let module = &surroundings.module;
        let object = |name: &String| {
            let global = &module.globals[module.global(name)?];
            let GlobalKind::Variable(variable) = &global.kind else { return None };
            let size = variable.initializer.and(module.size_of(global.ty))?;
            let (start, is_constant) = (surroundings.address_of(name), variable.is_constant);
            (size <= GLOBAL_SPAN).then(|| (start, Object { end: start + size, is_constant }))
        };
        Self(names.iter().filter_map(object).collect())
    }

    /// The object that an address lies in, or not far behind.
    fn at(&self, address: u64) -> Option<(u64, Object)> {
        let (&start, &object) = self.0.range(..=address).next_back()?;
        let is_near = address - start < GLOBAL_SPAN || STACK.contains(&start);
        (is_near && address < STACK.end).then_some((start, object))
    }
}

impl Frame {
    /// A gap follows each object, so that none starts where another ends.
    pub fn allocate(&mut self, size: u128, align: u64) -> u64 {
        let top = self.objects.0.range(STACK).next_back().map_or(OBJECTS, |(_, it)| it.end + 1);
        let start = top.next_multiple_of(align.max(LINE));
        match u64::try_from(size).ok().and_then(|size| start.checked_add(size)) {
            Some(end) if STACK.contains(&end) => {
                self.objects.0.insert(start, Object { end, is_constant: false });
            }
            _ => self.stop(End::OutOfFuel),
        }
        start
    }

    /// The address of an access, which ends the run if it is not allowed.
    pub fn reach(&mut self, pointer: Bits, size: u64, align: u64, is_a_write: bool) -> u64 {
        let at = self.world.address(Bits::of(pointer.value).tainted_by([pointer]));
        self.forbid(at == 0, "goes through a null pointer");
        // With 32-bit pointers, an access from here may wrap around to zero.
        self.forbid(at.abs_diff(1 << 32) < 4096, "goes to the very end of memory");
        self.forbid(!at.is_multiple_of(align.max(1)), "goes through a misaligned pointer");
        if let Some((_, object)) = self.objects.at(at) {
            self.forbid(at.saturating_add(size) > object.end, "goes past the end of an object");
            self.forbid(is_a_write && object.is_constant, "writes to a constant");
        }
        at
    }

    /// The offset and size of each part of a block of bytes; none if there is no fuel for them.
    fn chunks(&mut self, size: u64) -> impl Iterator<Item = (u64, u32)> + use<> {
        self.moved = self.moved.saturating_add(size);
        if self.moved > MOST_MOVED {
            self.stop(End::OutOfFuel);
        }
        let size = if self.end.is_some() { 0 } else { size };
        (0..size).step_by(LINE as usize).map(move |done| (done, LINE.min(size - done) as u32))
    }

    pub fn read_block(&mut self, at: u64, size: u64) -> Vec<(u64, u32, Bits)> {
        let chunks = self.chunks(size);
        chunks
            .map(|(done, n)| (done, n, self.world.memory.load(at.wrapping_add(done), n)))
            .collect()
    }

    pub fn copy(&mut self, to: u64, from: u64, size: u64) {
        for (done, count, bytes) in self.read_block(from, size) {
            self.world.memory.store(to.wrapping_add(done), count, bytes);
        }
    }

    pub fn fill(&mut self, at: u64, size: u64, byte: Bits) {
        for (done, count) in self.chunks(size) {
            self.world.memory.store(at.wrapping_add(done), count, byte.splat(8));
        }
    }

    /// Makes the contents of an `alloca` undefined.
    pub fn forget(&mut self, pointer: Bits) {
        let object = self.objects.at(pointer.value as u64).filter(|it| STACK.contains(&it.0));
        if let Some((start, Object { end, .. })) = object {
            let moved = self.moved;
            self.fill(start, (end - start).min(MOST_MOVED / 64), POISON);
            self.moved = moved;
        }
    }

    /// Only a store of the same width says what the bits that round it up to bytes are.
    pub fn load(&mut self, at: u64, width: u32) -> Bits {
        let bytes = self.world.memory.load(at, width.div_ceil(8));
        poison_if((bytes >> width).value != 0, bytes.low(width))
    }

    pub fn store(&mut self, at: u64, width: u32, lane: Bits) {
        let bytes = Bits::UNDEFINED.with_field(0, width, lane);
        self.world.memory.store(at, width.div_ceil(8), bytes);
    }
}

/// A vector lies in memory as the integer of its size does. This is the width to move it in.
fn unit(form: Form) -> Option<u32> {
    let is_packed = !form.lane.bits.is_multiple_of(8);
    Some(form.lane.bits * if is_packed { form.count } else { 1 })
        .filter(|bits| (1..=128).contains(bits))
}

fn size(layout: &Layout) -> u64 {
    let form = layout.form();
    layout.padded_size.unwrap_or((form.lane.bits * form.count).div_ceil(8).into())
}

impl Step<'_> {
    pub fn load(&mut self, align: u64) -> Option<Lanes> {
        let start = self.frame.reach(self.scalar(0), size(self.result), align, false);
        self.frame.read_block(start, self.result.padded_size.unwrap_or(0));
        let mut lanes = vec![];
        for &(offset, form) in &self.result.leaves {
            let (unit, is_big_endian) = (unit(form)?, self.frame.world.memory.is_big_endian);
            let offsets = (0..form.lane.bits * form.count / unit).map(|n| u64::from(n * unit / 8));
            let load = |next| self.frame.load(start.wrapping_add(offset + next), unit);
            let units: Lanes = offsets.map(load).collect();
            lanes.extend(regrouped(&units, [unit, form.lane.bits], is_big_endian));
        }
        Some(lanes)
    }

    pub fn store(&mut self, layout: &Layout, align: u64) -> Option<Lanes> {
        let start = self.frame.reach(self.scalar(1), size(layout), align, true);
        self.frame.fill(start, layout.padded_size.unwrap_or(0), POISON);
        let mut rest = self.input(0).lanes;
        for &(offset, form) in &layout.leaves {
            let (unit, is_big_endian) = (unit(form)?, self.frame.world.memory.is_big_endian);
            let own = rest.split_off(..form.count as usize).unwrap_or_default();
            for (lane, n) in
                regrouped(own, [form.lane.bits, unit], is_big_endian).into_iter().zip(0..)
            {
                self.frame.store(start.wrapping_add(offset + u64::from(n * unit / 8)), unit, lane);
            }
        }
        Some(vec![])
    }

    /// With one thread, an atomic operation is a load and a store. Gives what was there.
    fn update(
        &mut self,
        align: u64,
        new: impl FnOnce(&Self, Bits) -> Option<Bits>,
    ) -> Option<Bits> {
        let width = Some(self.input(1).bits()).filter(|_| !self.input(1).form.is_vector)?;
        let at = self.frame.reach(self.scalar(0), (width / 8).into(), align, true);
        let old = self.frame.load(at, width);
        let new = new(self, old)?;
        self.frame.store(at, width, new);
        Some(old)
    }

    pub fn compare_and_exchange(&mut self, align: u64) -> Option<Lanes> {
        let expected = self.scalar(1);
        let is_expected = |old: Bits| (old ^ expected).is_zero();
        let old = self.update(align, |x, old| Some(select(is_expected(old), x.scalar(2), old)))?;
        Some(vec![old, is_expected(old)])
    }

    pub fn modify(&mut self, op: AtomicOp, align: u64) -> Option<Lanes> {
        let (value, width) = (self.scalar(1), self.bits());
        let new = |_: &Self, old: Bits| {
            let pick = |is_signed, wanted| {
                let keeps = |it| (order(it, width, is_signed) == wanted).into();
                select(Bits::derive([old, value], keeps), old, value)
            };
            Some(match op {
                AtomicOp::Xchg => value,
                AtomicOp::Nand => !(old & value),
                AtomicOp::Max | AtomicOp::UMax => pick(op == AtomicOp::Max, 1.cmp(&0)),
                AtomicOp::Min | AtomicOp::UMin => pick(op == AtomicOp::Min, 0.cmp(&1)),
                _ => {
                    let op = BinaryOp::parse(op.keyword()).filter(|op| !op.is_float())?;
                    binary(op, Flags::empty(), width, [old, value])
                }
            })
        };
        Some(vec![self.update(align, new)?])
    }

    /// The inputs are the base, and an index for each scale.
    pub fn element_pointer(&self, constant: i64, scales: &[u64]) -> Option<Lanes> {
        let width = self.bits();
        self.lanes(|lane| {
            let base = self.input(0).at(lane);
            let (mut offset, mut has_poison) = (Bits::from(constant), is_poison(base));
            let mut goes_down = constant < 0;
            for (index, &scale) in self.inputs[1..].iter().zip(scales) {
                has_poison |= is_poison(index.at(lane));
                goes_down |= (index.extended(lane).value as i128) < 0;
                offset = offset + index.extended(lane) * scale.into();
            }
            let is_broken = self.breaks_a_promise(base.value, offset.value as i128, goes_down);
            poison_if(has_poison || is_broken, (base + offset).low(width))
        })
    }

    fn breaks_a_promise(&self, base: u128, offset: i128, goes_down: bool) -> bool {
        let (width, to) = (self.bits(), base.wrapping_add_signed(offset));
        let wraps = to > ones(width) || sign_extend(offset as u128, width) != offset;
        let leaves_its_object = || match self.frame.objects.at(base as u64) {
            Some((start, object)) => !(start..=object.end).contains(&(to as u64)),
            None if BUFFERS.contains(&(base as u64)) => {
                offset.unsigned_abs() >= (BUFFER_SPAN / 2).into()
            }
            None => base == 0 && offset != 0,
        };
        wraps && self.flags.intersects(Flags::INBOUNDS | Flags::NUSW | Flags::NUW)
            || goes_down && self.flags.contains(Flags::NUW)
            || self.flags.contains(Flags::INBOUNDS) && leaves_its_object()
    }
}
