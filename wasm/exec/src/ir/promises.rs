//! What attributes and metadata promise of a value. One that breaks a promise is poison.

use passlens_ir::{Attribute, Attributes, FLOAT_CLASSES, Inst, Metadata, Module, truncate};

use super::floats::Format;
use super::frame::{Blame, Frame};
use super::instruction::Slot;
use super::layout::{Form, Layout};
use super::poison::{is_poison, poison_if};
use crate::Bits;

#[derive(Clone, Default, PartialEq)]
pub struct Promise {
    pub is_defined: bool,
    pub is_not_null: bool,
    /// Zero promises nothing.
    pub align: u64,
    /// The bytes that can be read behind it.
    pub readable: u64,
    pub readable_unless_null: u64,
    /// It lies in one range of each list: from the first up to the second, which may be smaller.
    pub ranges: Vec<Vec<[u128; 2]>>,
    pub excluded_classes: u32,
}

impl Promise {
    pub fn of_attributes(set: &Attributes) -> Self {
        let mut promise = Self::default();
        for attribute in &set.0 {
            match attribute {
                Attribute::Flag("noundef") => promise.is_defined = true,
                Attribute::Flag("nonnull") => promise.is_not_null = true,
                Attribute::Int("align", align) => promise.align = *align,
                Attribute::Int("dereferenceable", size) => promise.readable = *size,
                Attribute::Int("dereferenceable_or_null", size) => {
                    promise.readable_unless_null = *size;
                }
                Attribute::Detailed("range", text) => {
                    let numbers = text.split([' ', ',']).filter_map(|it| it.parse::<i128>().ok());
                    let bounds = numbers.map(|it| it as u128).collect::<Vec<_>>().try_into();
                    promise.ranges.extend(bounds.ok().map(|bounds| vec![bounds]));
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

    /// With the kind of an attachment whose node the module lacks.
    pub fn of_metadata<'a>(module: &Module, inst: &'a Inst) -> (Self, Option<&'a str>) {
        let (mut promise, mut lacking) = (Self::default(), None);
        for attachment in &inst.metadata {
            let mut numbers = || {
                let node = module.node(&attachment.node);
                lacking = lacking.or(node.is_none().then_some(&*attachment.kind));
                let number = |it: &Metadata| match it {
                    Metadata::Value(value) => module.as_number(*value),
                    _ => None,
                };
                node.map_or(vec![], |node| node.values().filter_map(number).collect())
            };
            let first = |numbers: Vec<u128>| numbers.first().map_or(0, |&it| it as u64);
            match &*attachment.kind {
                "noundef" => promise.is_defined = true,
                "nonnull" => promise.is_not_null = true,
                "align" => promise.align = first(numbers()),
                "dereferenceable" => promise.readable = first(numbers()),
                "dereferenceable_or_null" => promise.readable_unless_null = first(numbers()),
                "nofpclass" => promise.excluded_classes = first(numbers()) as u32,
                "range" => {
                    let ranges = numbers().as_chunks().0.to_vec();
                    promise.ranges.extend(Some(ranges).filter(|it| !it.is_empty()));
                }
                _ => {}
            }
        }
        (promise, lacking)
    }

    pub fn add(&mut self, other: &Self) {
        self.is_defined |= other.is_defined;
        self.is_not_null |= other.is_not_null;
        self.align = self.align.max(other.align);
        self.readable = self.readable.max(other.readable);
        self.readable_unless_null = self.readable_unless_null.max(other.readable_unless_null);
        self.ranges.extend_from_slice(&other.ranges);
        self.excluded_classes |= other.excluded_classes;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        !(self.forbids_undefined() || self.is_not_null)
            && self.align <= 1
            && self.ranges.is_empty()
            && self.excluded_classes == 0
    }

    pub fn forbids_undefined(&self) -> bool {
        self.is_defined || self.readable > 0 || self.readable_unless_null > 0
    }

    pub fn is_kept_by(&self, form: Form, value: u128) -> bool {
        let width = form.lane.bits;
        let above = |first: u128, it: u128| truncate(it.wrapping_sub(first), width);
        let is_inside = |&[first, end]: &[u128; 2]| above(first, value) < above(first, end);
        let address = truncate(value, width);
        self.ranges.iter().all(|ranges| ranges.iter().any(is_inside))
            && !(self.is_not_null && address == 0)
            && (self.align <= 1 || !form.is_pointer() || address.is_multiple_of(self.align.into()))
            && (self.excluded_classes == 0
                || Format::of(form).is_none_or(|it| it.class(value) & self.excluded_classes == 0))
    }

    /// Whether it holds whichever value the open bits of a first side take.
    fn is_surely_kept_by(&self, form: Form, lane: Bits) -> bool {
        let classes = Format::of(form).map_or(0, |format| format.possible_classes(lane));
        let known = truncate(lane.value & !lane.undefined, form.lane.bits);
        self.ranges.is_empty()
            && !(self.is_not_null && known == 0)
            && (lane.undefined | lane.value) & u128::from(self.align.saturating_sub(1)) == 0
            && classes & self.excluded_classes == 0
    }

    /// `what` names the value for a message: "the result".
    #[inline]
    pub fn apply(&self, frame: &mut Frame, layout: &Layout, slot: &mut Slot, what: &str) {
        if !self.is_empty() && layout.wide.is_none() {
            self.enforce(frame, layout, slot, what);
        } else if self.is_defined && slot.lanes.iter().any(|it| !it.is_defined()) {
            frame.fail(Blame::Input, &format!("has an undefined value as {what}"));
        }
    }

    fn enforce(&self, frame: &mut Frame, layout: &Layout, slot: &mut Slot, what: &str) {
        for (form, lane) in layout.forms().zip(&mut slot.lanes) {
            let was_poison = is_poison(*lane);
            let is_kept = match lane.is_defined() || frame.is_second() {
                true => [lane.value, lane.value ^ lane.undefined]
                    .iter()
                    .all(|&value| self.is_kept_by(form, value)),
                false => self.is_surely_kept_by(form, *lane),
            };
            *lane = poison_if(!is_kept, *lane);
            if self.forbids_undefined()
                && (is_poison(*lane) || !lane.is_defined() && slot.has_undef)
            {
                let act = match is_poison(*lane) {
                    true if was_poison => format!("has poison as {what}, which is `noundef`"),
                    true => format!("breaks what it promises of {what}"),
                    false => format!("has `undef` as {what}, which is `noundef`"),
                };
                return frame.fail(Blame::Input, &act);
            }
            if form.is_pointer() && self.readable.max(self.readable_unless_null) > 0 {
                let is_null = truncate(lane.value, form.lane.bits) == 0;
                let size = self.readable.max(if is_null { 0 } else { self.readable_unless_null });
                frame.require_readable(*lane, form, size, what);
            }
        }
    }
}
