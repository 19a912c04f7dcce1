//! Questions about a function's steps, and about single snapshots.

use passlens_base::trace::{Context, Engine, FunctionTrace, PassName, Snapshots, Step, Trace};
use passlens_demangle::symbols_in;
use passlens_engine::{Explanation, LineFacts};
use passlens_view::{Assembly, FunctionComparison, Lineage, Place, Timeline};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{NO_SUCH_FUNCTION, Outcome, Session, SnapshotRef, trace};
use crate::summary::StepSummary;

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub struct FunctionRef {
    pub(crate) trace: u32,
    pub(crate) function: usize,
}

impl Session {
    pub fn steps(&self, of: FunctionRef) -> Outcome<Vec<StepSummary>> {
        let (snapshots, function) = self.function(of)?;
        Ok(StepSummary::of_all(&function.steps, snapshots))
    }

    pub fn sizes(&self, of: FunctionRef) -> Outcome<Option<Vec<u32>>> {
        let (snapshots, function) = self.function(of)?;
        Ok(passlens_view::sizes(snapshots, function))
    }

    pub fn step(&self, of: FunctionRef, step: usize) -> Outcome<Step> {
        Ok(self.function(of)?.1.steps.get(step).ok_or("The function has no such step.")?.clone())
    }

    pub fn timelines(&self, of: FunctionRef) -> Outcome<Vec<Timeline>> {
        Ok(passlens_view::timelines(trace(&self.traces, of.trace)?, self.function(of)?.1))
    }

    pub fn assembly(&self, of: FunctionRef) -> Outcome<Option<Assembly>> {
        let (snapshots, function) = self.function(of)?;
        let main_file = trace(&self.traces, of.trace)?.source_file.as_deref();
        Ok(passlens_view::assembly(snapshots, function, main_file))
    }

    pub fn lineage(&self, of: FunctionRef, place: Place) -> Outcome<Lineage> {
        let (snapshots, function) = self.function(of)?;
        Ok(passlens_view::lineage(snapshots, function, place))
    }

    pub fn follow(&self, of: FunctionRef, place: Place, step: u32) -> Outcome<Vec<Place>> {
        let (snapshots, function) = self.function(of)?;
        Ok(passlens_view::follow(snapshots, function, place, step))
    }

    pub fn first_appearance(&self, of: FunctionRef, text: String) -> Outcome<Option<Place>> {
        let (snapshots, function) = self.function(of)?;
        let has_it = |line: &str| {
            line.contains(&text) || symbols_in(line).any(|(_, name)| name.contains(&text))
        };
        Ok(passlens_view::first_appearance(snapshots, function, has_it))
    }

    /// All that the runner needs to run two snapshots: a Trace of one step, as JSON.
    pub fn excerpt(
        &self,
        of: FunctionRef,
        before: SnapshotRef,
        after: SnapshotRef,
    ) -> Outcome<String> {
        let (whole, function) = (trace(&self.traces, of.trace)?, self.function(of)?.1);
        let (mut snapshots, mut storage) = (Snapshots::default(), vec![]);
        let mut copy = |side: SnapshotRef| -> Outcome<_> {
            let id = snapshots.intern(side.resolve(&self.traces)?.0.clone());
            let functions = trace(&self.traces, side.trace)?.functions.iter();
            let kept = functions.filter(|it| it.name == function.name).flat_map(|it| &it.storage);
            storage.extend(kept.filter(|it| it.0 == side.id).map(|it| (id, it.1.clone())));
            Ok(id)
        };
        let first = function.steps.first().filter(|_| before.trace == after.trace);
        let engine = first.map_or(Engine::Log, |step| step.engine.clone());
        let unnamed = PassName { id: String::new(), title: String::new() };
        let mut step = Step::new(unnamed, engine, copy(before)?, copy(after)?);
        step.context = self.context(&function.name, [before, after], &mut snapshots)?;
        let functions = vec![FunctionTrace {
            storage,
            ..FunctionTrace::new(&function.name, step.before, vec![step])
        }];
        let (triple, module) = (whole.triple.clone(), whole.module.clone());
        passlens_rpc::to_json(&Trace { triple, module, functions, snapshots, source_file: None })
    }

    /// The modules of two snapshots, if both have one. Their pieces are copied to `snapshots`.
    fn context(
        &self,
        name: &str,
        [before, after]: [SnapshotRef; 2],
        snapshots: &mut Snapshots,
    ) -> Outcome<Option<Box<Context>>> {
        let mut context = Context { sides: Default::default(), is_of_module: false };
        for (index, side) in [before, after].into_iter().enumerate() {
            let whole = trace(&self.traces, side.trace)?;
            let functions = whole.functions.iter().filter(|it| it.name == name);
            let steps = functions.flat_map(|it| &it.steps);
            let own = steps.clone().find(|it| [it.before, it.after] == [before.id, after.id]);
            let own = own.filter(|_| before.trace == after.trace);
            let own = own.and_then(|step| Some((step.context.as_deref()?, index)));
            let found = own.or_else(|| Context::of_snapshot(steps, side.id));
            let Some((theirs, at)) = found else { return Ok(None) };
            // Any pass may lie between two snapshots that are not of one step.
            context.is_of_module |= theirs.is_of_module || own.is_none();
            for &piece in &theirs.sides[at] {
                let piece = whole.snapshots.get(piece).ok_or("The trace has no such snapshot.")?;
                context.sides[index].push(snapshots.intern(piece.clone()));
            }
        }
        Ok(Some(context.into()))
    }

    pub fn compare(&self, left: u32, right: u32) -> Outcome<Vec<FunctionComparison>> {
        Ok(passlens_view::compare(trace(&self.traces, left)?, trace(&self.traces, right)?))
    }

    pub fn explain(
        &self,
        snapshot: SnapshotRef,
        line: u32,
        operand: Option<u16>,
    ) -> Outcome<Option<Explanation>> {
        let (snapshot, triple) = snapshot.resolve(&self.traces)?;
        Ok(passlens_engine::explain(triple, snapshot, line, operand))
    }

    pub fn facts(
        &mut self,
        snapshot: SnapshotRef,
        start: usize,
        end: usize,
    ) -> Outcome<Vec<Option<LineFacts>>> {
        let facts = self.overlays.get_or_make(snapshot, || {
            let (snapshot, triple) = snapshot.resolve(&self.traces)?;
            Ok(passlens_engine::overlay(triple, snapshot)?)
        })?;
        Ok(facts.iter().take(end).skip(start).cloned().collect())
    }

    pub fn evolution(
        &mut self,
        snapshot: SnapshotRef,
        start: usize,
        end: usize,
    ) -> Outcome<Vec<Option<String>>> {
        let notes = self.evolutions.get_or_make(snapshot, || {
            let module = trace(&self.traces, snapshot.trace)?.module.as_deref();
            let (snapshot, triple) = snapshot.resolve(&self.traces)?;
            passlens_engine::evolution(triple, module.unwrap_or_default(), snapshot)
        })?;
        Ok(notes.iter().take(end).skip(start).cloned().collect())
    }

    fn function(&self, of: FunctionRef) -> Outcome<(&Snapshots, &FunctionTrace)> {
        let trace = trace(&self.traces, of.trace)?;
        let function = trace.functions.get(of.function).ok_or(NO_SUCH_FUNCTION)?;
        Ok((&trace.snapshots, function))
    }
}
