//! x86's MIR beyond its tables.

use passlens_isa::{PhysReg, RegClass, Subtarget, Triple};
use passlens_mir::{Function, Inst, MirRules, Properties};

use super::architecture::is_64_bit;
use super::operands::address_start;
use super::{X86, class, reg};

impl MirRules for X86 {
    fn reserved_pointers(
        &self,
        function: &Function,
        subtarget: &Subtarget,
    ) -> [Option<PhysReg>; 2] {
        let (frame, triple) = (&function.frame, Triple(subtarget.triple()));
        let is_aligned = is_64_bit(triple) || triple.is_darwin() || triple.names_any(&["linux"]);
        let stack_alignment = if is_aligned { 16 } else { 4 };
        let unwinds_by_hand = Properties::CALLS_UNWIND_INIT
            | Properties::CALLS_EH_RETURN
            | Properties::HAS_EH_FUNCLETS;
        let keeps_frame_pointer = function.needs_frame_pointer(stack_alignment)
            || function.sets_frame_pointer_aside()
            || function.properties.intersects(unwinds_by_hand)
            || frame.has_opaque_sp_adjustment
            || frame.has_stack_map
            || frame.has_patch_point;
        let stack_pointer_moves =
            frame.has_variable_sized_objects() || frame.has_opaque_sp_adjustment;
        let has_base_pointer = stack_pointer_moves && function.realigns_stack(stack_alignment);
        let base_pointer = if is_64_bit(triple) { reg::BL } else { reg::SIL };
        [keeps_frame_pointer.then_some(reg::BPL), has_base_pointer.then_some(base_pointer)]
    }

    fn plain_branch_is_conditional(&self, inst: &Inst) -> Option<bool> {
        match inst.opcode.name() {
            "JMP_1" => Some(false),
            "JCC_1" if inst.uses().all(|flags| !flags.is_undef()) => Some(true),
            _ => None,
        }
    }

    fn verify(&self, inst: &Inst, _: &Subtarget) -> Result<(), String> {
        let Some(start) = address_start(inst.opcode) else { return Ok(()) };
        let is_odd = |scale| ![1, 2, 4, 8].contains(&scale);
        if !inst.reg_at(start + 2).is_none() && inst.imm_at(start + 1).is_some_and(is_odd) {
            Err("the scale of an index is 1, 2, 4 or 8".into())
        } else if inst.imm_at(start + 3).is_some_and(|offset| i32::try_from(offset).is_err()) {
            Err("a displacement has 32 bits".into())
        } else {
            Ok(())
        }
    }

    /// With 32-bit pointers in 64-bit mode, an address may have registers of either width.
    fn class_in_mode(&self, of_tables: RegClass, subtarget: &Subtarget) -> Option<RegClass> {
        if is_64_bit(Triple(subtarget.triple())) {
            return (subtarget.pointer_bits() == 64).then_some(of_tables);
        }
        match of_tables {
            class::GR64 => Some(class::GR32),
            class::GR64_NOSP => Some(class::GR32_NOSP),
            class::GR64_TC => Some(class::GR32_TC),
            class::GR64_NOREX => Some(class::GR32_NOREX),
            class::GR64_NOREX_NOSP => Some(class::GR32_NOREX_NOSP),
            _ => None,
        }
    }

    fn banks(&self) -> &'static [&'static str] {
        &["gpr", "vecr", "psr"]
    }

    fn info_keys(&self) -> &'static [&'static str] {
        &["amxProgModel"]
    }

    fn info<'f>(&self, function: &'f Function, key: &str) -> Option<&'f str> {
        function.stated_info(key).or(Some("None"))
    }
}
