//! An unknown call on the second side. It has to be one that the first side made, with arguments
//! and memory that refine those. Then it does what that one did.

use std::rc::Rc;

use super::Invocation;
use super::events::Event;
use super::reach::Argument;
use super::unknown::{Ending, Record, doubt_of_callee};
use crate::ir::attributes::{Manner, READ, WRITE};
use crate::ir::frame::{Blame, Doubt, Frame, Objection};
use crate::ir::instruction::Slot;
use crate::ir::layout::Layout;
use crate::ir::memory::{Kind, Provenance};
use crate::world::End;
use crate::{Difference, DifferenceKind};

impl Frame {
    pub(super) fn repeat_call(
        &mut self,
        call: &Invocation,
        (manner, arguments): (Manner, Vec<Argument>),
        result: &Layout,
    ) -> Slot {
        let Some(first) = self.guide.clone() else { return Slot::default() };
        let is_query = (manner.effects.hidden | manner.effects.other) & WRITE == 0;
        let expected = match first.history.events.get(self.history.repeated) {
            Some(Event::Call(record)) if record.callee == call.callee => Some(record),
            _ => None,
        };
        let mut was_asked = false;
        if is_query || expected.is_none() {
            let queries = &first.history.queries;
            let (earlier, later) = queries.split_at(self.history.next_query.min(queries.len()));
            let in_order = later.iter().zip(earlier.len()..).chain(earlier.iter().zip(0..));
            for (record, index) in in_order.filter(|it| it.0.callee == call.callee) {
                let twins = self.history.twins.clone();
                if self.unlike_arguments(record, &arguments).is_none() {
                    was_asked = true;
                    let is_current = record.manner.effects.hidden & READ == 0
                        || record.hidden_writes == self.history.hidden_writes;
                    if !record.is_vague && is_current && self.unlike_sight(&record.sight).is_none()
                    {
                        self.history.next_query = index + 1;
                        return self.replay(call, record, (manner, &arguments));
                    }
                }
                self.history.twins = twins;
            }
        }
        let objection = match expected {
            Some(record) => match self.objection_to_call(record, &arguments) {
                None => {
                    self.history.repeated += 1;
                    return self.replay(call, record, (manner, &arguments));
                }
                objection => objection,
            },
            // It sees other memory than any of the first side's did, so it may answer otherwise.
            None if was_asked || is_query && manner.is_speculatable || self.is_unguided() => {
                if call.is_library {
                    self.doubt = self.doubt.take().or(doubt_of_callee(self, &call.callee, true));
                }
                let answer = self.choose_answer(call, &arguments, result);
                return self.value_of(call, &answer);
            }
            None if is_query && matches!(first.end, Some(End::Halted(_) | End::Unwound)) => {
                self.fail(
                    Blame::Limit,
                    "makes a call that the first side may have been about to make",
                );
                return Slot::default();
            }
            None if is_query => self.objection_to_query(call, &first, &arguments),
            None => {
                let is_modest = manner.will_return && manner.effects.other == 0;
                let doubt = doubt_of_callee(self, &call.callee, call.is_library).or_else(|| {
                    is_modest.then(|| {
                        Doubt::Unsure(format!(
                            "the attributes of `{}` may let it be moved",
                            call.callee
                        ))
                    })
                });
                self.other_event(format!("a call of `{}`", call.callee), doubt)
            }
        };
        objection.into_iter().for_each(|it| self.object_to(it));
        Slot::default()
    }

    /// A query that the first side never makes with these arguments.
    fn objection_to_query(
        &mut self,
        call: &Invocation,
        first: &Rc<Self>,
        arguments: &[Argument],
    ) -> Option<Objection> {
        let doubt = doubt_of_callee(self, &call.callee, call.is_library);
        let mut alike = first.history.queries.iter().filter(|it| it.callee == call.callee);
        if let Some(objection) =
            alike.next_back().and_then(|it| self.objection_to_call(it, arguments))
        {
            return Some(Objection { doubt: doubt.or(objection.doubt), ..objection });
        }
        let (subject, before, after) =
            (format!("the call of `{}`", call.callee), "is not made".into(), "is made".into());
        let difference =
            Difference { kind: DifferenceKind::Event, subject, before, after, hint: None };
        Some(Objection { difference, doubt, step: None, places: None })
    }

