//! Runs each built-in pass on the input that LLVM's pass had. Equal outputs confirm our reasons.

use std::collections::{BTreeMap, HashMap};

use passlens_base::trace::{
    InstId, Replay, Snapshot, SnapshotId, Snapshots, SolverMove, Step, StepStatus, Trace,
};
use passlens_engine::{Invocation, LoopPass, PassInfo, Tool, catalog, module_of, run_tool};
use passlens_isa::Target;
use passlens_lit::Exit;
use passlens_syntax::listing::Listing;

use super::{dump, ids, review};
use crate::job::{Job, Ran, Task};
use crate::run_lines::Recorded;

const CHOOSE_PASSES: [&str; 5] = ["run-pass", "passes", "p", "stop-before", "stop-after"];
const DESCRIBE_THE_INPUT: [&str; 4] = ["x", "start-before", "start-after", "O"];

/// A command that can be run again, and ended at a pass.
pub trait Cuttable {
    /// The `llc` or `opt` that does as it does to this module.
    fn invocation(&self, module: &str) -> Invocation;

    /// Its output, given this flag in place of those that choose its passes.
    fn module_at(&self, stop: Flag) -> Option<String>;
}

pub fn replay_all(command: &dyn Cuttable, trace: &mut Trace) {
    let call = command.invocation(trace.module.as_deref().unwrap_or_default());
    let mut cutter = Cutter { command, call: &call, taken: HashMap::new() };
    if trace.module.as_ref().is_some_and(|module| module.contains("+mve"))
        || call.list("mattr").any(|feature| feature.starts_with("+mve"))
    {
        cutter.review(trace, LoopPass::HardwareLoops);
    }
    for pass in built_in_passes(trace, call.tool) {
        let runs_in = |steps: &[Step]| steps.iter().filter(|it| is_run(it, pass.id, &call)).count();
        for run in 0..trace.functions.iter().map(|it| runs_in(&it.steps)).max().unwrap_or(0) {
            if let Some(cut) = Cut::take(&mut cutter, trace, &pass, run) {
                cut.judge(trace, &call, pass.id, run);
            }
        }
    }
}

/// The back end has a step of a loop pass for each loop, but can only stop around all of them.
pub fn join_loop_steps(trace: &mut Trace) {
    let mut passes = built_in_passes(trace, Tool::Llc);
    passes.retain(|pass| pass.tool == Tool::Opt);
    for function in &mut trace.functions {
        function.steps.dedup_by(|later, earlier| {
            let is_same = later.pass == earlier.pass
                && later.status == StepStatus::Ran
                && passes.iter().any(|pass| pass.id == later.pass.id);
            if is_same && later.changed() {
                earlier.after = later.after;
            }
            is_same
        });
    }
}

/// Those that `tool` may run. A back end has passes on IR too.
fn built_in_passes(trace: &Trace, tool: Tool) -> Vec<PassInfo> {
    let target = trace.triple.as_deref().and_then(Target::from_triple).map(Target::name);
    let mut passes = catalog().passes;
    passes.retain(|pass| match tool {
        Tool::Llc => target.is_some() && pass.architecture.is_none_or(|it| Some(it) == target),
        Tool::Opt => pass.tool == Tool::Opt,
    });
    passes
}

/// A back end names its passes by id. One that goes by its class is of clang's optimiser.
fn is_run(step: &Step, pass: &str, call: &Invocation) -> bool {
    if call.tool == Tool::Llc { step.pass.id == pass } else { step.pass.is(pass) }
}

/// Gets the modules around passes. Each costs a compile, so equal dumps share one.
struct Cutter<'a> {
    command: &'a dyn Cuttable,
    call: &'a Invocation,
    /// By what each function looked like.
    taken: HashMap<Vec<Option<SnapshotId>>, Option<String>>,
}

impl Cutter<'_> {
    /// Side 0 is the input of that run of the pass, and side 1 its output.
    fn module(&mut self, trace: &Trace, pass: &str, run: usize, side: usize) -> Option<String> {
        let stop = stops(self.call, pass, run)?[side].clone();
        let dumps = trace.functions.iter().map(|function| {
            let step = function.steps.iter().filter(|it| is_run(it, pass, self.call)).nth(run)?;
            Some([step.before, step.after][side])
        });
        let take = || Some(with_bodies_of(trace, &self.command.module_at(stop)?));
        self.taken.entry(dumps.collect()).or_insert_with(take).clone()
    }

    fn review(&mut self, trace: &mut Trace, pass: LoopPass) {
        let mut steps = trace.functions.iter().flat_map(|it| &it.steps);
        if steps.any(|step| is_run(step, pass.id(), self.call))
            && let Some(module) = self.module(trace, pass.id(), 0, 0).and_then(|it| ir_of(&it))
        {
            review::attach(trace, pass, self.call, &module, |_| true);
        }
    }
}

