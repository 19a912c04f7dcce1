//! Values and bytes, as a counterexample shows them.

use passlens_ir::truncate;

use super::floats::Format;
use super::frame::Frame;
use super::instruction::Slot;
use super::layout::{Class, Form, Layout};
use super::likeness::bits_of;
use super::memory::{Byte, Provenance};
use super::poison::{is_poison, poison_if};
use crate::Bits;
use crate::shape::lane_text;

/// A message shows no more lanes of a value.
const MOST_SHOWN: usize = 64;

impl Frame {
    pub(crate) fn text_of_lane(&self, form: Form, lane: Bits, is_undef: bool) -> String {
        let format = Format::of(form);
        let is_nan = format
            .is_some_and(|it| it.value(lane.value).is_nan() && it.possible_classes(lane) <= 3);
        match form.class {
            _ if is_poison(lane) => "poison".into(),
            _ if is_nan && !lane.is_defined() && !self.is_second() => "any NaN".into(),
            _ if !lane.is_defined()
                && (self.is_second()
                    || is_undef && lane.undefined == truncate(u128::MAX, form.lane.bits)) =>
            {
                "undef".into()
            }
            _ if !lane.is_defined() => format!(
                "{:#x}, but for the bits {:#x}",
                truncate(lane.value & !lane.undefined, form.lane.bits),
                lane.undefined
            ),
            Class::Pointer { .. } => self.describe(lane, form.lane.bits),
            _ if is_nan => format!("NaN ({:#x})", lane.value),
            _ => match format.map(|it| it.value(lane.value)).filter(|it| it.is_infinite()) {
                Some(infinity) => infinity.to_string(),
                None => lane_text(form.lane, lane),
            },
        }
    }

    pub(crate) fn text_of(&self, layout: &Layout, value: &Slot) -> String {
        let lanes = value.lanes.iter().zip(layout.forms()).take(MOST_SHOWN);
        let mut texts: Vec<_> =
            lanes.map(|(&lane, form)| self.text_of_lane(form, lane, value.has_undef)).collect();
        texts.extend((value.lanes.len() > MOST_SHOWN).then(|| "…".into()));
        match layout.wide {
            Some(_) if value.lanes.iter().all(|it| it.is_defined()) => {
                let digits: String =
                    value.lanes.iter().rev().map(|it| format!("{:016x}", it.value)).collect();
                format!("0x{:0>1}", digits.trim_start_matches('0'))
            }
            _ if layout.is_aggregate || layout.form().is_vector => {
                format!("[{}]", texts.join(", "))
            }
            _ => texts.into_iter().next().unwrap_or_default(),
        }
    }

    /// As one number, or one pointer, if they are few.
    pub(super) fn text_of_bytes(&self, bytes: &[Byte]) -> String {
        let bits = bytes.len() as u32 * 8;
        if !(8..=128).contains(&bits) {
            return format!("{} bytes", bytes.len());
        }
        if let Some(pointer) = (bits <= 64)
            .then(|| self.pointer_in(bytes, bits))
            .flatten()
            .filter(|&it| Provenance::of(it).is_known() && bits >= 32)
        {
            return self.describe(pointer, bits);
        }
        let mut parts: Vec<_> = bytes.iter().map(|&it| bits_of(self.forced(it))).collect();
        if self.is_big_endian() {
            parts.reverse();
        }
        let lane = poison_if(
            parts.iter().any(|it| is_poison(it.0)),
            Bits::join(8, parts.iter().map(|it| it.0)),
        );
        self.text_of_lane(Form::integer(bits), lane, parts.iter().any(|it| it.1))
    }
}
