//! An unknown call on the first side: what it is taken to do.
//!
//! It does no more than its attributes and those of the running functions allow. Where LLVM could
//! know that it leaves something alone, it does.

use std::rc::Rc;

use super::Invocation;
use super::events::Event;
use super::reach::{Argument, WHOLE};
use crate::address::hash_of_name;
use crate::ir::attributes::{Effects, Manner, READ, WRITE};
use crate::ir::frame::{Doubt, Frame};
use crate::ir::instruction::Slot;
use crate::ir::layout::{Form, Layout};
use crate::ir::likeness::Sight;
use crate::ir::memory::{Base, Kind, ObjectId, Provenance};
use crate::ir::poison::{POISON, is_poison};
use crate::ir::run::named;
use crate::ir::scene::{Origin, Want, hash};
use crate::world::End;

/// The size of what a call gives as `noalias`, unless it says.
const FRESH_SIZE: u64 = 1 << 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Returns,
    Halts,
    Unwinds,
}

pub enum Answer {
    Value(Slot),
    Argument(usize),
    /// A new object of this size, with these contents.
    Fresh {
        object: ObjectId,
        size: u64,
        stream: u32,
    },
}

/// One call of the first side.
pub struct Record {
    pub callee: Rc<str>,
    pub number: u32,
    pub step: u32,
    pub is_library: bool,
    pub arguments: Vec<Argument>,
    /// What it may do, given all that is promised.
    pub manner: Manner,
    pub hidden_writes: u32,
    pub sight: Sight,
    /// An argument is not one value, so its answer may be anything.
    pub is_vague: bool,
    pub ending: Ending,
    /// The objects that it overwrites, each with its new contents.
    pub writes: Vec<(ObjectId, u32)>,
    /// If it overwrites all that is exposed: the objects that it spares.
    pub spared: Option<Vec<ObjectId>>,
    pub answer: Answer,
}

impl Record {
    /// Why the second side may rightly lack it, or have it elsewhere.
    pub fn doubt_of_absence(&self, second: &Frame) -> Option<Doubt> {
        let Effects { hidden, other, .. } = self.manner.effects;
        let is_modest = (hidden | other) & READ == 0 || self.manner.will_return && other == 0;
        doubt_of_callee(second, &self.callee, self.is_library).or_else(|| {
            is_modest.then(|| {
                Doubt::Unsure(format!(
                    "the attributes of `{}` may let it be moved or merged",
                    self.callee
                ))
            })
        })
    }
}

/// Why a call of this function may rightly come or go.
pub fn doubt_of_callee(frame: &Frame, callee: &str, is_library: bool) -> Option<Doubt> {
    let has_body =
        |name| frame.setting.units.iter().any(|unit| unit.module.function(name).is_some());
    let reason = match callee.strip_prefix('@') {
        _ if is_library => "LLVM knows what it does, and passlens does not",
        Some(name) if has_body(name) => "its body is not on both sides, or may be replaced",
        _ => return None,
    };
    Some(Doubt::Unsure(format!("the calls of `{callee}` differ, but {reason}")))
}

impl Frame {
    /// On a second side: why it may rightly lack the query in which the first side has ended.
    pub(crate) fn doubt_of_ending(&self) -> Option<Doubt> {
        let last = self
            .guide
            .as_ref()?
            .history
            .queries
            .last()
            .filter(|it| it.ending != Ending::Returns)?;
        doubt_of_callee(self, &last.callee, last.is_library)
    }

    /// Where a byte of the input came to lie, and after which call. At the start, that is 0.
    pub(crate) fn source_of(&self, stream: u32, offset: i32) -> Option<(String, u32)> {
        let calls = self
            .history
            .events
            .iter()
            .filter_map(|it| if let Event::Call(it) = it { Some(it) } else { None });
        let written = calls.chain(&self.history.queries).find_map(|record| match record.answer {
            Answer::Fresh { object, stream: own, .. } if own == stream => Some((object, 0)),
            _ => Some((record.writes.iter().find(|it| it.1 == stream)?.0, record.number)),
        });
        let (id, call) = written.or_else(|| {
            let scene = self.scene();
            scene.outers().find_map(|(id, it)| {
                Some((id, (0..=self.history.calls).find(|&call| it.stream(call) == stream)?))
            })
        })?;
        Some((self.objects.get(id)?.describe(offset.into()), call))
    }

