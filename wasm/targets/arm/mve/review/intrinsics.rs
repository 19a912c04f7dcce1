//! Loops that work on vectors before the vectoriser runs. It leaves them alone.

use std::collections::VecDeque;

use passlens_analysis::LoopId;
use passlens_base::trace::Reason;
use passlens_ir::{InstId, Op};
use rustc_hash::FxHashSet;

use super::rules::{INTRINSICS, OWN_MASK, TAIL_AFTER};
use super::subject::{Forecast, Subject};

const WRITTEN: &str = "The loop is written with intrinsics or vector types, so the vectoriser has \
                       no part in it";

/// `None` for a scalar loop.
pub fn describe(subject: &mut Subject, id: LoopId) -> Option<Forecast> {
    let insts = subject.insts(id);
    insts.iter().find(|&&inst| is_on_vectors(subject, inst))?;
    if let Some(&vctp) = insts.iter().find(|&&inst| vctp_bits(subject, inst).is_some()) {
        let message = format!("{WRITTEN}. It has a `vctp` of its own{}.", subject.place(vctp));
        return Some(Forecast {
            will: true,
            reason: Reason::applied(&OWN_MASK, message).about([vctp]),
        });
    }
    let Some((vctp, bits)) = vctp_after(subject, id) else {
        let message = format!("{WRITTEN}. It has no `vctp` inside it, so no lane is ever off.");
        return Some(Forecast::no(Reason::declined(&INTRINSICS, message)));
    };
    let message = format!(
        "{WRITTEN}. It has no `vctp` inside it: its masked tail stands after it{}.",
        subject.place(vctp)
    );
    let remedy = format!(
        "Merge the tail into the loop: count the elements that are left, and predicate each load \
         and store on `vctp{bits}q` of that count."
    );
    Some(Forecast::no(Reason::declined(&TAIL_AFTER, message).with_remedy(remedy).about([vctp])))
}

fn is_on_vectors(subject: &Subject, inst: InstId) -> bool {
    let ty = match subject.function[inst].op {
        Op::Store { value, .. } => subject.module.type_of(subject.function, value),
        _ => subject.function[inst].ty,
    };
    subject.module.types.shape(ty).is_some()
        || subject.intrinsic(inst).is_some_and(|name| name.starts_with("arm.mve.v"))
}

fn vctp_bits<'a>(subject: &Subject<'a>, inst: InstId) -> Option<&'a str> {
    subject.intrinsic(inst)?.strip_prefix("arm.mve.vctp")
}

/// The first `vctp` whose mask is used on the way from the loop's end to the next loop.
///
/// The `vctp` itself may have been hoisted out of an enclosing loop.
fn vctp_after<'a>(subject: &Subject<'a>, id: LoopId) -> Option<(InstId, &'a str)> {
    let (loops, function) = (subject.loops, subject.function);
    let mut waiting = VecDeque::from(loops.exits(id));
    let mut seen = FxHashSet::default();
    while let Some(block) = waiting.pop_front() {
        let around = loops.innermost(block);
        let starts_a_loop = around.is_some_and(|it| loops.header(it) == block);
        if around != loops.parent(id) || starts_a_loop || !seen.insert(block) {
            continue;
        }
        let operands = function.insts_of(block).flat_map(|inst| function[inst].op.operands());
        let mut masks = operands.filter_map(|value| value.as_inst());
        if let Some(found) = masks.find_map(|inst| Some((inst, vctp_bits(subject, inst)?))) {
            return Some(found);
        }
        waiting.extend(function.successors(block));
    }
    None
}
