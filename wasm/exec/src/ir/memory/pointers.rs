//! Arithmetic on pointers, and their comparison.

use passlens_ir::{Flags, IntPredicate, sign_extend, truncate};

use super::{Life, Provenance};
use crate::Bits;
use crate::ir::frame::Frame;
use crate::ir::layout::{Form, Lanes};
use crate::ir::poison::{POISON, is_poison};
use crate::ir::step::Step;

const WRAP_FLAGS: Flags = Flags::INBOUNDS.union(Flags::NUSW).union(Flags::NUW);

/// What one index of a `getelementptr` adds.
#[derive(Clone, Copy)]
pub enum Offset {
    Field(u64),
    /// The next input, times this size.
    Scaled(u64),
}

impl Step<'_> {
    /// The inputs are the base, and an index for each scaled offset.
    pub(in crate::ir) fn element_pointer(
        &mut self,
        offsets: &[Offset],
        index_bits: u32,
    ) -> Option<Lanes> {
        let lanes = (0..self.to.count).map(|lane| self.offset_lane(lane, offsets, index_bits));
        Some(lanes.map(|it| it.unwrap_or(POISON)).collect())
    }

    /// `None` is poison. Each partial sum has to keep what the flags promise.
    fn offset_lane(&mut self, lane: u32, offsets: &[Offset], width: u32) -> Option<Bits> {
        let base = Some(self.input(0).at(lane)).filter(|&it| !is_poison(it))?;
        let is_signed = self.flags.intersects(Flags::INBOUNDS | Flags::NUSW);
        let (is_unsigned, has_flags) =
            (self.flags.contains(Flags::NUW), self.flags.intersects(WRAP_FLAGS));
        let fits_signed = |number: i128| sign_extend(number as u128, width) == number;
        let fits_unsigned = |number: i128| truncate(number as u128, width) == number as u128;
        let start = truncate(base.value, width) as i128;
        let (mut total, mut signed, mut unsigned) = (Bits::ZERO, 0i128, start);
        let (mut lowest, mut highest, mut next_input) = (0, 0, 1);
        for &offset in offsets {
            let (index, bits, scale) = match offset {
                Offset::Field(offset) => (Bits::of(1), width, offset),
                Offset::Scaled(size) => {
                    let input = self.input(next_input);
                    next_input += 1;
                    (Some(input.at(lane)).filter(|&it| !is_poison(it))?, input.bits(), size)
                }
            };
            total = total + index.sign_extended(bits) * scale.into();
            if !has_flags {
                continue;
            }
            (index.is_defined() || scale == 0).then_some(())?;
            let number = sign_extend(index.value, bits);
            if is_signed {
                let product = number.checked_mul(scale.into())?;
                signed = signed.checked_add(product)?;
                let fits = [number, product, signed].into_iter().all(fits_signed);
                (fits && fits_unsigned(start + signed)).then_some(())?;
                (lowest, highest) = (signed.min(lowest), signed.max(highest));
            }
            if is_unsigned {
                let number =
                    if bits > width { index.value } else { truncate(number as u128, width) };
                let product = i128::try_from(number).ok()?.checked_mul(scale.into())?;
                unsigned = unsigned.checked_add(product).filter(|&it| fits_unsigned(it))?;
            }
        }
        if has_flags && (lowest != highest || unsigned != start) {
            base.is_defined().then_some(())?;
        }
        let (form, mut provenance) = (self.to, Provenance::of(base));
        let is_null = base.low(form.lane.bits) == Bits::ZERO && !self.frame.is_null_valid(form);
        if self.flags.contains(Flags::INBOUNDS) && lowest != highest {
            let span = [lowest as i64, highest as i64];
            let reaches_null =
                start + lowest == 0 && width == form.lane.bits && !self.frame.is_null_valid(form);
            (!is_null && !reaches_null && self.frame.is_in_bounds(base, form, span))
                .then_some(())?;
        }
        if is_null && !provenance.is_known() && self.frame.role == crate::ir::Role::First {
            provenance.object = Provenance::NOTHING.object;
        }
        // The bits above the width of an index stay as they are.
        Some(provenance.on(base.low(form.lane.bits).with_field(0, width, base + total)))
    }

    /// Where objects lie is the side's choice, so some comparisons may come out either way.
    pub(in crate::ir) fn is_up_to_placement(&mut self, predicate: IntPredicate, lane: u32) -> bool {
        let (form, pointers) = (self.input(0).form, [0, 1].map(|it| self.input(it).at(lane)));
        let [a, b] = pointers.map(Provenance::of);
        if a.object == b.object || !a.is_local() && !b.is_local() || self.frame.is_second() {
            return false;
        }
        let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
        let mut is_settled = |pointer: Bits, other: Provenance| {
            let (own, address) = (Provenance::of(pointer), truncate(pointer.value, form.lane.bits));
            if !own.is_known() {
                self.frame.observe(if address == 0 { Provenance::ANY } else { other });
                return true;
            }
            let Some(object) = self.frame.objects.get(own.object) else { return true };
            let offset = object.offset_of(address as u64) as u64;
            // Null is not even just past the end of an object.
            let size = object.size.map(|size| size + u64::from(!other.is_known()));
            let may_share = object.life != Life::Alive && own.is_local() && other.is_local();
            size.is_none_or(|size| offset < size) && !may_share
        };
        let are_settled = is_settled(pointers[0], b) & is_settled(pointers[1], a);
        let has_number = !a.is_known() || !b.is_known();
        !(are_settled && (is_equality || has_number && !predicate.is_signed()))
    }
}

impl Frame {
    /// Whether the object of a pointer reaches from one offset to the other.
    fn is_in_bounds(&mut self, base: Bits, form: Form, [lowest, highest]: [i64; 2]) -> bool {
        // Which object a number points to only shows when it is used.
        if self.is_second() && !Provenance::of(base).is_known() {
            return true;
        }
        let Some(id) = self.resolve(base, form.lane.bits) else { return false };
        let is_flat = self.is_flat();
        let object = self.object(id);
        let offset = object.offset_of(base.value as u64);
        let (Some(start), size) = (offset.checked_add(lowest), highest.abs_diff(lowest)) else {
            return false;
        };
        if is_flat && object.size.is_none() {
            return size < crate::address::BUFFER_SPAN / 2;
        }
        self.outside(id, (start, size, 1), 0).is_none()
    }
}