    pub(super) fn call_unknown(&mut self, call: &Invocation, result: &Layout) -> Slot {
        if self.end.is_some() {
            return Slot::default();
        }
        self.history.calls += 1;
        if self.is_watched {
            let arguments = call.arguments.iter().zip(call.layouts).zip(1..);
            let arguments = arguments.flat_map(|((it, layout), number)| {
                named(&format!("argument {number}"), layout, &it.lanes)
            });
            self.world.call(call.callee.to_string(), arguments.collect());
        }
        let (manner, arguments) = (self.manner_of(call), self.arguments_of(call));
        if self.is_second() {
            return self.repeat_call(call, (manner, arguments), result);
        }
        let is_query = (manner.effects.hidden | manner.effects.other) & WRITE == 0;
        let sight = self.sight_of(call, manner, &arguments);
        let recalled = is_query.then(|| self.recall(call, manner, &arguments, &sight)).flatten();
        let record = recalled.unwrap_or_else(|| {
            let record = Rc::new(self.make_up(call, (manner, arguments, sight), result));
            match is_query {
                true => self.history.queries.push(record.clone()),
                false => self.push_event(Event::Call(record.clone())),
            }
            record
        });
        self.enact(call, &record)
    }

    fn make_up(
        &mut self,
        call: &Invocation,
        (manner, arguments, sight): (Manner, Vec<Argument>, Sight),
        result: &Layout,
    ) -> Record {
        let is_query = (manner.effects.hidden | manner.effects.other) & WRITE == 0;
        let lanes =
            || arguments.iter().filter(|it| it.copy.is_none()).flat_map(|it| &it.value.lanes);
        let is_vague = is_query && lanes().any(|lane| !lane.is_defined());
        let subject = (self.history.calls, &call.callee);
        let is_tame = call.is_library || is_vague;
        let must_return = manner.will_return || is_query && manner.must_progress;
        // An exception that nothing catches shows no more than a call that halts, if that sees all.
        let is_caught = self.guards.stack.iter().any(|it| it.catches);
        let sees_all =
            !is_query && manner.effects.other & READ != 0 && !(manner.never_returns && must_return);
        let may_unwind = !manner.never_unwinds && (is_caught || sees_all);
        let ending = match (manner.never_returns, is_tame) {
            (true, _) if !may_unwind || self.scene().deed(subject, &["unwinds"], 4) == 0 => {
                Ending::Halts
            }
            (true, _) => Ending::Unwinds,
            (_, false)
                if !must_return && self.scene().deed(subject, &["does not return"], 8) != 0 =>
            {
                Ending::Halts
            }
            (_, false) if may_unwind && self.scene().deed(subject, &["unwinds"], 10) != 0 => {
                Ending::Unwinds
            }
            _ => Ending::Returns,
        };
        self.forbid(
            ending == Ending::Halts && must_return,
            "calls a function that is `noreturn` where it has to return",
        );
        let (writes, spared) =
            if is_tame { (vec![], None) } else { self.choose_writes(call, manner, &arguments) };
        let answer = match is_vague {
            true => Answer::Value(Slot::of(result.filled_with(POISON), false)),
            false => self.choose_answer(call, &arguments, result),
        };
        Record {
            callee: call.callee.clone(),
            number: self.history.calls,
            step: self.steps,
            is_library: call.is_library,
            hidden_writes: self.history.hidden_writes,
            arguments,
            manner,
            sight,
            is_vague,
            ending,
            writes,
            spared,
            answer,
        }
    }

