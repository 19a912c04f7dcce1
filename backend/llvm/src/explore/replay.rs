//! Runs each built-in pass on the input that LLVM's pass had. Equal outputs confirm our reasons.

use std::collections::BTreeMap;

use passlens_base::trace::{
    InstId, Replay, Snapshot, Snapshots, SolverMove, Step, StepStatus, Trace,
};
use passlens_engine::{Invocation, PassInfo, Tool, catalog, run_tool};
use passlens_isa::Target;
use passlens_lit::Exit;
use passlens_syntax::listing::Listing;

use super::{dump, ids};
use crate::job::{Job, Ran, Task};
use crate::run_lines::Recorded;

const CHOOSE_PASSES: [&str; 5] = ["run-pass", "passes", "p", "stop-before", "stop-after"];
const DESCRIBE_THE_INPUT: [&str; 4] = ["x", "start-before", "start-after", "O"];

pub fn replay_all(job: &Job, call: &Recorded, trace: &mut Trace) {
    let target = trace.triple.as_deref().and_then(Target::from_triple).map(Target::name);
    let applies = |pass: &PassInfo| match pass.tool {
        _ if pass.tool != call.invocation.tool => false,
        Tool::Llc => target.is_some() && pass.architecture.is_none_or(|it| Some(it) == target),
        Tool::Opt => true,
    };
    for pass in catalog().passes.iter().filter(|pass| applies(pass)) {
        let runs_in = |steps: &[Step]| steps.iter().filter(|step| step.pass.is(pass.id)).count();
        for run in 0..trace.functions.iter().map(|it| runs_in(&it.steps)).max().unwrap_or(0) {
            if let Some(cut) = Cut::take(job, call, pass.id, run) {
                cut.judge(trace, pass.id, run);
            }
        }
    }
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
    fn take(job: &Job, call: &Recorded, pass: &str, run: usize) -> Option<Self> {
        let [before, after] = stops(&call.invocation, pass, run)?;
        let (before, after) = (module_at(job, call, before)?, module_at(job, call, after)?);
        let tool = call.invocation.tool;
        let mut machine = Invocation::new(tool, &call.invocation.machine_flags());
        let mut whole =
            without(&call.invocation, &[&CHOOSE_PASSES[..], &DESCRIBE_THE_INPUT].concat());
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

    fn judge(&self, trace: &mut Trace, pass: &str, run: usize) {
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
            match function.steps.iter_mut().filter(|step| step.pass.is(pass)).nth(run) {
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

type Flag = (String, Option<String>);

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

fn module_at(job: &Job, call: &Recorded, stop: Flag) -> Option<String> {
    let tool = call.invocation.tool;
    let mut args = dump::words(&with(&without(&call.invocation, &CHOOSE_PASSES), stop));
    args.extend(["-o=-".into()].into_iter().chain((tool == Tool::Opt).then(|| "-S".into())));
    let paths: Vec<&str> = call.invocation.inputs.iter().map(String::as_str).collect();
    let program = job.llvm.program(tool.name()).ok()?;
    let task =
        Task { program, args: &args, stdin: &call.stdin, paths: &paths, merges_streams: false };
    let Ran { output, stopped } = job.run(&task, &mut call.files.clone());
    String::from_utf8(output.stdout)
        .ok()
        .filter(|_| stopped.is_none() && output.exit == Exit::SUCCESS)
}
