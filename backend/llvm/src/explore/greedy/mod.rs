//! Works out what LLVM's `greedy` decided, from three dumps that a trace has anyway.
//!
//! A release build prints neither live ranges nor assignments. But the code that `greedy` was
//! given shows the pressure; the code that it leaves shows the splits and spills; and the code
//! after `virtregrewriter` shows each value's register.

mod chart;
mod files;
mod homes;
mod incidents;
mod lives;
mod pieces;
mod pressure;
pub mod rules;

use std::collections::HashMap;

use passlens_base::trace::{
    FunctionTrace, InstId, Reason, Snapshot, Snapshots, Step, StepStatus, Trace,
};
use passlens_engine::{Invocation, Subtargets};
use passlens_isa::{PhysReg, Subtarget, Target};
use passlens_mir::{Function, Reserved, StackKind, read_snapshot};

use super::ids;
use files::Files;
use homes::Homes;
use lives::Lives;
use pieces::Pieces;
use pressure::Pressure;

const ALLOCATOR: &str = "greedy";
const REWRITER: &str = "virtregrewriter";
const FRAME_POINTER: &str = "frame-pointer";

const TOO_LARGE: &str = "it is too large to follow";
const UNREADABLE: &str = "its dump has a line that passlens cannot read";

/// One run of the allocator.
struct Run<'a> {
    given: &'a Function,
    /// With its splits and spills.
    result: &'a Function,
    files: &'a Files,
    homes: &'a Homes,
    pieces: &'a Pieces,
    /// In `result`.
    lives: &'a Lives,
    /// In `given`.
    pressure: &'a Pressure<'a>,
    /// By an instruction of `result`, its id in the trace.
    ids: &'a HashMap<InstId, InstId>,
}

/// Gives each step of `greedy` its chart and its reasons.
pub(super) fn attach(trace: &mut Trace, call: &Invocation) {
    let Trace { triple, module, functions, snapshots, .. } = trace;
    let Some(triple) = triple.as_deref().filter(|it| Target::from_triple(it).is_some()) else {
        return;
    };
    let mut allocated: Vec<_> = functions.iter_mut().filter(|it| !runs(it).is_empty()).collect();
    if allocated.is_empty() {
        return;
    }
    let (module, _) = passlens_ir::read(module.as_deref().unwrap_or_default());
    let models: HashMap<_, _> = module.functions.iter().map(|it| (&it.name, it)).collect();
    let mut subtargets = Subtargets::new(call, Some(triple));
    for function in &mut allocated {
        let model = models.get(&function.name);
        let attribute = |name: &str| module.attributes_of(model?).text(name);
        let Some(subtarget) = subtargets.get(attribute) else { continue };
        let frame_pointer = attribute(FRAME_POINTER).or(call.value(FRAME_POINTER));
        let setting = Setting { subtarget: &subtarget, frame_pointer };
        for (allocator, rewriter) in runs(function) {
            let first_id = ids::first_free(function, snapshots);
            let sides = rewriter.map(|it| [function.steps[it].before, function.steps[it].after]);
            let rewriter = sides.map(|sides| sides.map(|side| snapshots[side].clone()));
            let step = &mut function.steps[allocator];
            if let Err(cause) = explain(step, snapshots, rewriter, &setting, first_id) {
                let message = format!("The registers of this function are not drawn: {cause}.");
                step.reasons.push(Reason::warning(&rules::NO_CHART, message));
            }
        }
    }
}

/// The steps of the allocator, each with that of the rewriter that carries its choice out.
/// A test may stop before that.
fn runs(function: &FunctionTrace) -> Vec<(usize, Option<usize>)> {
    let (mut runs, mut allocator) = (vec![], None);
    let steps = function.steps.iter().enumerate();
    for (index, step) in steps.filter(|(_, step)| step.status == StepStatus::Ran) {
        if step.pass.id == ALLOCATOR {
            allocator = Some(index);
        } else if step.pass.id == REWRITER {
            runs.extend(allocator.take().filter(|_| step.changed()).zip(Some(Some(index))));
        }
    }
    runs.extend(allocator.zip(Some(None)));
    runs
}

struct Setting<'a> {
    subtarget: &'a Subtarget,
    frame_pointer: Option<&'a str>,
}