/// Leaves out the machine functions that the trace does not have.
fn with_bodies_of(trace: &Trace, mir: &str) -> String {
    let is_wanted = |document: &&str| {
        let name = document.strip_prefix("name:").and_then(|rest| rest.lines().next());
        let name = name.map(str::trim).filter(|name| !name.starts_with(['"', '\'']));
        name.is_none_or(|name| trace.functions.iter().any(|function| function.name == name))
    };
    mir.split("\n---\n").filter(is_wanted).collect::<Vec<_>>().join("\n---\n") + "\n"
}

/// A back end that is stopped prints MIR, with the IR indented in it.
fn ir_of(output: &str) -> Option<String> {
    let module = module_of(output)?;
    let is_indented = output.starts_with("--- |");
    let lines =
        module.lines().map(|it| it.strip_prefix("  ").filter(|_| is_indented).unwrap_or(it));
    Some(lines.flat_map(|line| [line, "\n"]).collect())
}

/// One run of a pass: what the built-in pass makes of its input, and what LLVM made of it.
struct Cut {
    ours: Trace,
    theirs: Trace,
    /// Reading renumbers registers and evens out weights, and LLVM's output can only be had
    /// through it. So both outputs are also compared once they are printed and read again.
    read_back: [Trace; 2],
}

impl Cut {
    fn take(cutter: &mut Cutter, trace: &Trace, pass: &PassInfo, run: usize) -> Option<Self> {
        let PassInfo { id: pass, tool, .. } = *pass;
        let call = &Invocation { tool, ..cutter.call.clone() };
        let mut module = |side| {
            let output = cutter.module(trace, pass, run, side)?;
            if tool == Tool::Opt { ir_of(&output) } else { Some(output) }
        };
        let (before, after) = (module(0)?, module(1)?);
        let mut machine = Invocation::new(tool, &call.machine_flags());
        let mut whole = without(call, &[&CHOOSE_PASSES[..], &DESCRIBE_THE_INPUT].concat());
        whole.inputs.clear();
        if tool == Tool::Opt {
            [&mut machine, &mut whole].into_iter().for_each(|it| it.flags.push(("S".into(), None)));
        }
        // The pass may have options of its own, but there may be flags that only LLVM has, too.
        let ours = [&whole, &machine].into_iter().find_map(|flags| {
            let ours = run_tool(&with(flags, selection(tool, &[pass])), &before, true);
            ours.trace.functions.iter().any(|function| !function.steps.is_empty()).then_some(ours)
        })?;
        let reader = with(&machine, selection(tool, &[]));
        let theirs = run_tool(&reader, &after, true);
        let read_back = [&ours, &theirs].map(|run| run_tool(&reader, &run.output, true).trace);
        Some(Self { ours: ours.trace, theirs: theirs.trace, read_back })
    }

    fn judge(&self, trace: &mut Trace, call: &Invocation, pass: &str, run: usize) {
        let ours = self.ours.functions.iter().filter_map(|it| Some((&it.name, it.steps.first()?)));
        let ours: BTreeMap<_, _> =
            ours.filter(|(_, step)| step.status == StepStatus::Ran).collect();
        let theirs = bodies(&self.theirs);
        let read_back = self.read_back.each_ref().map(bodies);
        for function in &mut trace.functions {
            let name = &function.name;
            let (Some(our_step), Some(&llvm)) = (ours.get(name), theirs.get(name)) else {
                continue;
            };
            let builtin = &self.ours.snapshots[our_step.after];
            let [ours_again, theirs_again] =
                read_back.each_ref().map(|it| Some(&it.get(name)?.text));
            let is_equal =
                llvm.text == builtin.text || ours_again.is_some() && ours_again == theirs_again;
            let first_id = ids::first_free(function, &trace.snapshots);
            match function.steps.iter_mut().filter(|step| is_run(step, pass, call)).nth(run) {
                Some(step) if is_equal => {
                    self.confirm(step, our_step, first_id, &mut trace.snapshots);
                }
                Some(step) => {
                    let [llvm, builtin] =
                        [llvm, builtin].map(|it| trace.snapshots.intern(ids::without_ids(it)));
                    step.replay = Some(Replay::Differs { llvm, builtin });
                }
                None => {}
            }
        }
    }

