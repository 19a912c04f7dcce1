//! The bytes of one object. A copy shares its pages until either is written.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Provenance;
use crate::Bits;
use crate::ir::layout::Form;
use crate::ir::poison::is_poison;

const PAGE: i64 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Byte {
    /// Nothing was written to it.
    Undef,
    Poison,
    /// A byte of the input, which gets its value when it is first read, to suit the type read.
    Unread {
        stream: u32,
        offset: i32,
    },
    Data(Data),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Data {
    pub value: u8,
    pub open: u8,
    pub is_undef: bool,
    /// Not zero if it is part of a value that fills no whole bytes, as [`packing`] tells them apart.
    pub packing: u8,
    pub provenance: Provenance,
}

/// What an object holds where nothing was written.
#[derive(Clone, PartialEq)]
pub enum Base {
    Undef,
    Poison,
    Zero,
    Stream(u32),
    Image(Rc<[Byte]>),
}

#[derive(Clone)]
pub struct Contents {
    pub base: Base,
    pages: Option<Rc<FxHashMap<i64, [Byte; PAGE as usize]>>>,
}

impl Byte {
    pub const ZERO: Self = Self::of(0);

    pub const fn of(value: u8) -> Self {
        let provenance = Provenance::ANY;
        Self::Data(Data { value, open: 0, is_undef: false, packing: 0, provenance })
    }
}

impl Base {
    fn byte(&self, offset: i64) -> Byte {
        match self {
            Self::Undef => Byte::Undef,
            Self::Poison => Byte::Poison,
            Self::Zero => Byte::ZERO,
            &Self::Stream(stream) => Byte::Unread { stream, offset: offset as i32 },
            Self::Image(bytes) => bytes.get(offset as usize).copied().unwrap_or(Byte::Undef),
        }
    }
}

impl Contents {
    pub const fn new(base: Base) -> Self {
        Self { base, pages: None }
    }

    pub fn byte(&self, offset: i64) -> Byte {
        let mut byte = [Byte::Undef];
        self.read(offset, &mut byte);
        byte[0]
    }

    pub fn read(&self, mut offset: i64, mut bytes: &mut [Byte]) {
        while !bytes.is_empty() {
            let first = offset.rem_euclid(PAGE) as usize;
            let count = bytes.len().min(PAGE as usize - first);
            let (own, rest) = bytes.split_at_mut(count);
            match self.pages.as_ref().and_then(|pages| pages.get(&offset.div_euclid(PAGE))) {
                Some(page) => own.copy_from_slice(&page[first..first + count]),
                None => own.iter_mut().zip(offset..).for_each(|(it, at)| *it = self.base.byte(at)),
            }
            (offset, bytes) = (offset + count as i64, rest);
        }
    }

    pub fn write(&mut self, mut offset: i64, mut bytes: &[Byte]) {
        let pages = Rc::make_mut(self.pages.get_or_insert_default());
        while !bytes.is_empty() {
            let (number, first) = (offset.div_euclid(PAGE), offset.rem_euclid(PAGE) as usize);
            let (own, rest) = bytes.split_at(bytes.len().min(PAGE as usize - first));
            let fresh = || std::array::from_fn(|at| self.base.byte(number * PAGE + at as i64));
            pages.entry(number).or_insert_with(fresh)[first..first + own.len()]
                .copy_from_slice(own);
            (offset, bytes) = (offset + own.len() as i64, rest);
        }
    }

    pub fn is_untouched(&self) -> bool {
        self.pages.is_none()
    }

    /// The offsets that may have been written, in no order.
    pub fn touched(&self) -> impl Iterator<Item = i64> {
        let numbers = self.pages.iter().flat_map(|pages| pages.keys());
        numbers.flat_map(|number| number * PAGE..(number + 1) * PAGE)
    }

    /// The provenance of each byte that is part of a pointer.
    pub fn pointers(&self) -> impl Iterator<Item = Provenance> {
        let bytes = self.pages.iter().flat_map(|pages| pages.values().flatten());
        bytes.filter_map(|byte| match byte {
            Byte::Data(data) if data.provenance != Provenance::ANY => Some(data.provenance),
            _ => None,
        })
    }
}

/// Only a load of the same type gets back what a store of no whole number of bytes has put.
pub fn packing(form: Form, width: u32) -> u8 {
    if width.is_multiple_of(8) { 0 } else { (width as u8 & 127) | u8::from(form.is_vector) << 7 }
}

/// The bytes of `width` bits of a value, in the order of memory.
pub fn encode(
    lane: Bits,
    form: Form,
    width: u32,
    [is_undef, is_big_endian]: [bool; 2],
) -> [Byte; 16] {
    let mut bytes = [Byte::Poison; 16];
    let provenance = if form.is_pointer() { Provenance::of(lane) } else { Provenance::ANY };
    let (count, packing) = (width.div_ceil(8) as usize, packing(form, width));
    if !is_poison(lane) {
        let lane = lane.low(width);
        let parts = lane.value.to_le_bytes().into_iter().zip(lane.undefined.to_le_bytes());
        for (byte, (value, open)) in bytes[..count].iter_mut().zip(parts) {
            let is_undef = is_undef && open != 0;
            *byte = Byte::Data(Data { value, open, is_undef, packing, provenance });
        }
    }
    if is_big_endian {
        bytes[..count].reverse();
    }
    bytes
}
