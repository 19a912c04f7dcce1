//! What a run does that the world can see, in order: unknown calls, and volatile and atomic
//! accesses. A first side records them, and a second has to repeat them.

use std::rc::Rc;

use passlens_ir::Ordering;

use super::Record;
use crate::ir::frame::{Blame, Doubt, Frame, Objection};
use crate::ir::layout::Form;
use crate::ir::likeness::Twins;
use crate::ir::memory::{Byte, Kind, Provenance};
use crate::world::End;
use crate::{Bits, Difference, DifferenceKind};

/// A run with more of them is not followed further.
const MOST_EVENTS: usize = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AccessKind {
    Load,
    Store,
    Update,
    /// `llvm.memcpy` and its like, which may be done in any pieces.
    Block,
    Fence,
    SideEffect,
}

pub struct Access {
    pub kind: AccessKind,
    pub pointer: (Bits, Form),
    pub size: u64,
    pub is_volatile: bool,
    pub ordering: Option<Ordering>,
    pub stored: Vec<Byte>,
}

pub enum Event {
    Call(Rc<Record>),
    /// With the step that made it.
    Access(Access, u32),
}

#[derive(Default)]
pub struct History {
    pub events: Vec<Event>,
    /// The calls that write at most to their arguments. They may be made in any order, and again.
    pub queries: Vec<Rc<Record>>,
    /// How many calls have been made.
    pub calls: u32,
    /// How many of them may have changed memory that the module cannot reach.
    pub hidden_writes: u32,
    /// On a second side: how many of the first side's events it has repeated.
    pub repeated: usize,
    /// The query after the one that it repeated last.
    pub next_query: usize,
    pub twins: Twins,
}

impl Access {
    pub fn fence(ordering: Option<Ordering>) -> Self {
        let pointer = (Bits::ZERO, Form::NOTHING);
        Self {
            kind: AccessKind::Fence,
            pointer,
            size: 0,
            is_volatile: false,
            ordering,
            stored: vec![],
        }
    }

    pub fn side_effect() -> Self {
        Self { kind: AccessKind::SideEffect, ..Self::fence(None) }
    }

    fn is_to_a_local(&self) -> bool {
        Provenance::of(self.pointer.0).is_local()
    }

    /// LLVM may do it in another way: in pieces, or with fences and loops.
    fn is_pliable(&self) -> bool {
        self.ordering.is_some() || self.kind == AccessKind::Block || self.is_to_a_local()
    }

    fn text(&self, frame: &Frame) -> String {
        let ordering = self.ordering.map(|it| format!("`{}` ", it.keyword())).unwrap_or_default();
        let act = match self.kind {
            AccessKind::Fence => return format!("a {ordering}fence"),
            AccessKind::SideEffect => return "a call of `@llvm.sideeffect`".into(),
            AccessKind::Load => "load",
            AccessKind::Store | AccessKind::Block => "store",
            AccessKind::Update => "update",
        };
        let volatile = if self.is_volatile { "volatile " } else { "" };
        let place = frame.describe(self.pointer.0, self.pointer.1.lane.bits);
        let value = match &self.stored[..] {
            [] => format!("{} bytes", self.size),
            bytes => frame.text_of_bytes(bytes),
        };
        format!("a {volatile}{ordering}{act} of {value} at `{place}`")
    }
}

/// What it acquires, what it releases, and whether it is in one order with all others.
fn strength(ordering: Option<Ordering>) -> u8 {
    match ordering {
        None | Some(Ordering::Unordered) => 0,
        Some(Ordering::Monotonic) => 0b0001,
        Some(Ordering::Acquire) => 0b0011,
        Some(Ordering::Release) => 0b0101,
        Some(Ordering::AcqRel) => 0b0111,
        Some(Ordering::SeqCst) => 0b1111,
    }
}

impl Event {
    pub fn text(&self, frame: &Frame) -> String {
        match self {
            Self::Call(record) => format!("a call of `{}`", record.callee),
            Self::Access(access, _) => access.text(frame),
        }
    }

    pub fn step(&self) -> u32 {
        match self {
            Self::Call(record) => record.step,
            Self::Access(_, step) => *step,
        }
    }

    fn is_fence(&self) -> bool {
        matches!(self, Self::Access(it, _) if it.kind == AccessKind::Fence)
    }
}