    fn choose_writes(
        &mut self,
        call: &Invocation,
        manner: Manner,
        arguments: &[Argument],
    ) -> (Vec<(ObjectId, u32)>, Option<Vec<ObjectId>>) {
        let may_write = |it: &Argument| it.target.filter(|it| it.1 & WRITE != 0).map(|it| it.0);
        let mut written: Vec<_> =
            arguments.iter().filter_map(may_write).filter(|_| self.log.note.is_none()).collect();
        let writes_all = self.ambient_rights(manner) & WRITE != 0;
        let has_to = call.header.parameters.iter().any(|it| it.is_initialized());
        let subject = (self.history.calls, &call.callee);
        if written.is_empty() && !writes_all
            || !has_to && self.scene().deed(subject, &["overwrites all memory that it may"], 2) == 0
        {
            return (vec![], None);
        }
        let (mut spared, generation) = (vec![], self.history.calls);
        for (id, object) in self.objects.all().filter(|_| writes_all) {
            match self.is_in_reach(id, manner) {
                true if Provenance::new(id).is_local() => written.push(id),
                false if object.is_exposed && !Provenance::new(id).is_local() => spared.push(id),
                _ => {}
            }
        }
        let stream = |id: ObjectId| match Provenance::new(id).is_local() {
            true => (id, hash(&[id.into(), generation.into(), 0])),
            false => (id, self.scene().outer(id).stream(generation)),
        };
        (written.into_iter().map(stream).collect(), writes_all.then_some(spared))
    }

    pub(super) fn choose_answer(
        &mut self,
        call: &Invocation,
        arguments: &[Argument],
        result: &Layout,
    ) -> Answer {
        let (header, form, number) = (&call.header, result.form(), self.history.calls);
        let is_alike = |position: &usize| arguments[*position].layout.leaves == result.leaves;
        if let Some(position) =
            header.parameters.iter().position(|it| it.is_returned).filter(is_alike)
        {
            return Answer::Argument(position);
        }
        let key = |lane: u64| {
            hash(&[number.into(), hash_of_name(&call.callee), lane, self.is_second().into()])
        };
        let is_pointer = form.is_pointer() && result.lane_count() == 1;
        let (stream, mut promise) = (key(u64::MAX), header.result.promise.clone());
        let size = call.allocated_size().and_then(|it| u64::try_from(it).ok());
        if is_pointer && header.result.is_noalias {
            let size =
                size.unwrap_or(FRESH_SIZE.max(promise.readable).max(promise.readable_unless_null));
            return Answer::Fresh { object: self.objects.next_local(), size, stream };
        }
        let keys: Vec<_> = (0..result.lane_count() as u64).map(key).collect();
        if let Some(answer) = (is_pointer && !call.is_library)
            .then(|| self.known_pointer(call, arguments, form))
            .flatten()
        {
            return answer;
        }
        let origin = Origin::Result { call: number, callee: call.callee.clone() };
        let draw =
            |(form, key)| self.scene().value(key, &Want::promised(form, &promise), origin.clone());
        let mut value = Slot::of(result.forms().zip(keys).map(draw).collect(), false);
        if result.wide.is_some() && value.lanes.iter().any(|&it| is_poison(it)) {
            value.lanes.fill(POISON);
        }
        if let Some(size) = size.filter(|_| is_pointer && !self.is_second()) {
            promise.readable_unless_null = size;
            promise.apply(self, result, &mut value, "the result of a call");
        }
        Answer::Value(value)
    }

