//! The frame pointer and the base pointer, which only some functions reserve.

use passlens_isa::{PhysReg, Subtarget};
use passlens_mir::Function;

use super::{ArmSubtarget, reg};

pub fn pointers(function: &Function, subtarget: &Subtarget) -> [Option<PhysReg>; 2] {
    [
        keeps_frame_pointer(function, subtarget).then(|| subtarget.frame_pointer()),
        has_base_pointer(function, subtarget).then_some(reg::R6),
    ]
}

fn keeps_frame_pointer(function: &Function, subtarget: &Subtarget) -> bool {
    let is_asked_for = match function.attributes.get("frame-pointer") {
        Some("all" | "non-leaf" | "reserved") => true,
        Some("non-leaf-no-reserve") => function.frame.has_calls,
        _ => false,
    };
    is_asked_for
        || realigns_stack(function, subtarget)
        || function.frame.has_variable_sized_objects()
        || function.frame.frame_address_taken
}

fn realigns_stack(function: &Function, subtarget: &Subtarget) -> bool {
    let stack_alignment = if subtarget.is_apcs() { 4 } else { 8 };
    let attributes = &function.attributes;
    let is_forced = attributes.has("stackrealign") || attributes.has("alignstack");
    (is_forced || function.frame.max_alignment > stack_alignment)
        && !attributes.has("no-realign-stack")
}

/// Whether neither the stack pointer nor the frame pointer can reach every local.
fn has_base_pointer(function: &Function, subtarget: &Subtarget) -> bool {
    let frame = &function.frame;
    let largest_call_frame = if subtarget.is_thumb1_only() { 510 } else { 2047 };
    let stack_pointer_moves = frame.has_variable_sized_objects()
        || frame.max_call_frame_size.is_some_and(|size| size >= largest_call_frame);
    let is_far = frame.has_variable_sized_objects() && frame.local_frame_size >= 128;
    (stack_pointer_moves && (subtarget.is_thumb1_only() || realigns_stack(function, subtarget)))
        || (subtarget.is_thumb2() && is_far)
}
