//! What an unknown call is given, and what it can find by itself.

use std::rc::Rc;

use super::unknown::Answer;
use super::{Invocation, Record};
use crate::Bits;
use crate::ir::attributes::{Manner, Passing, READ, Rights, WRITE};
use crate::ir::frame::Frame;
use crate::ir::instruction::Slot;
use crate::ir::layout::{Form, Layout};
use crate::ir::likeness::Sight;
use crate::ir::memory::{Byte, Kind, Life, ObjectId, Provenance};

/// A query is compared with this many earlier ones.
const MOST_RECALLED: usize = 256;
/// The offsets that stand for all of an object in the log of accesses.
pub const WHOLE: std::ops::Range<i64> = i64::MIN..i64::MAX;

pub struct Argument {
    pub layout: Rc<Layout>,
    pub value: Slot,
    /// What it points to, and what the callee may do there.
    pub target: Option<(ObjectId, Rights)>,
    /// Its address means nothing to the callee.
    pub is_anonymous: bool,
    /// The callee may keep it, and write through it later.
    pub may_be_kept: bool,
    /// The caller has promised not to let it be captured, but passes it on.
    pub is_leaked: bool,
    /// What `byval` copies.
    pub copy: Option<Vec<Byte>>,
}

impl Frame {
    /// What the call says of itself, and what the running functions leave to it.
    pub(super) fn manner_of(&self, call: &Invocation) -> Manner {
        let mut manner = call.header.manner;
        manner.will_return |= manner.comes_back();
        manner.never_frees |= !manner.effects.writes();
        manner.add(self.guards.manner());
        manner
    }

    pub(super) fn arguments_of(&mut self, call: &Invocation) -> Vec<Argument> {
        let (unmarked, manner) = (Passing::default(), call.header.manner);
        let own_locals = self.guards.stack.last().map_or(0, |it| it.first_local);
        let mut arguments = vec![];
        for (position, (value, layout)) in call.arguments.iter().zip(call.layouts).enumerate() {
            let (passing, form) =
                (call.header.parameters.get(position).unwrap_or(&unmarked), layout.form());
            let pointer = value
                .lanes
                .first()
                .copied()
                .filter(|_| form.is_pointer() && value.lanes.len() == 1);
            let copy = pointer.zip(passing.copy).map(|(pointer, (size, _))| {
                let at = if size == 0 {
                    Default::default()
                } else {
                    self.access((pointer, form), (size, 1), READ)
                };
                self.read_bytes(at, size)
            });
            if let Some(pointer) = pointer {
                self.guards.note_initialised(Provenance::of(pointer), None);
            }
            let is_leaked = !passing.is_not_kept
                && pointer.is_some_and(|it| {
                    it.is_defined() && self.guards.forbids_capture(Provenance::of(it))
                });
            let pointer =
                pointer.filter(|it| it.is_defined() && it.value as u64 != 0 && copy.is_none());
            let target = pointer.and_then(|pointer| {
                let id = self.resolve(pointer, form.lane.bits)?;
                let (kind, life) = (self.object(id).kind, self.object(id).life);
                let possible = match kind {
                    _ if life != Life::Alive => 0,
                    Kind::Stack if manner.is_tail && id >= own_locals => 0,
                    Kind::Function => 0,
                    Kind::Constant => READ,
                    _ => READ | WRITE,
                };
                let allowed =
                    self.guards.rights(Provenance::of(pointer), id, kind) & !passing.denied;
                Some((id, possible & allowed & manner.effects.arguments))
            });
            let (layout, value, is_anonymous) =
                (layout.clone(), value.clone(), passing.is_anonymous);
            arguments.push(Argument {
                layout,
                value,
                target,
                is_anonymous,
                may_be_kept: !passing.is_not_kept,
                is_leaked,
                copy,
            });
        }
        arguments
    }

    /// Whether the call finds an object without being given it.
    pub(super) fn is_in_reach(&self, id: ObjectId, manner: Manner) -> bool {
        self.objects.get(id).is_some_and(|it| {
            it.is_exposed
                && it.shields == 0
                && it.life == Life::Alive
                && !(manner.is_tail && it.kind == Kind::Stack)
        })
    }

    /// What it may do to all that is exposed. Metadata on a call says that it keeps away from some.
    pub(super) fn ambient_rights(&self, manner: Manner) -> Rights {
        if self.log.note.is_some() { 0 } else { manner.effects.other }
    }

    pub(super) fn sight_of(
        &mut self,
        call: &Invocation,
        manner: Manner,
        arguments: &[Argument],
    ) -> Sight {
        let (mut seen, mut unseen) = (vec![], vec![]);
        for ((argument, passing), value) in
            arguments.iter().zip(&call.header.parameters).zip(&call.arguments)
        {
            let Some((id, rights)) =
                argument.target.filter(|it| it.1 & READ != 0 || passing.is_initialized())
            else {
                continue;
            };
            if passing.is_initialized() || self.log.note.is_some() {
                &mut unseen
            } else {
                &mut seen
            }
            .push(id);
            if rights & READ != 0 {
                self.log_access((Provenance::of(value.lanes[0]), id), WHOLE, false);
            }
        }
        let sees_all = self.ambient_rights(manner) & READ != 0;
        if sees_all {
            seen.extend(
                self.objects.all().map(|it| it.0).filter(|&id| self.is_in_reach(id, manner)),
            );
            // What it can see, it can follow. If it writes, it can keep that.
            let mut next = 0;
            while let Some(&id) = seen.get(next).filter(|_| self.objects.has_stored_local) {
                let mut found: Vec<_> = self
                    .object(id)
                    .contents
                    .pointers()
                    .filter(|it| it.is_local())
                    .map(|it| it.object)
                    .collect();
                found.sort_unstable();
                found.dedup();
                for id in found.into_iter().filter(|id| !unseen.contains(id)) {
                    let object = self.object(id);
                    let is_hidden = object.shields > 0
                        || object.life != Life::Alive
                        || manner.is_tail && object.kind == Kind::Stack;
                    if !is_hidden && !seen.contains(&id) {
                        object.is_exposed |= manner.effects.other & WRITE != 0;
                        seen.push(id);
                    }
                }
                next += 1;
            }
        }
        seen.retain(|id| !unseen.contains(id));
        self.look_at(seen, sees_all)
    }

    /// An earlier query that was asked the same, and so has to answer the same.
    pub(super) fn recall(
        &self,
        call: &Invocation,
        manner: Manner,
        arguments: &[Argument],
        sight: &Sight,
    ) -> Option<Rc<Record>> {
        let is_same = |record: &&Rc<Record>| {
            let is_given = |(a, b): (&Argument, &Argument)| {
                a.copy == b.copy
                    && (a.copy.is_some()
                        || same_lanes(&a.value.lanes, &b.value.lanes, a.layout.form()))
            };
            record.callee == call.callee
                && !matches!(record.answer, Answer::Fresh { .. })
                && (manner.effects.hidden & READ == 0
                    || record.hidden_writes == self.history.hidden_writes)
                && record.arguments.len() == arguments.len()
                && record.arguments.iter().zip(arguments).all(is_given)
                && self.sees_the_same(&record.sight, sight)
        };
        self.history.queries.iter().rev().take(MOST_RECALLED).find(is_same).cloned()
    }
}

/// Pointers are the same whichever argument they came through.
fn same_lanes(a: &[Bits], b: &[Bits], form: Form) -> bool {
    let width = if form.is_pointer() { 64 } else { 128 };
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.low(width) == b.low(width))
}