    fn objection_to_call(&mut self, record: &Record, arguments: &[Argument]) -> Option<Objection> {
        let call = format!("call {}, of `{}`", record.number, record.callee);
        let library =
            record.is_library.then(|| doubt_of_callee(self, &record.callee, true)).flatten();
        let Some(position) = self.unlike_arguments(record, arguments) else {
            let mut objection = self.unlike_sight(&record.sight)?;
            objection.difference.subject += &format!(" at {call}");
            return Some(Objection {
                step: Some(record.step),
                doubt: objection.doubt.or(library),
                ..objection
            });
        };
        let first = self.guide.clone()?;
        let text = |frame: &Self, argument: Option<&Argument>| match argument {
            Some(Argument { copy: Some(bytes), .. }) => frame.text_of_bytes(bytes),
            Some(it) => frame.text_of(&it.layout, &it.value),
            None => "none".into(),
        };
        let expected = record.arguments.get(position);
        let is_number = expected.is_some_and(|it| !it.layout.form().is_pointer())
            && record.arguments.len() == arguments.len();
        let is_printed =
            is_number && (record.callee.contains("printf") || record.callee.contains("putc"));
        let is_scratch = |it: &Argument| {
            it.target
                .and_then(|it| first.objects.get(it.0))
                .is_some_and(|it| it.kind == Kind::Stack)
        };
        let is_outer =
            |it: &Argument| it.target.is_some_and(|it| !Provenance::new(it.0).is_local());
        let doubt = match expected {
            Some(it) if it.is_leaked => Some(Doubt::Unsure("the first side passes a pointer that is `captures(none)` to a callee that may capture it".into())),
            Some(it) if is_scratch(it) && arguments.get(position).is_some_and(is_outer) && record.sight.is_blank(it.target?.0) => {
                Some(Doubt::Unsure("a callee writes to its final destination, and no longer to an `alloca`".into()))
            }
            _ => library.filter(|_| !is_printed),
        };
        let difference = Difference {
            kind: DifferenceKind::Event,
            subject: format!("argument {} of {call}", position + 1),
            before: text(&first, expected),
            after: text(self, arguments.get(position)),
            hint: None,
        };
        Some(Objection { difference, doubt, step: Some(record.step), places: None })
    }

    /// The position of the first argument that does not refine the record's.
    fn unlike_arguments(&mut self, record: &Record, arguments: &[Argument]) -> Option<usize> {
        self.history.twins.end_call();
        if record.arguments.len() != arguments.len() {
            return Some(record.arguments.len().min(arguments.len()));
        }
        record.arguments.iter().zip(arguments).position(|(first, second)| {
            match (&first.copy, &second.copy) {
                (Some(a), Some(b)) => a.len() != b.len() || self.unlike_bytes(a, b).is_some(),
                (None, None)
                    if first.is_anonymous
                        && self
                            .stands_in(first.value.lanes.first(), second.value.lanes.first()) =>
                {
                    false
                }
                (None, None) => {
                    first.layout.leaves != second.layout.leaves
                        || self.unlike_value(&first.layout, &first.value, &second.value).is_some()
                }
                _ => true,
            }
        })
    }

    fn replay(&mut self, call: &Invocation, record: &Record, own: (Manner, &[Argument])) -> Slot {
        if let Some(promise) = self.broken_promise(record, own).filter(|_| !record.is_library) {
            self.forbid(
                true,
                &format!(
                    "promises that `{}` {promise}, which the first side leaves open",
                    call.callee
                ),
            );
        }
        self.overwrite_exposed(record);
        for &(id, stream) in &record.writes {
            self.overwrite_counterpart(id, stream);
        }
        self.history.twins.end_call();
        self.conclude(call, record)
    }

    /// What this side promises of a call, and the first side's callee need not keep.
    fn broken_promise(
        &self,
        record: &Record,
        (manner, arguments): (Manner, &[Argument]),
    ) -> Option<String> {
        let first = record.manner;
        let lost = (first.effects.other & !manner.effects.other)
            | (first.effects.hidden & !manner.effects.hidden);
        let verb = |rights| if rights & WRITE != 0 { "write" } else { "read" };
        let promise = match record.ending {
            Ending::Returns if manner.never_returns => "does not return".into(),
            Ending::Halts if manner.will_return => "returns".into(),
            Ending::Unwinds if manner.never_unwinds => "does not unwind".into(),
            _ if lost != 0 => format!("does not {} other memory", verb(lost)),
            _ if manner.never_frees && !first.never_frees && first.effects.other & WRITE != 0 => {
                "frees nothing".into()
            }
            _ => {
                let broken = |((first, second), number): ((&Argument, &Argument), u32)| {
                    let ((id, allowed), (own, rights)) = first.target.zip(second.target)?;
                    let is_alike =
                        Provenance::new(id).is_local() == Provenance::new(own).is_local();
                    let is_lost = allowed & !rights != 0
                        && is_alike
                        && self.objects.get(own)?.kind != Kind::Constant;
                    let keeps =
                        (record.manner.effects.hidden | record.manner.effects.other) & WRITE != 0;
                    let may_capture = keeps && first.may_be_kept && !first.is_leaked;
                    if is_lost {
                        return Some(format!(
                            "does not {} through argument {number}",
                            verb(allowed & !rights)
                        ));
                    }
                    (may_capture && (second.is_leaked || !second.may_be_kept))
                        .then(|| format!("does not capture argument {number}"))
                };
                return record.arguments.iter().zip(arguments).zip(1..).find_map(broken);
            }
        };
        Some(promise)
    }
}
