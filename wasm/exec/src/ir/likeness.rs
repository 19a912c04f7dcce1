//! Whether what the second side has refines what the first had: values, pointers and memory.
//!
//! The sides share the objects of the scene. Each has its own locals, so a local of the first side
//! gets its twin when a pointer to it is first compared.

use std::ops::Range;

use passlens_ir::truncate;

use super::frame::{Doubt, Frame, Objection};
use super::instruction::Slot;
use super::layout::{Form, Layout};
use super::memory::{Base, Byte, Contents, Data, Kind, Life, Object, ObjectId, Place, Provenance};
use super::poison::{fitted, is_poison};
use super::scene::Want;
use crate::{Bits, Difference, DifferenceKind};

/// Of two objects that started out with other contents, this many bytes are compared.
const MOST_COMPARED: i64 = 1 << 12;

/// The second side's object for a local of the first, and the offset at which that starts in it.
type Twin = (ObjectId, i64);

#[derive(Clone, Default)]
pub struct Twins {
    lasting: Vec<(ObjectId, Twin)>,
    /// For one call, which cannot tell objects apart.
    passing: Vec<(ObjectId, Twin)>,
}

/// The memory that a call, or the caller at the end, can see of the first side.
pub struct Sight {
    seen: Vec<(ObjectId, Contents)>,
    /// If it sees all that is exposed: the latest call to overwrite that, and the exceptions.
    ambient: Option<(u32, Vec<ObjectId>)>,
}

impl Twins {
    pub fn end_call(&mut self) {
        self.passing.clear();
    }

    fn of(&self, local: ObjectId) -> Option<Twin> {
        self.passing.iter().chain(self.lasting.iter().rev()).find(|it| it.0 == local).map(|it| it.1)
    }
}

impl Sight {
    /// Whether nothing had been written to a local.
    pub fn is_blank(&self, id: ObjectId) -> bool {
        self.seen.iter().all(|it| it.0 != id || it.1.is_untouched())
    }
}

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

pub(super) fn bits_of(byte: Byte) -> (Bits, bool) {
    match byte {
        Byte::Data(Data { value, open, is_undef, .. }) => {
            (Bits { value: value.into(), undefined: open.into() }, is_undef)
        }
        Byte::Undef => (Bits::UNDEFINED.low(8), true),
        _ => (Bits::UNDEFINED, false),
    }
}

impl Frame {
    pub(super) fn look_at(&self, mut ids: Vec<ObjectId>, sees_all: bool) -> Sight {
        ids.sort_unstable();
        ids.dedup();
        let unseen =
            self.objects.all().map(|it| it.0).take_while(|&id| !Provenance::new(id).is_local());
        let unseen = unseen.filter(|id| ids.binary_search(id).is_err());
        let ambient = sees_all.then(|| (self.objects.generation, unseen.collect()));
        let seen = ids.iter().filter_map(|&id| Some((id, self.objects.get(id)?.contents.clone())));
        Sight { seen: seen.collect(), ambient }
    }

    /// For two sights of the first side. Without a write in between, they are the same.
    pub(super) fn sees_the_same(&self, earlier: &Sight, later: &Sight) -> bool {
        let scene = self.scene();
        let is_same = |a: &Contents, b: &Contents| {
            a.base == b.base
                && a.touched()
                    .chain(b.touched())
                    .all(|at| scene.peek(a.byte(at)) == scene.peek(b.byte(at)))
        };
        let generations = earlier.ambient.as_ref().zip(later.ambient.as_ref());
        generations.is_none_or(|(a, b)| a.0 == b.0)
            && later.seen.iter().all(|(id, now)| match earlier.seen.iter().find(|it| it.0 == *id) {
                Some((_, then)) => is_same(then, now),
                None => {
                    Provenance::new(*id).is_local()
                        || is_same(&Contents::new(now.base.clone()), now)
                }
            })
    }

