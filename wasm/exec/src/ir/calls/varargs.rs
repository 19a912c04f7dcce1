//! `va_arg` and its intrinsics. A `va_list` is known by its address, and its bytes mean nothing.

use std::rc::Rc;

use crate::ir::attributes::ALL_RIGHTS;
use crate::ir::frame::Blame;
use crate::ir::instruction::Slot;
use crate::ir::layout::Lanes;
use crate::ir::memory::Provenance;
use crate::ir::scene::{Origin, Want, hash};
use crate::ir::step::Step;

#[derive(Clone)]
struct List {
    /// `None` if they are inputs.
    arguments: Option<Rc<[Slot]>>,
    /// Tells apart the lists that are inputs.
    origin: u64,
    next: u32,
}

#[derive(Default)]
pub struct Varargs {
    /// For each running function, the arguments that it has no parameters for.
    extras: Vec<Vec<Slot>>,
    lists: Vec<(u64, Option<List>)>,
}

impl Varargs {
    pub const MISUSE: &str = "the first side does not start and end its `va_list` in turn";

    pub fn push(&mut self, extras: Vec<Slot>) {
        self.extras.push(extras);
    }

    /// Tells whether the function under test leaves a list of its own without `va_end`.
    pub fn pop(&mut self) -> bool {
        self.extras.pop();
        self.extras.is_empty()
            && self.lists.iter().any(|it| it.1.as_ref().is_some_and(|it| it.origin == 0))
    }
}

impl Step<'_> {
    /// The list that this input points to. One that the caller has made is an input.
    fn list(&mut self, input: usize) -> &mut Option<List> {
        let pointer = self.scalar(input);
        self.frame.access((pointer, self.input(input).form), (1, 1), ALL_RIGHTS);
        let (address, lists) = (pointer.value as u64, &mut self.frame.varargs.lists);
        let position = lists.iter().position(|it| it.0 == address).unwrap_or_else(|| {
            let given = List { arguments: None, origin: address, next: 0 };
            lists.push((address, (!Provenance::of(pointer).is_local()).then_some(given)));
            lists.len() - 1
        });
        &mut lists[position].1
    }

    pub(in crate::ir) fn manage_varargs(&mut self, name: &str) -> Option<Lanes> {
        (!self.frame.is_flat()).then_some(())?;
        let is_started = self.list(0).is_some();
        let is_misused = match name {
            "va_copy" => is_started || self.list(1).is_none(),
            _ => is_started == (name == "va_start"),
        };
        if is_misused {
            self.frame.doubt_of_undefined = Some(Varargs::MISUSE);
        }
        *self.list(0) = match name {
            "va_start" => {
                // Its own caller is not known, so the function under test gets inputs.
                let arguments = self.frame.varargs.extras.get(1..)?.last().map(|it| it[..].into());
                Some(List { arguments, origin: 0, next: 0 })
            }
            "va_copy" => self.list(1).clone(),
            _ => None,
        };
        Some(vec![])
    }

    pub(in crate::ir) fn next_vararg(&mut self) -> Option<Lanes> {
        (!self.frame.is_flat()).then_some(())?;
        let list = self.list(0).as_mut().map(|list| {
            list.next += 1;
            list.clone()
        });
        let Some(List { arguments, origin, next }) = list else {
            self.frame.forbid(true, "reads a `va_list` that was not started");
            return Some(vec![]);
        };
        if let Some(arguments) = arguments {
            let argument = arguments
                .get(next as usize - 1)
                .filter(|it| it.lanes.len() == self.result.lane_count());
            if argument.is_none() {
                self.frame.fail(Blame::Limit, "reads an argument that it was not given");
            }
            self.has_undef = argument.is_some_and(|it| it.has_undef);
            return Some(argument.map_or(vec![], |it| it.lanes.clone()));
        }
        let lane = |(form, index)| {
            let origin_of = Origin::Result { call: next, callee: "va_arg".into() };
            self.frame.scene().value(
                hash(&[origin, next.into(), index]),
                &Want::plain(form),
                origin_of,
            )
        };
        Some(self.result.forms().zip(0..).map(lane).collect())
    }
}
