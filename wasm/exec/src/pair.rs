//! Two versions of a function, ready to run on the same inputs.

use std::cell::OnceCell;
use std::rc::Rc;

use passlens_base::trace::{
    Engine, FunctionTrace, Language, Snapshot, SnapshotId, Step, Storage, Trace,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::address::{self, BUFFER_SPAN};
use crate::check::{Selection, is_abandoned};
use crate::input::Start;
use crate::program::{Program, Run, Runner};
use crate::refine::Rewrite;
use crate::world::{End, World};
use crate::{Effort, Fill, Input, Parameter, Role, Surroundings, interface, ir};

/// Enough to get into the loops of a function whose pointers are being looked for.
const PROBE_FUEL: u32 = 400;

/// A function at one moment of a Trace.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub name: &'a str,
    pub snapshot: &'a Snapshot,
    pub storage: Option<&'a Storage>,
    /// A side of its step's [`passlens_base::trace::Context`]: all of the module that it needs.
    pub module: Option<&'a str>,
}

impl<'a> Stage<'a> {
    pub fn of(trace: &'a Trace, function: &'a FunctionTrace, id: SnapshotId) -> Self {
        let storage = function.storage.iter().find(|kept| kept.0 == id).map(|kept| &kept.1);
        Self { name: &function.name, snapshot: &trace.snapshots[id], storage, module: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Side {
    Before,
    After,
}

pub struct Pair {
    programs: [Program; 2],
    pub parameters: Vec<Parameter>,
    texts: [String; 2],
    /// If the first side is IR, and the second machine code.
    pub(crate) selection: Option<Selection>,
    is_big_endian: bool,
    /// Any pass of a real LLVM may lie between the two, also one that looks into other functions.
    pub(crate) is_any_pass: bool,
    /// What made the second side may have looked at all uses of what is local to the module.
    is_of_module: bool,
    /// For two sides of IR.
    setting: OnceCell<Rc<ir::Setting>>,
    /// The pass moves no access past another, and leaves the stack as it is. So buffers may overlap,
    /// and what lies on the stack at a call can be compared.
    pub(crate) keeps_accesses: bool,
    /// What memory holds in every run, where not all fills are to be tried.
    pub(crate) fill: Option<Fill>,
}

impl Pair {
    /// An error names what cannot be executed.
    pub fn new(surroundings: &Surroundings, before: &Stage, after: &Stage) -> Result<Self, String> {
        let programs = [Program::load(surroundings, before)?, Program::load(surroundings, after)?];
        let parameters = match &programs {
            [Program::Ir(first), Program::Ir(second)] => {
                if first.body.result.leaves != second.body.result.leaves {
                    return Err("a function whose type of result changes".into());
                }
                let [first, second] =
                    [first, second].map(|it| interface::of_ir(&it.module, &it.function));
                let (first, second) = (first?, second?);
                let is_same = first.iter().map(|it| it.shape).eq(second.iter().map(|it| it.shape));
                is_same.then_some(first).ok_or("a function whose parameters change")?
            }
            [Program::Machine(_), Program::Ir(_)] => {
                return Err("IR that follows machine code".into());
            }
            [Program::Ir(source), Program::Machine(code)] => {
                let obstacle = code.processor().obstacle_to_selection(surroundings.is_big_endian());
                if let Some(obstacle) = obstacle.or(source.obstacle_to_selection()) {
                    return Err(obstacle.into());
                }
                interface::of_both(surroundings, (&source.module, &source.function), code)?
            }
            [Program::Machine(code), _] => interface::of_machine(surroundings, before.name, code),
        };
        let is_big_endian = surroundings.is_big_endian();
        let selection = match &programs {
            [Program::Ir(_), Program::Machine(code)] => {
                Some(Selection::new(surroundings, [before, after], code, &parameters))
            }
            _ => None,
        };
        let mut pair = Self {
            programs,
            parameters,
            texts: [before, after].map(|stage| stage.snapshot.text.clone()),
            selection,
            is_big_endian,
            is_any_pass: false,
            is_of_module: true,
            setting: OnceCell::new(),
            keeps_accesses: false,
            fill: None,
        };
        pair.find_pointers();
        Ok(pair)
    }

    pub fn of_step(
        surroundings: &Surroundings,
        trace: &Trace,
        function: &FunctionTrace,
        step: &Step,
    ) -> Result<Self, String> {
        let is_on_ir = |it: &&Step| trace.snapshots[it.before].language == Language::Ir;
        let selection = function.steps.iter().rfind(is_on_ir);
        let first =
            selection.filter(|_| is_abandoned(&trace.snapshots[step.before])).unwrap_or(step);
        let modules = [0, 1].map(|at| Some(first.context.as_ref()?.module(at, &trace.snapshots)));
        let [before, after] =
            [(first.before, &modules[0]), (step.after, &modules[1])].map(|(id, module)| Stage {
                module: module.as_deref(),
                ..Stage::of(trace, function, id)
            });
        let pair = Self::new(surroundings, &before, &after)?;
        let pair = match step.engine {
            Engine::Builtin => pair.across_a_built_in_pass(),
            _ => pair.across_any_pass(),
        };
        let is_of_module = step.context.as_ref().map_or(pair.is_of_module, |it| it.is_of_module);
        Ok(Self { is_of_module, ..pair })
    }

    #[must_use]
    pub fn across_a_built_in_pass(self) -> Self {
        let keeps_accesses = self.programs.iter().all(|it| matches!(it, Program::Machine(_)));
        Self { keeps_accesses, is_of_module: false, ..self }
    }

    /// For two sides between which any pass of a real LLVM may lie.
    #[must_use]
    pub fn across_any_pass(self) -> Self {
        Self { is_any_pass: true, ..self }
    }

    /// For two sides that may order their float arithmetic differently: memory holds only floats
    /// whose sums and products are exact.
    #[must_use]
    pub fn on_exact_floats(self) -> Self {
        Self { fill: Some(Fill::Floats), ..self }
    }

    /// The input to show first.
    pub fn plain_input(&self) -> Input {
        Start::plain(&self.parameters).as_input(&self.parameters)
    }

    pub fn is_first_undefined_on(&self, input: &Input) -> bool {
        let end = |start| self.run(Side::Before, &start, Effort::default().fuel).end;
        matches!(self.start_of(input).map(end), Ok(End::Undefined(_)))
    }

    pub(crate) fn program(&self, side: Side) -> &Program {
        &self.programs[side as usize]
    }

    /// The two sides, if both are IR.
    pub(crate) fn rewrite(&self) -> Option<Rewrite<'_>> {
        let [Program::Ir(first), Program::Ir(second)] = &self.programs else { return None };
        let sides = [&**first, &**second];
        let is_strict = !self.is_any_pass && !first.is_stale() && !second.is_stale();
        let setting = || ir::Program::setting(sides, is_strict, self.is_of_module).into();
        let setting = self.setting.get_or_init(setting).clone();
        Some(Rewrite { sides, parameters: &self.parameters, setting, fill: self.fill })
    }

    /// An error says what is wrong with the input.
    pub(crate) fn start_of(&self, input: &Input) -> Result<Start, String> {
        self.rewrite()
            .map_or_else(|| Start::parse(input, &self.parameters), |it| it.start_of(input))
    }

    pub(crate) fn crosses_languages(&self) -> bool {
        self.selection.is_some()
    }

    /// Of a side's snapshot, from 0.
    pub(crate) fn line(&self, side: Side, number: u32) -> Option<&str> {
        self.texts[side as usize].lines().nth(number as usize)
    }

    pub(crate) fn start(&self, side: Side, start: &Start) -> Box<dyn Runner + '_> {
        if let Some(rewrite) = self.rewrite() {
            return rewrite.watched(side, start);
        }
        let mut world = self.world(start);
        world.shares_stack = self.keeps_accesses;
        if self.crosses_languages() && side == Side::After {
            let makes_calls =
                matches!(&self.programs[1], Program::Machine(code) if code.makes_calls());
            let source = makes_calls.then(|| self.run(Side::Before, start, Effort::default().fuel));
            world.answers = source.map(|run| run.state.world().calls.clone());
        }
        self.program(side).start(&self.parameters, &start.arguments, world)
    }

    /// What a run finds, unless both sides are IR.
    pub(crate) fn world(&self, start: &Start) -> World {
        let mut world = World::new(start.seed, start.memory, self.is_big_endian);
        start.pinned.iter().for_each(|&(at, word)| world.memory.preset(at.into(), 4, word));
        world
    }

    pub(crate) fn run(&self, side: Side, start: &Start, fuel: u32) -> Run<'_> {
        Run::of(self.start(side, start), fuel, |_| {})
    }

