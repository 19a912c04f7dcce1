//! What attributes and metadata promise of a value. One that breaks a promise is poison.

use std::rc::Rc;

use passlens_ir::{Attribute, Attributes, FLOAT_CLASSES, Inst, TypeId};

use super::decode::Decoder;
use super::floats::class;
use super::layout::{Lanes, Layout};
use super::poison::{is_poison, poison_if};
use super::step::Frame;
use crate::Bits;
use crate::lanes::Lane;

/// Of a `dereferenceable` argument, no more bytes count as read.
const MOST_READABLE: u64 = 1 << 12;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Promise {
    is_defined: bool,
    is_not_null: bool,
    /// From the first up to the second, which may be the smaller.
    range: Option<[u128; 2]>,
    excluded_classes: u32,
}

impl Promise {
    pub fn of<'a>(sets: impl IntoIterator<Item = &'a Attributes>) -> Self {
        let mut promise = Self::default();
        for attribute in sets.into_iter().flat_map(|set| &set.0) {
            match attribute {
                Attribute::Flag("noundef") => promise.is_defined = true,
                Attribute::Flag("nonnull") | Attribute::Int("dereferenceable", _) => {
                    promise.is_not_null = true;
                }
                Attribute::Detailed("range", text) => {
                    let numbers = text.split([' ', ',']).filter_map(|it| it.parse::<i128>().ok());
                    promise.range =
                        numbers.map(|it| it as u128).collect::<Vec<_>>().try_into().ok();
                }
                Attribute::Detailed("nofpclass", text) => {
                    let named =
                        FLOAT_CLASSES.iter().filter(|it| text.split(' ').any(|word| word == it.0));
                    promise.excluded_classes = named.fold(0, |mask, it| mask | it.1);
                }
                _ => {}
            }
        }
        promise
    }

    /// A snapshot does not have the nodes of its metadata. So a `!range` of a byte is taken for
    /// that of a `bool`, and no other value is sure to be in its range.
    pub fn of_metadata(inst: &Inst) -> Self {
        let has = |kind| inst.metadata.iter().any(|attachment| attachment.kind == kind);
        let range = has("range").then_some([0, if inst.ty == TypeId::I8 { 2 } else { 0 }]);
        Self { is_not_null: has("nonnull"), range, ..Self::default() }
    }

    fn is_kept_by(self, lane: Lane, bits: Bits) -> bool {
        let above =
            |[first, _]: [u128; 2], it| (Bits::of(it) - Bits::of(first)).low(lane.bits).value;
        self.range.is_none_or(|range| above(range, bits.value) < above(range, range[1]))
            && !(self.is_not_null && bits.value == 0)
            && !(lane.is_float() && class(lane, bits.value) & self.excluded_classes != 0)
    }

    pub fn apply(self, frame: &mut Frame, layout: &Layout, lanes: &mut [Bits]) {
        for (lane, bits) in layout.lanes().zip(lanes).filter(|_| self != Self::default()) {
            *bits = poison_if(!self.is_kept_by(lane, *bits), *bits);
            // The open bits of a float may be a NaN's, which is no `undef`.
            if self.is_defined && (is_poison(*bits) || !lane.is_float() && !bits.is_defined()) {
                frame.world.guess.get_or_insert("passes an undefined value as `noundef`");
            }
        }
    }
}

/// A parameter of the function.
pub struct Argument {
    pub layout: Rc<Layout>,
    promise: Promise,
    /// The bytes behind it that may be read at any time.
    readable: u64,
    /// Those are the function's own copy.
    is_copy: bool,
}

impl Argument {
    pub fn new(decoder: &mut Decoder, index: usize) -> Result<Self, String> {
        let (module, function) = (decoder.module, decoder.function);
        let signature = module.globals[function.global].signature();
        let id = signature.and_then(|it| it.param_attributes.get(index));
        let set = id.map(|&id| &module.attributes[id]);
        let size = |attribute: &Attribute| match *attribute {
            Attribute::Int("dereferenceable" | "dereferenceable_or_null", size) => Some(size),
            Attribute::Type("byval" | "byref" | "sret", ty) => module.size_of(ty),
            _ => None,
        };
        Ok(Self {
            layout: decoder.layout(function.params[index].ty)?,
            promise: Promise::of(set),
            readable: set.and_then(|set| set.0.iter().filter_map(size).max()).unwrap_or(0),
            is_copy: set.is_some_and(|set| set.has("byval")),
        })
    }

    pub fn receive(&self, frame: &mut Frame, pieces: impl Iterator<Item = Bits>) -> Lanes {
        let mut lanes = self.layout.unpacked(pieces);
        self.promise.apply(frame, &self.layout, &mut lanes);
        match lanes.first_mut() {
            Some(pointer) if self.is_copy && self.readable > 0 => {
                let copy = frame.allocate(self.readable.into(), MOST_READABLE);
                frame.copy(copy, pointer.value as u64, self.readable);
                *pointer = copy.into();
            }
            Some(at) => _ = frame.read_block(at.value as u64, self.readable.min(MOST_READABLE)),
            None => {}
        }
        lanes
    }
}