    /// Now and then, a call returns a pointer that it is given, or one that has escaped.
    fn known_pointer(
        &mut self,
        call: &Invocation,
        arguments: &[Argument],
        form: Form,
    ) -> Option<Answer> {
        let may_return = |(position, it): &(usize, &Argument)| {
            let is_free =
                call.header.parameters.get(*position).is_none_or(|it| !it.is_never_returned);
            it.layout.form() == form && it.target.is_some() && is_free && !it.is_leaked
        };
        let given = arguments.iter().enumerate().rfind(may_return).map(|it| it.0);
        let sees_all = self.ambient_rights(self.manner_of(call)) & READ != 0 && !self.is_second();
        let mut escaped =
            self.objects.all().filter(|it| Provenance::new(it.0).is_local() && sees_all);
        let escaped = escaped
            .find(|it| it.1.bits == form.lane.bits && self.is_in_reach(it.0, call.header.manner));
        let escaped = escaped.map(|(id, it)| Provenance::new(id).on(it.address.into()));
        let subject = (self.history.calls, &call.callee);
        if given.is_some()
            && self.scene().deed(subject, &["returns the pointer that it is given"], 4) != 0
        {
            return given.map(Answer::Argument);
        }
        let escaped = escaped.filter(|_| {
            self.scene().deed(subject, &["returns a pointer that has escaped"], 3) != 0
        });
        escaped.map(|pointer| Answer::Value(Slot::of(vec![pointer], false)))
    }

    /// Does what a record of this side says.
    fn enact(&mut self, call: &Invocation, record: &Record) -> Slot {
        let keeps = (record.manner.effects.hidden | record.manner.effects.other) & WRITE != 0;
        for (argument, value) in record.arguments.iter().zip(&call.arguments) {
            let Some((id, rights)) = argument.target else { continue };
            let (pointer, is_local) = (value.lanes[0], Provenance::new(id).is_local());
            let object = self.object(id);
            object.is_exposed |= is_local
                && keeps
                && argument.may_be_kept
                && !argument.is_leaked
                && rights == READ | WRITE;
            let (offset, is_sized) =
                (object.offset_of(pointer.value as u64), object.size.is_some());
            if rights & WRITE != 0 && record.writes.iter().any(|it| it.0 == id) {
                self.log_access((Provenance::of(pointer), id), WHOLE, true);
                if !is_sized {
                    self.scene().extend(id, offset..offset + 1, WRITE);
                }
            }
        }
        self.overwrite_exposed(record);
        for &(id, stream) in &record.writes {
            self.reset(id, Base::Stream(stream));
        }
        self.conclude(call, record)
    }

    pub(super) fn overwrite_exposed(&mut self, record: &Record) {
        let Some(spared) = &record.spared else { return };
        spared.iter().for_each(|&id| _ = self.object(id));
        let exposed = self.objects.all().filter(|(id, it)| {
            it.is_exposed && !Provenance::new(*id).is_local() && !spared.contains(id)
        });
        for id in exposed.map(|it| it.0).collect::<Vec<_>>() {
            let stream = self.scene().outer(id).stream(record.number);
            self.reset(id, Base::Stream(stream));
        }
        self.objects.generation = record.number;
        self.scene().is_all_writable = true;
    }

    /// Ends the call as its record says.
    pub(super) fn conclude(&mut self, call: &Invocation, record: &Record) -> Slot {
        self.history.hidden_writes += u32::from(record.manner.effects.hidden & WRITE != 0);
        match record.ending {
            Ending::Halts => self.stop(End::Halted(call.callee.to_string())),
            Ending::Unwinds => self.stop(End::Unwound),
            Ending::Returns => return self.value_of(call, &record.answer),
        }
        Slot::default()
    }

    pub(super) fn value_of(&mut self, call: &Invocation, answer: &Answer) -> Slot {
        match *answer {
            Answer::Value(ref value) => Slot {
                lanes: value.lanes.iter().map(|&it| self.counterpart(it)).collect(),
                ..value.clone()
            },
            Answer::Argument(position) => call.arguments.get(position).cloned().unwrap_or_default(),
            Answer::Fresh { object, size, stream } => {
                let name = format!("what {} gave", call.callee).into();
                let (align, bits) =
                    (call.header.result.promise.align.max(16), self.setting.address_form.lane.bits);
                let pointer =
                    self.allocate((Kind::Heap, &name), (size, align), bits, Base::Stream(stream));
                self.pair_up(object, pointer);
                Slot::of(vec![pointer], false)
            }
        }
    }
}