    /// A word is a pointer if the function goes to the buffer that it is made to point at.
    fn find_pointers(&mut self) {
        let is_untyped = |it: &Parameter| it.role == Role::Integer && !it.name.starts_with('%');
        for index in 0..self.parameters.len() {
            if is_untyped(&self.parameters[index]) {
                let mut start = Start::plain(&self.parameters);
                let buffer = address::buffer(index);
                start.arguments[index] = buffer.into();
                let run = self.run(Side::Before, &start, PROBE_FUEL);
                let is_near = |(at, _): (u64, _)| at.abs_diff(buffer) < BUFFER_SPAN / 2;
                let is_pointer = run.state.world().memory.touched().any(is_near);
                drop(run);
                self.parameters[index].role =
                    if is_pointer { Role::Pointer } else { Role::Integer };
            }
        }
    }

    /// An address by the argument or the global that it lies at: `%p + 12`.
    pub(crate) fn describe(&self, surroundings: &Surroundings, start: &Start, at: u64) -> String {
        let pointers = self.parameters.iter().zip(&start.arguments);
        let pointers = pointers.filter(|(parameter, _)| parameter.role == Role::Pointer);
        let mut bases: Vec<_> =
            pointers.map(|(it, base)| (it.name.clone(), base.value as u64)).collect();
        bases.extend(surroundings.global_at(at).map(|(name, base)| (format!("@{name}"), base)));
        bases.extend(
            [
                ("stack", address::ARGUMENTS),
                ("objects", address::OBJECTS),
                ("constants", address::POOL),
            ]
            .map(|(name, base)| (name.to_owned(), base)),
        );
        match bases.into_iter().min_by_key(|(_, base)| base.abs_diff(at)) {
            Some((name, base)) if base == at => name,
            Some((name, base)) if base.abs_diff(at) < BUFFER_SPAN / 2 => {
                format!("{name} {} {}", if at < base { '-' } else { '+' }, base.abs_diff(at))
            }
            _ => format!("{at:#x}"),
        }
    }
}
