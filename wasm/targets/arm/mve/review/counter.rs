//! Whether a loop can count down in `lr`.

use passlens_analysis::LoopId;
use passlens_base::trace::Reason;
use passlens_ir::Op;
use rustc_hash::FxHashSet;

use super::calls::{self, Lowering};
use super::rules::{CALL, COUNT, EXIT, INNER_LOOP, MADE, SWITCHED_OFF, WIDE_COUNT};
use super::subject::{Forecast, Subject};

const DISABLE: &str = "disable-arm-loloops";

/// `counted` are the loops that did get a counter.
pub fn forecast(subject: &mut Subject, id: LoopId, counted: &FxHashSet<LoopId>) -> Forecast {
    let obstacle = inner_loop(subject, id, counted).or_else(|| obstacle(subject, id));
    obstacle.map_or_else(
        || Forecast::yes(&MADE, "The count is known on entry, and the loop makes no call."),
        Forecast::no,
    )
}

/// A call comes before the count: it is certain, where LLVM may find a count that we do not.
pub fn obstacle(subject: &mut Subject, id: LoopId) -> Option<Reason> {
    switched_off(subject)
        .or_else(|| call(subject, id))
        .or_else(|| count(subject, id))
        .or_else(|| exit(subject, id))
}

fn switched_off(subject: &Subject) -> Option<Reason> {
    let message = match subject.step.subtarget.has("lob") {
        true if !subject.step.options.switch(DISABLE, false) => return None,
        true => format!("`-{DISABLE}` turns hardware loops off."),
        false => "This processor has no low-overhead branches.".into(),
    };
    Some(Reason::declined(&SWITCHED_OFF, message))
}

fn inner_loop(subject: &Subject, id: LoopId, counted: &FxHashSet<LoopId>) -> Option<Reason> {
    let mut inside = subject.loops.children(id).to_vec();
    while let Some(inner) = inside.pop() {
        if counted.contains(&inner) {
            let closing = subject.closing_branch(inner);
            let place = closing.map(|it| subject.place(it)).unwrap_or_default();
            let message = format!("The inner loop{place} already has the counter, `lr`.");
            return Some(Reason::declined(&INNER_LOOP, message).about(closing));
        }
        inside.extend(subject.loops.children(inner));
    }
    None
}

/// LLVM also blames a mere load of a `double`. One that calls a routine is the better witness.
fn call(subject: &Subject, id: LoopId) -> Option<Reason> {
    let insts = subject.insts(id).into_iter();
    let all = insts.filter_map(|inst| Some((inst, calls::lowering(subject, inst)?)));
    let (inst, Lowering { what, routine }) = all.min_by_key(|(_, it)| it.routine.is_none())?;
    let place = subject.place(inst);
    let deed = match (what, routine) {
        (None, Some(routine)) => format!("The loop calls `{routine}`{place}"),
        (None, None) => format!("The loop has an indirect call or inline assembly{place}"),
        (Some(what), Some(routine)) => format!("The {what}{place} becomes a call of `{routine}`"),
        (Some(what), None) => format!("LLVM takes the {what}{place} for a call"),
    };
    let message = format!("{deed}, which would overwrite the counter, `lr`.");
    Some(Reason::declined(&CALL, message).about([inst]))
}

fn count(subject: &mut Subject, id: LoopId) -> Option<Reason> {
    let backedges = match subject.evolution.trip_count(id).backedges {
        Ok(backedges) => backedges,
        Err(unknown) => {
            let place = unknown.about.map(|it| subject.place(it)).unwrap_or_default();
            let message = format!(
                "The number of iterations is not known on entry: {}{place}.",
                unknown.cause
            );
            return Some(Reason::declined(&COUNT, message).about(unknown.about));
        }
    };
    // LLVM looks at the count's type, however small its values are.
    let bits = Some(subject.evolution.bits(backedges)).filter(|&bits| bits > 32)?;
    let message = format!("The loop counts in {bits} bits, and the counter, `lr`, has 32.");
    Some(Reason::declined(&WIDE_COUNT, message).about(subject.closing_branch(id)))
}

fn exit(subject: &Subject, id: LoopId) -> Option<Reason> {
    let (loops, closing) = (subject.loops, subject.closing_branch(id));
    let is_exiting = loops.latch(id).is_some_and(|latch| loops.exiting(id).contains(&latch));
    let is_branch = closing.is_some_and(|it| matches!(subject.function[it].op, Op::CondBr { .. }));
    let message = "The loop tests its count before its last block, where `LE` cannot stand. A loop \
                   that is not rotated does, or one unrolled by a factor that its count is no \
                   multiple of.";
    (!is_exiting || !is_branch).then(|| Reason::declined(&EXIT, message).about(closing))
}
