//! Whether what the second side leaves to a callee, or to its caller, refines what the first did.

mod twins;
mod values;

use std::ops::Range;

pub use twins::Twins;
pub(super) use values::bits_of;

use self::twins::Twin;
use super::frame::{Doubt, Frame, Objection};
use super::layout::Layout;
use super::memory::{Base, Byte, Contents, Kind, Life, Object, ObjectId, Place, Provenance};
use crate::{Difference, DifferenceKind};

/// Of two objects that started out with other contents, this many bytes are compared.
const MOST_COMPARED: i64 = 1 << 12;

/// The memory that a call, or the caller at the end, can see of the first side.
pub struct Sight {
    seen: Vec<(ObjectId, Contents)>,
    /// If it sees all that is exposed: the latest call to overwrite that, and the exceptions.
    ambient: Option<(u32, Vec<ObjectId>)>,
}

impl Sight {
    /// Whether nothing had been written to a local.
    pub fn is_blank(&self, id: ObjectId) -> bool {
        self.seen.iter().all(|it| it.0 != id || it.1.is_untouched())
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