impl Frame {
    pub(super) fn push_event(&mut self, event: Event) {
        self.history.events.push(event);
        if self.history.events.len() > MOST_EVENTS {
            self.fail(Blame::Limit, &format!("has more than {MOST_EVENTS} side effects"));
        }
    }

    /// Ends a second side at its first difference.
    pub(in crate::ir) fn object_to(&mut self, objection: Objection) {
        if self.end.is_none() {
            self.objection = Some(objection);
            self.stop(End::Parted);
        }
    }

    /// The second side does this, or ends, where the first has its next event.
    pub(super) fn other_event(&self, own: String, doubt: Option<Doubt>) -> Option<Objection> {
        let first = self.guide.as_ref()?;
        let expected = first.history.events.get(self.history.repeated);
        let doubt = doubt.or_else(|| match expected? {
            Event::Call(record) => record.doubt_of_absence(self),
            Event::Access(..) => None,
        });
        let difference = Difference {
            kind: DifferenceKind::Event,
            subject: format!("side effect {}", self.history.repeated + 1),
            before: expected.map_or("none".into(), |it| it.text(first)),
            after: own,
            hint: None,
        };
        Some(Objection { difference, doubt, step: expected.map(Event::step), places: None })
    }

    /// At the end of a second side: the first event that it has not had.
    pub(crate) fn missing_event(&self) -> Option<Objection> {
        self.guide.as_ref()?.history.events.get(self.history.repeated)?;
        self.other_event("none".into(), None)
    }

    /// Whether the first side has ended in a way that says nothing of what is to come.
    pub(super) fn is_unguided(&self) -> bool {
        self.guide.as_ref().is_none_or(|first| {
            let is_void =
                matches!(first.end, Some(End::Undefined(_) | End::OutOfFuel | End::Unsupported(_)));
            is_void && self.history.repeated >= first.history.events.len()
        })
    }

    pub(in crate::ir) fn note_access(&mut self, access: Access) {
        let id = Provenance::of(access.pointer.0).object;
        let is_private = access.is_to_a_local()
            || self.objects.get(id).is_some_and(|it| it.kind == Kind::Constant);
        if self.is_flat() || is_private && !access.is_volatile {
            return;
        }
        let Some(first) = self.guide.clone() else {
            return self.push_event(Event::Access(access, self.steps));
        };
        let (events, next) = (&first.history.events, self.history.repeated);
        if access.kind == AccessKind::Fence {
            return self.repeat_fence(events, &access);
        }
        let expected = match events.get(next) {
            Some(Event::Access(expected, _)) => Some(expected),
            _ => None,
        };
        if expected.is_some_and(|it| self.repeats(it, &access)) || self.is_unguided() {
            self.history.repeated += 1;
            return;
        }
        let is_recast = expected
            .is_some_and(|it| it.is_pliable() && (it.kind, it.size) != (access.kind, access.size))
            || access.is_to_a_local()
            || access.ordering.is_some()
                && next > 0
                && matches!(&events[next - 1], Event::Access(it, _) if it.kind == AccessKind::Update);
        let doubt = is_recast
            .then(|| Doubt::Unsure("an atomic or volatile access is made in another way".into()));
        self.other_event(access.text(self), doubt).into_iter().for_each(|it| self.object_to(it));
    }

    /// One fence may stand for a row of them, and a fence more does no harm.
    fn repeat_fence(&mut self, events: &[Event], fence: &Access) {
        let row = events.iter().skip(self.history.repeated).take_while(|it| it.is_fence());
        let covers = |it: &&Event| matches!(it, Event::Access(it, _) if strength(it.ordering) & !strength(fence.ordering) == 0);
        match row.take_while(covers).count() {
            0 if self.history.repeated > 0
                && events.get(self.history.repeated - 1).is_some_and(Event::is_fence) => {}
            0 => {
                self.distrust(|| "the second side orders its accesses by fences of its own".into())
            }
            count => self.history.repeated += count,
        }
    }

    fn repeats(&mut self, expected: &Access, access: &Access) -> bool {
        let address =
            |it: &Access| (!it.is_to_a_local()).then(|| it.pointer.0.low(it.pointer.1.lane.bits));
        (expected.kind, expected.size, address(expected))
            == (access.kind, access.size, address(access))
            && (access.is_volatile || !expected.is_volatile)
            && strength(expected.ordering) & !strength(access.ordering) == 0
            && self.unlike_bytes(&expected.stored, &access.stored).is_none()
    }
}
