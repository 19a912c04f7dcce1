//! What the functions that are running have promised not to do.
//!
//! A pointer argument with restrictions gets a tag, which all that is based on it carries.

use std::ops::Range;

use super::{Kind, ObjectId, Provenance};
use crate::Bits;
use crate::ir::attributes::{ALL_RIGHTS, Effects, Header, Manner, Passing, READ, Rights};
use crate::ir::frame::{Blame, Frame};

/// A function that is running.
pub struct Guard {
    pub manner: Manner,
    /// Those of its arguments.
    tags: Range<u16>,
    pub first_local: ObjectId,
    /// Null is an address like any other.
    pub is_null_valid: bool,
    /// It is in an `invoke` now.
    pub catches: bool,
    /// The number of this call within the run.
    pub serial: u32,
    /// The tags of the `noalias` arguments of it and its callers, as a place in `Guards::scopes`.
    pub scope: u16,
}

struct Tag {
    parent: u16,
    object: ObjectId,
    denied: Rights,
    is_noalias: bool,
    is_anonymous: bool,
    is_active: bool,
    /// The addresses that it has promised to write to, and has not yet.
    unwritten: Vec<Range<u64>>,
}

#[derive(Default)]
pub struct Guards {
    pub stack: Vec<Guard>,
    /// Tag 0 is none, so a tag is one more than its place here.
    tags: Vec<Tag>,
    scopes: Vec<Vec<u16>>,
    calls: u32,
    /// How many of the guards have a `memory` attribute.
    restricting: u32,
}

impl Guards {
    fn chain(&self, tag: u16) -> impl Iterator<Item = (u16, &Tag)> {
        let get = |tag: u16| Some((tag, self.tags.get(usize::from(tag.checked_sub(1)?))?));
        std::iter::successors(get(tag), move |(_, it)| get(it.parent))
    }

    pub fn is_based_on(&self, tag: u16, ancestor: u16) -> bool {
        self.chain(tag).any(|(own, _)| own == ancestor)
    }

    pub fn noalias_tags(&self, scope: u16) -> &[u16] {
        scope.checked_sub(1).map_or(&[], |index| &self.scopes[usize::from(index)])
    }

    pub fn forbids_capture(&self, pointer: Provenance) -> bool {
        self.chain(pointer.tag).any(|(_, it)| it.is_active && it.is_anonymous)
    }

    /// Whether the running function may not return this pointer.
    pub fn forbids_return(&self, pointer: Provenance) -> bool {
        let own = self.stack.last().map_or(0..0, |it| it.tags.clone());
        self.chain(pointer.tag).any(|(tag, it)| own.contains(&tag) && it.is_anonymous)
    }

    /// Notes a write to these addresses; with none, that a callee may have written anywhere.
    pub fn note_initialised(&mut self, pointer: Provenance, written: Option<Range<u64>>) {
        let mut tag = pointer.tag;
        while let Some(own) = tag.checked_sub(1).and_then(|it| self.tags.get_mut(usize::from(it))) {
            let Range { start, end } = written.clone().unwrap_or(0..u64::MAX);
            let parts = own
                .unwritten
                .iter()
                .flat_map(|it| [it.start..it.end.min(start), it.start.max(end)..it.end]);
            own.unwritten = parts.filter(|it| !it.is_empty()).collect();
            tag = own.parent;
        }
        // It may be based on any argument, by way of a number.
        for own in self.tags.iter_mut().filter(|_| !pointer.is_known() && written.is_some()) {
            own.unwritten.clear();
        }
    }

    /// Whether `initializes` promises a write to one of these addresses that is still to come.
    pub fn is_unwritten(&self, pointer: Provenance, read: &Range<u64>) -> bool {
        let mut promised =
            self.chain(pointer.tag).filter(|it| it.1.is_active).flat_map(|it| &it.1.unwritten);
        promised.any(|it| it.start < read.end && read.start < it.end)
    }

    /// Whether the running function has left out a write that it has promised.
    pub fn owes_writes(&self) -> bool {
        let mut own = self.stack.last().map_or(0..0, |it| it.tags.clone());
        own.any(|tag| !self.tags[usize::from(tag - 1)].unwritten.is_empty())
    }