    /// A pointer of the first side as this side has it. Any other lane stays as it is.
    pub(super) fn counterpart(&self, lane: Bits) -> Bits {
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
    pub(super) fn pair_up(&mut self, local: ObjectId, pointer: Bits) {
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
    pub(super) fn stands_in(&mut self, first: Option<&Bits>, second: Option<&Bits>) -> bool {
        let pointers = first.zip(second).filter(|it| it.0.is_defined());
        let Some((local, Some(twin))) = pointers.and_then(|(&a, &b)| self.implied_twin(a, b))
        else {
            return false;
        };
        self.history.twins.passing.push((local, twin));
        true
    }

    fn is_like_pointer(&mut self, first: Bits, second: Bits, bits: u32) -> bool {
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

    /// The first lane that does not refine the first side's.
    pub(super) fn unlike_value(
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
    pub(super) fn forced(&self, byte: Byte) -> Byte {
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
    pub(super) fn pointer_in(&self, bytes: &[Byte], bits: u32) -> Option<Bits> {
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
    pub(super) fn unlike_bytes(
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

    /// Compares an object of the first side, as it once was, with its twin.
    fn unlike_object(
        &mut self,
        (id, first): (ObjectId, &Contents),
        (twin, start): Twin,
    ) -> Option<Objection> {
        let guide = self.guide.clone()?;
        let second = self.object(twin).contents.clone();
        let extent = match guide.objects.get(id).or(self.objects.get(id))?.size {
            Some(size) => 0..size.min(i64::MAX as u64) as i64,
            None => self.scene().outer(id).hull.clone()?,
        };
        let mut offsets: Vec<_> =
            first.touched().chain(second.touched().map(|at| at - start)).collect();
        if (first.base != second.base || start != 0)
            && !matches!(first.base, Base::Undef | Base::Poison)
        {
            offsets.extend(extent.start..extent.end.min(extent.start + MOST_COMPARED));
        }
        offsets.retain(|at| extent.contains(at));
        offsets.sort_unstable();
        offsets.dedup();
        for run in offsets.chunk_by(|a, b| a + 1 == *b) {
            let mut bytes = [(); 2].map(|()| vec![Byte::Undef; run.len()]);
            first.read(run[0], &mut bytes[0]);
            second.read(run[0] + start, &mut bytes[1]);
            let Some((index, kind)) = self.unlike_bytes(&bytes[0], &bytes[1]) else { continue };
            let shown = self.shown_around(&bytes[0], run[0], index);
            let object = guide.objects.get(id).or(self.objects.get(id))?;
            let unit = if shown.len() == 1 { "byte" } else { "word" };
            let difference = Difference {
                kind,
                subject: format!("the {unit} at `{}`", object.describe(run[shown.start])),
                before: guide.text_of_bytes(&bytes[0][shown.clone()]),
                after: self.text_of_bytes(&bytes[1][shown]),
                hint: None,
            };
            let places =
                Some([Place::inside(id, run[index]), Place::inside(twin, run[index] + start)]);
            return Some(Objection { difference, doubt: None, step: None, places });
        }
        None
    }

    /// The pointer or the aligned word that a byte is part of, or else that byte.
    fn shown_around(&self, bytes: &[Byte], first_offset: i64, index: usize) -> Range<usize> {
        let pointer = index..index + self.setting.address_form.lane.bits.div_ceil(8) as usize;
        let start = index.checked_sub((first_offset + index as i64).rem_euclid(4) as usize);
        let word = start.map_or(0..usize::MAX, |start| start..start + 4);
        let is_data = |range: &Range<usize>| {
            bytes
                .get(range.clone())
                .is_some_and(|it| it.iter().all(|&it| matches!(self.forced(it), Byte::Data(_))))
        };
        let is_pointer = matches!(bytes[index], Byte::Data(it) if it.provenance.is_known());
        [is_pointer.then_some(pointer), Some(word)]
            .into_iter()
            .flatten()
            .find(is_data)
            .unwrap_or(index..index + 1)
    }

    pub(super) fn unlike_sight(&mut self, sight: &Sight) -> Option<Objection> {
        if let Some((generation, unseen)) = &sight.ambient {
            // What only this side has met was still as it came, for the first.
            let is_new =
                |id: &ObjectId| !unseen.contains(id) && sight.seen.iter().all(|it| it.0 != *id);
            let written =
                self.objects.all().filter(|it| it.1.is_exposed && !it.1.contents.is_untouched());
            for id in written.map(|it| it.0).filter(is_new).collect::<Vec<_>>() {
                let pristine =
                    Contents::new(Base::Stream(self.scene().outer(id).stream(*generation)));
                if let Some(objection) = self.unlike_object((id, &pristine), (id, 0)) {
                    return Some(objection);
                }
            }
        }
        // A local gets its twin when the memory that points to it is compared.
        let mut pending: Vec<_> = sight.seen.iter().collect();
        let twin = |this: &Self, id| {
            if Provenance::new(id).is_local() { this.history.twins.of(id) } else { Some((id, 0)) }
        };
        while let Some((index, twin)) =
            pending.iter().enumerate().find_map(|(index, it)| Some((index, twin(self, it.0)?)))
        {
            let (id, contents) = pending.remove(index);
            let is_constant = *id == twin.0
                && !Provenance::new(*id).is_local()
                && self.object(*id).kind == Kind::Constant;
            if let Some(objection) =
                (!is_constant).then(|| self.unlike_object((*id, contents), twin)).flatten()
            {
                return Some(objection);
            }
        }
        None
    }

    /// Does to this side what a call of the first side did to one of its objects.
    pub(super) fn overwrite_counterpart(&mut self, id: ObjectId, stream: u32) {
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

    /// After both have returned or unwound: the result, and the memory that is left to the caller.
    pub(crate) fn unlike_outcome(&mut self, result: &Layout) -> Option<Objection> {
        let (first, own) = (self.guide.clone()?, self.returned.clone());
        self.history.twins.end_call();
        if let Some((lane, kind)) = self.unlike_value(result, &first.returned, &own) {
            let is_whole = result.lane_count() == 1 || result.wide.is_some();
            let subject =
                if is_whole { "the result".into() } else { format!("lane {lane} of the result") };
            let (before, after) =
                (first.text_of(result, &first.returned), self.text_of(result, &own));
            let difference = Difference { kind, subject, before, after, hint: None };
            return Some(Objection { difference, doubt: None, step: None, places: None });
        }
        let outlives = |it: &Object| it.life == Life::Alive && it.kind != Kind::Function;
        let mut sight = first.look_at(
            first.objects.all().filter(|it| outlives(it.1)).map(|it| it.0).collect(),
            true,
        );
        // The caller also sees the variables that are local to the module, unless LLVM knows better.
        for (id, object) in
            self.objects.all().filter(|it| it.1.kind == Kind::Variable && !it.1.is_exposed)
        {
            if first.objects.get(id).is_none() && !self.setting.is_of_module {
                sight.seen.push((id, Contents::new(object.contents.base.clone())));
            }
        }
        let is_private = |id| {
            first.objects.get(id).is_some_and(|it| it.kind == Kind::Variable && !it.is_exposed)
        };
        sight.seen.retain(|it| !(self.setting.is_of_module && is_private(it.0)));
        self.unlike_sight(&sight).or_else(|| self.unlike_lives(&first))
    }

    fn unlike_lives(&mut self, first: &Self) -> Option<Objection> {
        let (object, own) = first.objects.all().find_map(|(id, object)| {
            let twin = if object.kind == Kind::Heap { self.history.twins.of(id)?.0 } else { id };
            let own = self.objects.get(twin).map_or(Life::Alive, |it| it.life);
            let matters = object.kind == Kind::Input
                || object.kind == Kind::Heap && object.life == Life::Alive;
            (matters && own != object.life).then_some((object, own))
        })?;
        let text =
            |life| if life == Life::Alive { "is still there" } else { "is freed" }.to_owned();
        let subject = format!("`{}`", object.describe(0));
        let difference = Difference {
            kind: DifferenceKind::Memory,
            subject,
            before: text(object.life),
            after: text(own),
            hint: None,
        };
        let doubt = (own == Life::Alive).then(|| {
            Doubt::Unsure("the second side only leaks memory that the first frees".into())
        });
        Some(Objection { difference, doubt, step: None, places: None })
    }
}