    /// The dumps list the same instructions in the same order as our snapshots, so they take our ids.
    fn confirm(&self, step: &mut Step, ours: &Step, first_id: u32, snapshots: &mut Snapshots) {
        let shift = |id: &mut InstId| *id = InstId::from_u32(first_id + id.as_u32());
        let named = |dump: &Snapshot, model: &Snapshot| {
            let lines = ids::instruction_lines(&Listing::new(dump));
            let mut ids: Vec<InstId> = model.instructions.iter().flatten().copied().collect();
            ids.iter_mut().for_each(shift);
            (lines.len() == ids.len()).then(|| ids::with_ids(dump, lines.into_iter().zip(ids)))
        };
        let before = named(&snapshots[step.before], &self.ours.snapshots[ours.before]);
        let after = named(&snapshots[step.after], &self.ours.snapshots[ours.after]);
        let Step { mut reasons, mut origins, mut solver, .. } = ours.clone();
        for reason in &mut reasons {
            reason.about.iter_mut().for_each(shift);
            reason.checklist.iter_mut().flat_map(|check| &mut check.about).for_each(shift);
        }
        if let Some((before, after)) = before.zip(after) {
            let changed = step.changed();
            step.before = snapshots.intern(before);
            step.after = if changed { snapshots.intern(after) } else { step.before };
            origins
                .iter_mut()
                .flat_map(|it| it.from.iter_mut().chain([&mut it.made]))
                .for_each(shift);
            for solver_move in &mut solver {
                if let SolverMove::Cell { definition, .. } = solver_move {
                    shift(definition);
                }
            }
            (step.origins, step.solver) = (origins, solver);
        }
        step.reasons.extend(reasons);
        step.replay = Some(Replay::Confirmed);
    }
}

fn bodies(trace: &Trace) -> BTreeMap<&String, &Snapshot> {
    trace.functions.iter().map(|it| (&it.name, &trace.snapshots[it.initial])).collect()
}

pub type Flag = (String, Option<String>);

fn selection(tool: Tool, passes: &[&str]) -> Flag {
    let (flag, nothing) =
        if tool == Tool::Llc { ("run-pass", "none") } else { ("passes", "verify") };
    (flag.into(), Some(if passes.is_empty() { nothing.into() } else { passes.join(",") }))
}

/// The flags that end the pipeline just before, and just after, that run of the pass.
fn stops(call: &Invocation, pass: &str, run: usize) -> Option<[Flag; 2]> {
    let listed: Vec<&str> =
        ["run-pass", "passes", "p"].iter().flat_map(|flag| call.list(flag)).collect();
    if listed.is_empty() && call.tool == Tool::Llc {
        return Some(
            ["stop-before", "stop-after"].map(|flag| (flag.into(), Some(format!("{pass},{run}")))),
        );
    }
    // A nested pipeline cannot be cut at a comma.
    let is_flat = !listed.iter().any(|name| name.contains('('));
    let (place, _) =
        listed.iter().enumerate().filter(|(_, name)| is_flat && **name == pass).nth(run)?;
    Some([place, place + 1].map(|count| selection(call.tool, &listed[..count])))
}

fn without(call: &Invocation, names: &[&str]) -> Invocation {
    let mut rest = call.clone();
    rest.flags.retain(|(name, _)| !names.contains(&name.as_str()));
    rest
}

fn with(call: &Invocation, flag: Flag) -> Invocation {
    let mut more = call.clone();
    more.flags.push(flag);
    more
}

/// A call of `llc` or `opt`.
impl Cuttable for (&Job<'_>, &Recorded) {
    fn invocation(&self, _: &str) -> Invocation {
        self.1.invocation.clone()
    }

    fn module_at(&self, stop: Flag) -> Option<String> {
        let (job, call) = *self;
        let tool = call.invocation.tool;
        let mut args = dump::words(&with(&without(&call.invocation, &CHOOSE_PASSES), stop));
        args.extend(["-o=-".into()].into_iter().chain((tool == Tool::Opt).then(|| "-S".into())));
        let program = job.llvm.program(tool.name()).ok()?;
        let task = Task { program, args: &args, stdin: &call.stdin, merges_streams: false };
        let Ran { output, stopped } = job.run(&task, &mut call.files.clone());
        String::from_utf8(output.stdout)
            .ok()
            .filter(|_| stopped.is_none() && output.exit == Exit::SUCCESS)
    }
}
