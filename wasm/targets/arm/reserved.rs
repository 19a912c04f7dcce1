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
    function.sets_frame_pointer_aside() || function.needs_frame_pointer(stack_alignment(subtarget))
}

fn stack_alignment(subtarget: &Subtarget) -> u64 {
    if subtarget.is_apcs() { 4 } else { 8 }
}

/// Whether neither the stack pointer nor the frame pointer can reach every local.
fn has_base_pointer(function: &Function, subtarget: &Subtarget) -> bool {
    let frame = &function.frame;
    let largest_call_frame = if subtarget.is_thumb1_only() { 510 } else { 2047 };
    let stack_pointer_moves = frame.has_variable_sized_objects()
        || frame.max_call_frame_size.is_some_and(|size| size >= largest_call_frame);
    let is_far = frame.has_variable_sized_objects() && frame.local_frame_size >= 128;
    let is_realigned = function.realigns_stack(stack_alignment(subtarget));
    (stack_pointer_moves && (subtarget.is_thumb1_only() || is_realigned))
        || (subtarget.is_thumb2() && is_far)
}
