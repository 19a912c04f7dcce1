//! Whether the vectoriser masks the tail of a loop that it vectorises.
//!
//! It first settles whether it wants a mask (`getScalarEpilogueLowering`), and then whether one is
//! needed and possible (`computeMaxVF`).

use passlens_analysis::LoopId;
use passlens_base::trace::Reason;
use passlens_ir::{BinaryOp, Metadata, Op};

use super::body;
use super::rules::{EARLY_EXIT, FLAG, NO_TAIL, PRAGMA, PREFERRED, SHORT_LOOP, SIZE};
use super::subject::{Forecast, Subject};

const VECTOR_BITS: u64 = 128;
/// A loop of fewer iterations gets no scalar loop for its tail.
const SHORT: u64 = 16;
const PREFER: &str = "prefer-predicate-over-epilogue";

pub fn forecast(subject: &mut Subject, id: LoopId) -> Forecast {
    if let Some(reason) = no_tail(subject, id) {
        return Forecast::no(reason);
    }
    let wish = for_size(subject).or_else(|| by_flag(subject)).or_else(|| by_pragma(subject, id));
    let wish = wish.unwrap_or_else(|| by_preference(subject, id));
    let wish = if wish.will { wish } else { short_loop(subject, id).unwrap_or(wish) };
    match wish.will.then(|| early_exit(subject, id)).flatten() {
        Some(reason) => Forecast::no(reason),
        None => wish,
    }
}

fn no_tail(subject: &mut Subject, id: LoopId) -> Option<Reason> {
    let most = most_iterations(subject, id);
    let asked = hint(subject, id, "vectorize.width").filter(|&width| width > 1);
    let lanes = asked.unwrap_or_else(|| {
        let lanes = VECTOR_BITS / widest_element(subject, id);
        most.filter(|&most| most < lanes && most.is_power_of_two()).unwrap_or(lanes)
    });
    let lanes = lanes * hint(subject, id, "interleave.count").unwrap_or(1);
    let message = format!(
        "The count is a multiple of {lanes}, the width of the vectors, so there is no tail to mask."
    );
    let multiple = subject.evolution.trip_multiple(id);
    (lanes > 1 && multiple.is_multiple_of(lanes)).then(|| Reason::applied(&NO_TAIL, message))
}

/// In bits. A sum of integers is reduced inside the loop, so its own width does not count.
fn widest_element(subject: &mut Subject, id: LoopId) -> u64 {
    let (module, function) = (subject.module, subject.function);
    let (mut widths, mut sums) = (vec![], vec![]);
    for inst in subject.insts(id) {
        match &function[inst].op {
            Op::Load { .. } => widths.extend(module.bits_of(function[inst].ty)),
            Op::Store { value, .. } => {
                widths.extend(module.bits_of(module.type_of(function, *value)))
            }
            Op::Phi(incoming) if function.block_of(inst) == Some(subject.loops.header(id)) => {
                let mut next = incoming.iter().filter_map(|(value, _)| value.as_inst());
                let next = next.find(|&it| subject.is_inside(id, it) && subject.outlives(id, it));
                let evolution = &mut subject.evolution;
                let is_induction = evolution
                    .of(inst.into())
                    .is_some_and(|it| evolution.as_affine(it, id).is_some());
                let list = match next.map(|it| &function[it].op) {
                    _ if is_induction => continue,
                    None | Some(Op::Load { .. }) => continue,
                    Some(Op::Binary { op: BinaryOp::Add | BinaryOp::Sub, .. }) => &mut sums,
                    Some(_) => &mut widths,
                };
                list.extend(module.bits_of(function[inst].ty));
            }
            _ => {}
        }
    }
    widths.into_iter().max().or(sums.into_iter().min()).unwrap_or(8).clamp(8, VECTOR_BITS)
}

fn most_iterations(subject: &mut Subject, id: LoopId) -> Option<u64> {
    subject.evolution.trip_count(id).most_backedges?.checked_add(1)
}

fn for_size(subject: &Subject) -> Option<Forecast> {
    let message =
        "The function is optimised for size, so the tail is masked to save a second loop.";
    let attributes = subject.module.attributes_of(subject.function);
    (attributes.has("optsize") || attributes.has("minsize")).then(|| Forecast::yes(&SIZE, message))
}

fn by_flag(subject: &Subject) -> Option<Forecast> {
    let value = subject.step.options.value(PREFER)?;
    Some(match value {
        "scalar-epilogue" => {
            let message = format!("`-{PREFER}={value}` asks for a scalar tail.");
            Forecast::no(Reason::declined(&FLAG, message))
        }
        _ => Forecast::yes(&FLAG, format!("`-{PREFER}={value}` asks for a masked tail.")),
    })
}

fn by_pragma(subject: &Subject, id: LoopId) -> Option<Forecast> {
    let message = |word| format!("`#pragma clang loop vectorize_predicate({word})` decides it.");
    Some(match hint(subject, id, "vectorize.predicate.enable")? {
        0 => Forecast::no(Reason::declined(&PRAGMA, message("disable"))),
        _ => Forecast::yes(&PRAGMA, message("enable")),
    })
}

fn by_preference(subject: &mut Subject, id: LoopId) -> Forecast {
    if subject.step.options.value("tail-predication") == Some("disabled") {
        let message = "`-tail-predication=disabled` leaves every loop its scalar tail.";
        return Forecast::no(Reason::declined(&FLAG, message));
    }
    let message = "The loop is one block, and MVE can mask each of its instructions.";
    body::obstacle(subject, id).map_or_else(|| Forecast::yes(&PREFERRED, message), Forecast::no)
}

fn short_loop(subject: &mut Subject, id: LoopId) -> Option<Forecast> {
    let is_forced = hint(subject, id, "vectorize.enable") == Some(1);
    let most = most_iterations(subject, id).filter(|&most| most < SHORT && !is_forced)?;
    let message = format!("The loop runs at most {most} times, too few to pay for a scalar tail.");
    Some(Forecast::yes(&SHORT_LOOP, message))
}

fn early_exit(subject: &mut Subject, id: LoopId) -> Option<Reason> {
    let latch = subject.loops.latch(id);
    let block = subject.loops.exiting(id).into_iter().find(|&block| Some(block) != latch)?;
    let branch = subject.function.terminator(block)?;
    let message = format!(
        "The branch{} leaves the loop in the middle, which a mask cannot express.",
        subject.place(branch)
    );
    Some(Reason::declined(&EARLY_EXIT, message).about([branch]))
}

/// The value of `llvm.loop.NAME` in the loop's metadata, where a pragma puts it.
fn hint(subject: &Subject, id: LoopId, name: &str) -> Option<u64> {
    let (module, closing) = (subject.module, &subject.function[subject.closing_branch(id)?]);
    let attachment = closing.metadata.iter().find(|it| it.kind == "llvm.loop")?;
    module.node(&attachment.node)?.values().find_map(|option| {
        let mut fields = module.node(option)?.values();
        let (Metadata::Text(key), Metadata::Value(value)) = (fields.next()?, fields.next()?) else {
            return None;
        };
        (key.strip_prefix("llvm.loop.")? == name)
            .then(|| module.as_number(*value)?.try_into().ok())?
    })
}