    /// What may be done through a pointer to this object.
    #[inline]
    pub fn rights(&self, pointer: Provenance, object: ObjectId, kind: Kind) -> Rights {
        if pointer.tag == 0 && self.restricting == 0 {
            return ALL_RIGHTS;
        }
        let active = self.chain(pointer.tag).filter(|(_, it)| it.is_active);
        let mut rights = active.fold(ALL_RIGHTS, |rights, (_, it)| rights & !it.denied);
        for guard in self.stack.iter().filter(|_| self.restricting > 0) {
            let Effects { arguments, other, .. } = guard.manner.effects;
            rights &= match self.chain(pointer.tag).any(|(tag, _)| guard.tags.contains(&tag)) {
                true => arguments,
                false if object >= guard.first_local => ALL_RIGHTS,
                // It may be based on an argument by way of a number.
                false if !pointer.is_known() => arguments | other,
                false => other,
            };
        }
        if kind == Kind::Constant { rights | READ } else { rights }
    }

    /// What all running functions together leave to a call, apart from its arguments.
    pub fn manner(&self) -> Manner {
        let mut all = Manner::default();
        for guard in &self.stack {
            all.effects.hidden &= guard.manner.effects.hidden;
            all.effects.other &= guard.manner.effects.other;
            all.will_return |= guard.manner.comes_back();
            all.must_progress |= guard.manner.must_progress;
            all.never_frees |= guard.manner.never_frees;
            all.never_unwinds = (all.never_unwinds || guard.manner.never_unwinds) && !guard.catches;
        }
        all
    }

    pub fn is_null_valid(&self) -> bool {
        self.stack.last().is_some_and(|it| it.is_null_valid)
    }
}

impl Frame {
    /// Tags the pointers among a function's arguments, each given with its position.
    pub(in crate::ir) fn push_guard<'a>(
        &mut self,
        header: &Header,
        is_null_valid: bool,
        pointers: impl Iterator<Item = (usize, &'a mut Bits)>,
    ) {
        let restricts = header.manner.effects != Effects::default();
        let (first, unmarked) = (self.guards.tags.len() as u16 + 1, Passing::default());
        let mut scope = self.guards.stack.last().map_or(0, |it| it.scope);
        let mut exclusive = vec![];
        for (position, pointer) in pointers.filter(|(_, it)| it.is_defined()) {
            let &Passing { denied, is_noalias, is_anonymous, ref initialized, .. } =
                header.parameters.get(position).unwrap_or(&unmarked);
            let Provenance { object, tag: parent } = Provenance::of(*pointer);
            let address = |offset| (pointer.value as u64).wrapping_add_signed(offset);
            let unwritten: Vec<_> =
                initialized.iter().map(|it| address(it.start)..address(it.end)).collect();
            if !(restricts || denied != 0 || is_noalias || is_anonymous) && unwritten.is_empty() {
                continue;
            }
            if self.guards.tags.len() >= usize::from(u16::MAX - 2) {
                return self.fail(Blame::Limit, "makes more calls than a run can hold");
            }
            let is_noalias = is_noalias && Provenance::new(object).is_known();
            let tag = Tag {
                parent,
                object,
                denied,
                is_noalias,
                is_anonymous,
                is_active: true,
                unwritten,
            };
            self.guards.tags.push(tag);
            let tag = self.guards.tags.len() as u16;
            *pointer = Provenance { object, tag }.on(*pointer);
            if is_noalias && self.resolve(*pointer, 64).is_some() {
                self.object(object).shields += 1;
                exclusive.push(tag);
            }
        }
        if !exclusive.is_empty() {
            exclusive.extend(self.guards.noalias_tags(scope));
            self.guards.scopes.push(exclusive);
            scope = self.guards.scopes.len() as u16;
            self.log.is_kept = true;
        }
        let guards = &mut self.guards;
        guards.calls += 1;
        guards.restricting += u32::from(restricts);
        guards.stack.push(Guard {
            manner: header.manner,
            tags: first..guards.tags.len() as u16 + 1,
            first_local: self.objects.next_local(),
            is_null_valid,
            catches: false,
            serial: guards.calls,
            scope,
        });
    }

    pub(in crate::ir) fn pop_guard(&mut self) {
        let Some(guard) = self.guards.stack.pop() else { return };
        self.guards.restricting -= u32::from(guard.manner.effects != Effects::default());
        for tag in guard.tags {
            let tag = &mut self.guards.tags[usize::from(tag - 1)];
            tag.is_active = false;
            let (object, is_noalias) = (tag.object, tag.is_noalias);
            if is_noalias && self.objects.get(object).is_some() {
                self.object(object).shields -= 1;
            }
        }
    }
}
