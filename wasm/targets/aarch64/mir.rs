//! AArch64's MIR beyond its tables.

use std::ops::RangeInclusive;

use passlens_isa::{OperandKind, PhysReg, Subtarget};
use passlens_mir::{Function, Inst, MirRules, Properties};

use super::{AArch64, reg};

const STACK_ALIGNMENT: u64 = 16;
/// What an unscaled offset reaches, which the register scavenger's slot relies on.
const NEAR: u64 = 255;

/// The lane of an `_idx0` opcode, and the shift of an `_msl` one.
const ZERO: OperandKind = OperandKind::OfTarget(0);
const SHIFT_IN_ONES: OperandKind = OperandKind::OfTarget(1);

impl MirRules for AArch64 {
    fn reserved_pointers(
        &self,
        function: &Function,
        subtarget: &Subtarget,
    ) -> [Option<PhysReg>; 2] {
        let frame = &function.frame;
        let has_funclets = function.properties.contains(Properties::HAS_EH_FUNCLETS);
        let keeps_frame_pointer = function.needs_frame_pointer(STACK_ALIGNMENT)
            || function.sets_frame_pointer_aside()
            || subtarget.is_windows()
            || has_funclets
            || frame.has_stack_map
            || frame.has_patch_point
            || frame.max_call_frame_size.is_none_or(|size| size > NEAR);
        let is_out_of_reach = function.realigns_stack(STACK_ALIGNMENT)
            || frame.local_frame_size > NEAR
            || may_have_scalable_area(function, subtarget);
        let has_base_pointer =
            (frame.has_variable_sized_objects() || has_funclets) && is_out_of_reach;
        [keeps_frame_pointer.then_some(reg::W29), has_base_pointer.then_some(reg::W19)]
    }

    fn plain_branch_is_conditional(&self, inst: &Inst) -> Option<bool> {
        match inst.opcode.name().trim_end_matches(['W', 'X']) {
            "B" => Some(false),
            "Bcc" | "CBZ" | "CBNZ" | "TBZ" | "TBNZ" => Some(true),
            _ => None,
        }
    }

    fn verify(&self, inst: &Inst, _: &Subtarget) -> Result<(), String> {
        let declared = inst.opcode.operands();
        for (index, info) in declared.iter().enumerate() {
            let allowed: &[i64] = match info.kind() {
                ZERO => &[0],
                SHIFT_IN_ONES => &[264, 272],
                _ => continue,
            };
            if inst.imm_at(index).is_none_or(|value| !allowed.contains(&value)) {
                return Err(format!("operand {index} has to be one of {allowed:?}"));
            }
        }
        let offset = declared.len().checked_sub(1).and_then(|last| inst.imm_at(last));
        match offset.zip(offsets(inst.opcode.name())) {
            Some((offset, range)) if !range.contains(&offset) => {
                Err(format!("the offset has to be from {} to {}", range.start(), range.end()))
            }
            _ => Ok(()),
        }
    }

    fn banks(&self) -> &'static [&'static str] {
        &["gpr", "fpr", "cc"]
    }

    fn measures_call_frames(&self) -> bool {
        true
    }

    fn info_keys(&self) -> &'static [&'static str] {
        &["hasRedZone", "stackSizeZPR", "stackSizePPR", "hasStackFrame", "hasStreamingModeChanges"]
    }

    fn info<'f>(&self, function: &'f Function, key: &str) -> Option<&'f str> {
        let stated = function.stated_info(key);
        match key {
            "hasRedZone" => stated.or(function.attributes.has("noredzone").then_some("false")),
            "stackSizeZPR" | "stackSizePPR" => {
                stated.or(scalable_sizes(function).next().map(|_| "0"))
            }
            _ => stated.filter(|value| *value != "false"),
        }
    }
}

/// Empty until the frame is laid out.
fn scalable_sizes(function: &Function) -> impl Iterator<Item = &str> {
    ["stackSizeZPR", "stackSizePPR"].into_iter().filter_map(|key| function.stated_info(key))
}

fn may_have_scalable_area(function: &Function, subtarget: &Subtarget) -> bool {
    let is_streaming = function.attributes.has("aarch64_pstate_sm_enabled");
    let sizes = || scalable_sizes(function);
    (subtarget.has("sve") || is_streaming)
        && (sizes().next().is_none() || sizes().any(|size| size != "0"))
}

/// What the last operand of a plain load or store can hold.
fn offsets(name: &str) -> Option<RangeInclusive<i64>> {
    let rest = name.strip_prefix("LD").or(name.strip_prefix("ST"))?;
    match rest.as_bytes() {
        [b'R', .., b'u', b'i'] => Some(0..=4095),
        [b'U', b'R', .., b'i'] => Some(-256..=255),
        [b'P', b'W' | b'X' | b'S' | b'D' | b'Q', b'i'] => Some(-64..=63),
        [b'R', b'W' | b'X' | b'S' | b'D' | b'Q', b'p', ..] => Some(-256..=255),
        _ => None,
    }
}
