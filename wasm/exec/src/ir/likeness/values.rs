//! Whether the second side's lanes and bytes refine the first's.

use crate::ir::frame::Frame;
use crate::ir::instruction::Slot;
use crate::ir::layout::{Form, Layout};
use crate::ir::memory::{Byte, Data, Provenance};
use crate::ir::poison::{fitted, is_poison};
use crate::ir::scene::Want;
use crate::{Bits, DifferenceKind};

/// How the bits of a second side fail to refine those of a first.
fn unlike_bits(first: Bits, is_undef: bool, second: Bits) -> Option<DifferenceKind> {
    match second {
        _ if is_poison(first) => None,
        _ if is_poison(second) => Some(DifferenceKind::Poison),
        _ if second.undefined != 0 && (!is_undef || second.undefined & !first.undefined != 0) => {
            Some(DifferenceKind::Undef)
        }
        _ => (!first.allows(second)).then_some(DifferenceKind::Value),
    }
}

pub(in crate::ir) fn bits_of(byte: Byte) -> (Bits, bool) {
    match byte {
        Byte::Data(Data { value, open, is_undef, .. }) => {
            (Bits { value: value.into(), undefined: open.into() }, is_undef)
        }
        Byte::Undef => (Bits::UNDEFINED.low(8), true),
        _ => (Bits::UNDEFINED, false),
    }
}

impl Frame {
    /// The first lane that does not refine the first side's.
    pub(in crate::ir) fn unlike_value(
        &mut self,
        layout: &Layout,
        first: &Slot,
        second: &Slot,
    ) -> Option<(usize, DifferenceKind)> {
        let lanes = first.lanes.iter().zip(&second.lanes).zip(layout.forms());
        lanes.enumerate().find_map(|(index, ((&a, &b), form))| {
            Some((index, self.unlike_lane(form, (a, first.has_undef), b)?))
        })
    }

    fn unlike_lane(
        &mut self,
        form: Form,
        (first, is_undef): (Bits, bool),
        second: Bits,
    ) -> Option<DifferenceKind> {
        let bits = form.lane.bits;
        if form.is_pointer() && first.is_defined() && second.is_defined() {
            return (!self.is_like_pointer(first, second, bits)).then_some(DifferenceKind::Value);
        }
        let cut = |lane| fitted(lane, bits);
        let is_vague_local =
            form.is_pointer() && !first.is_defined() && Provenance::of(first).is_local();
        let first = if is_vague_local && !is_poison(first) {
            Bits::UNDEFINED.low(bits)
        } else {
            cut(first)
        };
        let kind = unlike_bits(first, is_undef, cut(second))?;
        if kind == DifferenceKind::Poison
            && !first.is_defined()
            && self.guide.as_ref()?.has_read_uninitialised
        {
            self.distrust(|| {
                "memory that was never written is `undef`, but is widely taken for poison".into()
            });
        }
        Some(kind)
    }

    /// Gives a byte of the input its value, if it has none yet.
    pub(in crate::ir) fn forced(&self, byte: Byte) -> Byte {
        let mut bytes = [byte];
        self.scene().read(&mut bytes, 8, &Want::plain(Form::integer(8)), false);
        bytes[0]
    }

    /// If these bytes start with an aligned word of the input, that gets its value as one.
    fn force_word(&self, bytes: &[Byte]) {
        if let Some(word @ [Byte::Unread { offset, .. }, ..]) = bytes.first_chunk::<4>()
            && offset % 4 == 0
        {
            self.scene().read(&mut { *word }, 32, &Want::plain(Form::integer(32)), false);
        }
    }

    /// The pointer that these bytes start with.
    pub(in crate::ir) fn pointer_in(&self, bytes: &[Byte], bits: u32) -> Option<Bits> {
        let bytes = bytes.get(..bits.div_ceil(8) as usize)?.iter().map(|&it| self.forced(it));
        let data: Option<Vec<_>> =
            bytes.map(|it| if let Byte::Data(data) = it { Some(data) } else { None }).collect();
        let mut data = data.filter(|all| {
            all.iter().all(|it| it.open == 0 && it.provenance == all[0].provenance)
        })?;
        if self.is_big_endian() {
            data.reverse();
        }
        Some(data[0].provenance.on(Bits::join(8, data.iter().map(|it| u32::from(it.value).into()))))
    }

    /// The index of the first byte that does not refine the first side's.
    pub(in crate::ir) fn unlike_bytes(
        &mut self,
        first: &[Byte],
        second: &[Byte],
    ) -> Option<(usize, DifferenceKind)> {
        let mut index = 0;
        while let Some((&a, &b)) = first.get(index).zip(second.get(index)) {
            let is_local = matches!(a, Byte::Data(it) if it.provenance.is_local());
            if a == b && !is_local || matches!(a, Byte::Undef | Byte::Poison) {
                index += 1;
                continue;
            }
            [first, second].into_iter().for_each(|bytes| self.force_word(&bytes[index..]));
            let (a, b) = (self.forced(a), self.forced(b));
            let data = if let Byte::Data(data) = a { data } else { Data::default() };
            let guide = self.guide.clone()?;
            let bits = guide
                .objects
                .get(data.provenance.object)
                .map_or(self.setting.address_form.lane.bits, |it| it.bits);
            let pointers = data
                .provenance
                .is_known()
                .then(|| [first, second].map(|it| self.pointer_in(&it[index..], bits)));
            if let Some([Some(a), Some(b)]) = pointers {
                if !self.is_like_pointer(a, b, bits) {
                    return Some((index, DifferenceKind::Memory));
                }
                index += bits.div_ceil(8) as usize;
                continue;
            }
            // A piece of a local's address may be anything, and so may what another type packed.
            let is_open = is_local
                && matches!(b, Byte::Data(_))
                && pointers.is_none_or(|it| it[0].is_none())
                || data.packing != 0 && !matches!(b, Byte::Data(it) if it.packing == data.packing);
            let ((a, is_undef), (b, _)) = (bits_of(a), bits_of(b));
            match unlike_bits(a, is_undef, b).filter(|_| !is_open) {
                Some(DifferenceKind::Value) => return Some((index, DifferenceKind::Memory)),
                Some(kind) => return Some((index, kind)),
                None => index += 1,
            }
        }
        None
    }
}