impl Setting<'_> {
    fn read(&self, snapshot: &Snapshot) -> Result<Function, &'static str> {
        let read = read_snapshot(snapshot, Some(self.subtarget.triple()));
        let (function, _) =
            read.filter(|it| !it.1.iter().any(|it| it.is_error())).ok_or(UNREADABLE)?;
        Ok(function)
    }

    /// A dump has no header but its list of stack objects, which has to tell whether the function
    /// keeps a frame pointer.
    fn describe_frame(&self, function: &mut Function, dump: &str) {
        self.frame_pointer.inspect(|kept| function.attributes.set_if_absent(FRAME_POINTER, kept));
        let has_calls = function.all_insts().any(|it| function[it].opens_call_frame().is_some());
        function.frame.has_calls = has_calls;
        function.frame.max_call_frame_size = Some(function.largest_call_frame());
        let header = dump.lines().map(str::trim).take_while(|line| !line.contains("bb.0"));
        for object in header.filter(|line| line.starts_with("fi#") && !line.starts_with("fi#-")) {
            let alignment = object.split_once("align=").and_then(|it| it.1.split(',').next());
            let is_variable = object.contains("variable sized");
            let kind = if is_variable { StackKind::VariableSized } else { StackKind::Default };
            function.frame.add_object(
                kind,
                0,
                alignment.and_then(|it| it.parse().ok()).unwrap_or(1),
            );
        }
    }
}

fn explain(
    step: &mut Step,
    snapshots: &mut Snapshots,
    rewriter: Option<[Snapshot; 2]>,
    setting: &Setting,
    first_id: u32,
) -> Result<(), &'static str> {
    let (before, after) = (&snapshots[step.before], &snapshots[step.after]);
    let (mut given, result) = (setting.read(before)?, setting.read(after)?);
    setting.describe_frame(&mut given, &before.text);
    let homes = match &rewriter {
        Some([before, after]) => Homes::new(&setting.read(before)?, &setting.read(after)?),
        None => Homes::default(),
    };
    let reserved = Reserved::new(&given, setting.subtarget);
    // What the allocator has used was not reserved, whatever the frame suggests.
    let is_usable = |reg: PhysReg| {
        let is_used = || reg.aliases().iter().chain([&reg]).any(|&it| homes.uses(it));
        !reserved.contains(reg) || (!setting.subtarget.is_reserved(reg) && is_used())
    };
    let files = Files::new(setting.subtarget.target(), is_usable);

    let pieces = Pieces::new(&given, &result).ok_or(TOO_LARGE)?;
    let lives_in = |function| Lives::new(function, &files, &homes).ok_or(TOO_LARGE);
    let (demands, lives) = (lives_in(&given)?, lives_in(&result)?);
    let pressure = Pressure::new(&given, &files, &demands);
    if pressure.gauges.is_empty() {
        return Ok(());
    }
    let line = |function: &Function, inst: InstId| function[inst].line.unwrap_or(1) - 1;
    let id = |(inst, fresh): (InstId, u32)| {
        let earlier = pieces.earlier(inst).map(|earlier| line(&given, earlier) as usize);
        let kept = earlier.and_then(|line| *before.instructions.get(line)?);
        (inst, kept.unwrap_or(InstId::from_u32(fresh)))
    };
    let ids: HashMap<_, _> = result.all_insts().zip(first_id..).map(id).collect();
    let (given, result, files, homes) = (&given, &result, &files, &homes);
    let run = Run {
        given,
        result,
        files,
        homes,
        pieces: &pieces,
        lives: &lives,
        pressure: &pressure,
        ids: &ids,
    };
    let (mut allocation, findings) = (run.chart(), run.incidents());
    let (incidents, reasons): (_, Vec<_>) = findings.into_iter().unzip();
    allocation.incidents = incidents;

    let numbered = ids::with_ids(after, ids.iter().map(|(&inst, &id)| (line(result, inst), id)));
    let (has_changed, numbered) = (step.changed(), snapshots.intern(numbered));
    (step.before, step.after) = (if has_changed { step.before } else { numbered }, numbered);
    step.allocation = Some(Box::new(allocation));
    step.reasons.splice(0..0, reasons);
    Ok(())
}

/// A dump keeps the numbers of its registers, so a name means the same in all three.
fn name_of(function: &Function, reg: passlens_mir::VReg) -> &str {
    function[reg].name.as_deref().unwrap_or_default()
}
