//! Which pointers of the two sides stand for each other.
//!
//! The sides share the objects of the scene. Each has its own locals, so a local of the first side
//! gets its twin when a pointer to it is first compared.

use passlens_ir::truncate;

use crate::Bits;
use crate::ir::frame::Frame;
use crate::ir::memory::{Base, Byte, Kind, ObjectId, Provenance};

/// The second side's object for a local of the first, and the offset at which that starts in it.
pub type Twin = (ObjectId, i64);

#[derive(Clone, Default)]
pub struct Twins {
    lasting: Vec<(ObjectId, Twin)>,
    /// For one call, which cannot tell objects apart.
    passing: Vec<(ObjectId, Twin)>,
}

impl Twins {
    pub fn end_call(&mut self) {
        self.passing.clear();
    }

    pub(super) fn of(&self, local: ObjectId) -> Option<Twin> {
        self.passing.iter().chain(self.lasting.iter().rev()).find(|it| it.0 == local).map(|it| it.1)
    }
}

impl Frame {
    /// A pointer of the first side as this side has it. Any other lane stays as it is.
    pub(in crate::ir) fn counterpart(&self, lane: Bits) -> Bits {
        let local = Provenance::of(lane).object;
        let twin = self
            .guide
            .as_ref()
            .zip(self.history.twins.of(local))
            .filter(|_| lane.is_defined() && lane.value >> 96 == 0);
        let moved = twin.and_then(|(first, (id, start))| {
            let offset = first.objects.get(local)?.offset_of(lane.value as u64);
            Some(
                Provenance::new(id).on(self
                    .objects
                    .get(id)?
                    .address
                    .wrapping_add_signed(start + offset)
                    .into()),
            )
        });
        moved.unwrap_or(lane)
    }

    /// Makes what a pointer points to the twin of a local of the first side.
    pub(in crate::ir) fn pair_up(&mut self, local: ObjectId, pointer: Bits) {
        if self.is_second() && Provenance::of(pointer).is_local() {
            self.history.twins.lasting.push((local, (Provenance::of(pointer).object, 0)));
        }
    }

    /// The first side's local that a pointer goes to, and the twin that this side's pointer implies.
    fn implied_twin(&mut self, first: Bits, second: Bits) -> Option<(ObjectId, Option<Twin>)> {
        let guide = self.guide.clone()?;
        let local = match Provenance::of(first) {
            own if own.is_known() => own.is_local().then_some(own.object),
            _ => guide.objects.local_at(first.value as u64),
        }?;
        let object = guide.objects.get(local)?;
        let id = (second.is_defined() && second.value as u64 != 0)
            .then(|| self.resolve(second, object.bits))
            .flatten();
        let start = |id| {
            self.object(id)
                .offset_of(second.value as u64)
                .wrapping_sub(object.offset_of(first.value as u64))
        };
        // No object is so large, and sums of such offsets would overflow.
        let twin = id.zip(id.map(start)).filter(|it| it.1.unsigned_abs() < 1 << 48);
        Some((local, twin))
    }

    /// For an argument whose address means nothing: any memory may stand in for a local.
    pub(in crate::ir) fn stands_in(&mut self, first: Option<&Bits>, second: Option<&Bits>) -> bool {
        let pointers = first.zip(second).filter(|it| it.0.is_defined());
        let Some((local, Some(twin))) = pointers.and_then(|(&a, &b)| self.implied_twin(a, b))
        else {
            return false;
        };
        self.history.twins.passing.push((local, twin));
        true
    }

    pub(super) fn is_like_pointer(&mut self, first: Bits, second: Bits, bits: u32) -> bool {
        let Some(guide) = self.guide.clone() else { return true };
        if let Some((local, twin)) = self.implied_twin(first, second) {
            if let Some(known) = self.history.twins.lasting.iter().rfind(|it| it.0 == local) {
                return twin == Some(known.1);
            }
            let Some((id, start)) = twin.filter(|it| Provenance::new(it.0).is_local()) else {
                return false;
            };
            let [wanted, room] = [guide.objects.get(local), self.objects.get(id)]
                .map(|it| it.and_then(|it| it.size));
            let fits = u64::try_from(start)
                .is_ok_and(|start| wanted.map(|it| it.saturating_add(start)) <= room);
            self.history.twins.lasting.extend(fits.then_some((local, (id, start))));
            return fits;
        }
        let [a, b] = [first, second].map(Provenance::of);
        let is_same = truncate(first.value ^ second.value, bits) == 0;
        if a.object == b.object || !a.is_known() || !b.is_known() {
            return is_same;
        }
        self.are_equal_constants(first, second)
    }

    /// LLVM merges and renames the constants whose addresses do not matter.
    fn are_equal_constants(&mut self, first: Bits, second: Bits) -> bool {
        let ids = [first, second].map(|it| Provenance::of(it).object);
        let sides = ids.into_iter().zip([first, second]).zip(&self.setting.units).map(
            |((id, pointer), unit)| {
                let outer = self.scene().outers().find(|it| it.0 == id)?.1.clone();
                let symbol = unit
                    .symbol(outer.name.get(1..)?)
                    .filter(|it| it.is_mergeable && it.kind != Kind::Variable)?;
                Some((
                    pointer.value as u64 - outer.address.min(pointer.value as u64),
                    unit.image(&symbol),
                ))
            },
        );
        let sides: Vec<_> = sides.collect();
        match &sides[..] {
            [Some((a, Some(first))), Some((b, Some(second)))] if first.late.is_empty() => {
                a == b && first.base == second.base
            }
            [Some(_), _] => {
                self.distrust(|| {
                    "a constant or a function whose address does not matter may have been merged"
                        .into()
                });
                false
            }
            _ => false,
        }
    }

    /// Does to this side what a call of the first side did to one of its objects.
    pub(in crate::ir) fn overwrite_counterpart(&mut self, id: ObjectId, stream: u32) {
        let twin =
            if Provenance::new(id).is_local() { self.history.twins.of(id) } else { Some((id, 0)) };
        let (Some((own, start)), Some(guide)) = (twin, self.guide.clone()) else { return };
        match guide.objects.get(id).and_then(|it| it.size) {
            Some(size) if (start, Some(size)) != (0, self.object(own).size) => {
                let bytes: Vec<_> = (0..size.min(1 << 16) as i32)
                    .map(|offset| Byte::Unread { stream, offset })
                    .collect();
                self.object(own).contents.write(start, &bytes);
            }
            _ => self.reset(own, Base::Stream(stream)),
        }
    }
}
