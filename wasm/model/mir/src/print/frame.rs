//! `frameInfo`, and the stack objects.

use super::Printer;
use crate::spelling::DEBUG_INFO_KEYS;
use crate::yaml::Writer;
use crate::{Change, FrameIndex, SavePoint, StackKind, rules_of};

const NOT_COMPUTED: u64 = u32::MAX as u64;

impl Printer<'_> {
    pub(super) fn frame_info(&mut self, yaml: &mut Writer) {
        let frame = &self.function.frame;
        yaml.mapping("frameInfo", |yaml| {
            // LLVM 4 and earlier print all of these, and leave out defaults elsewhere.
            let omits_defaults = std::mem::replace(&mut yaml.omits_defaults, self.simplify);
            yaml.optional("isFrameAddressTaken", frame.frame_address_taken, false);
            yaml.optional("isReturnAddressTaken", frame.return_address_taken, false);
            yaml.optional("hasStackMap", frame.has_stack_map, false);
            yaml.optional("hasPatchPoint", frame.has_patch_point, false);
            yaml.optional("stackSize", frame.stack_size, 0);
            yaml.optional("offsetAdjustment", frame.offset_adjustment, 0);
            // LLVM's `yaml::MachineFrameInfo` keeps 32 bits of it, so the largest alignment is 0.
            let alignment = frame.max_alignment.max(self.is_since(10).into()) as u32;
            yaml.optional("maxAlignment", alignment, 0);
            yaml.optional("adjustsStack", frame.adjusts_stack, false);
            yaml.optional("hasCalls", frame.has_calls, false);
            self.special_object(yaml, "stackProtector", frame.stack_protector, 5);
            self.special_object(yaml, "functionContext", frame.function_context, 15);
            let unknown = if self.is_since(5) { NOT_COMPUTED } else { 0 };
            let call_frame = frame.max_call_frame_size.or_else(|| self.measured_call_frame());
            let call_frame = call_frame.unwrap_or(unknown);
            yaml.optional("maxCallFrameSize", call_frame, NOT_COMPUTED);
            if self.is_since(8) {
                let bytes = frame.code_view_callee_saved_bytes;
                yaml.optional("cvBytesOfCalleeSavedRegisters", bytes, 0);
            }
            yaml.optional("hasOpaqueSPAdjustment", frame.has_opaque_sp_adjustment, false);
            yaml.optional("hasVAStart", frame.has_va_start, false);
            yaml.optional("hasMustTailInVarArgFunc", frame.has_must_tail_in_var_arg, false);
            if self.is_since(13) {
                yaml.optional("hasTailCall", frame.has_tail_call, false);
            }
            if self.is_since(19) {
                yaml.optional("isCalleeSavedInfoValid", frame.callee_saved_info_valid, false);
            }
            if self.is_since(7) {
                yaml.optional("localFrameSize", frame.local_frame_size, 0);
            }
            yaml.omits_defaults = omits_defaults;
            self.save_points(yaml, "savePoint", &frame.save_points);
            self.save_points(yaml, "restorePoint", &frame.restore_points);
        });
    }

    fn measured_call_frame(&self) -> Option<u64> {
        let is_measured = rules_of(self.function.target).measures_call_frames() && self.is_since(7);
        is_measured.then(|| self.function.largest_call_frame())
    }

    fn special_object(&mut self, yaml: &mut Writer, key: &str, at: Option<FrameIndex>, since: u8) {
        if at.is_some() || self.is_since(since) {
            let text = at.map(|index| self.text(|printer| printer.frame_index(index)));
            yaml.optional_text(key, &text.unwrap_or_default());
        }
    }

    fn save_points(&mut self, yaml: &mut Writer, key: &str, points: &[SavePoint]) {
        if !self.has(Change::SavePointLists) {
            let point = points.first().map(|point| self.quoted_block(point.block));
            yaml.optional(key, point.as_deref().unwrap_or("''"), "''");
        } else if !points.is_empty() {
            yaml.sequence(key, points, |yaml, point| {
                yaml.field("point", self.quoted_block(point.block));
                yaml.sequence("registers", &point.registers, |yaml, &reg| {
                    yaml.scalar_item(&self.quoted_reg(reg));
                });
            });
        }
    }

    pub(super) fn stack_objects(&mut self, yaml: &mut Writer) {
        let frame = &self.function.frame;
        let is_alive = |&index: &FrameIndex| !frame[index].dead;
        let fixed = (0..frame.fixed.len() as u32).rev().map(FrameIndex::Fixed);
        let local = (0..frame.objects.len() as u32).map(FrameIndex::Local);
        let mut item = |yaml: &mut Writer, index| yaml.flow_item(|y| self.stack_object(y, index));
        yaml.sequence("fixedStack", fixed.filter(is_alive), &mut item);
        yaml.sequence("stack", local.filter(is_alive), &mut item);
    }

    fn stack_object(&mut self, yaml: &mut Writer, index: FrameIndex) {
        let object = &self.function.frame[index];
        let is_fixed = matches!(index, FrameIndex::Fixed(_));
        yaml.field("id", self.function.frame_id(index));
        if !is_fixed {
            yaml.optional_text("name", &object.name);
        }
        let kind = match object.kind {
            StackKind::Default => "default",
            StackKind::SpillSlot => "spill-slot",
            StackKind::VariableSized => "variable-sized",
        };
        yaml.optional("type", kind, "default");
        if self.has(Change::DefaultsPrinted) {
            yaml.optional("offset", object.offset, 0);
        } else {
            yaml.field("offset", object.offset);
        }
        if is_fixed {
            yaml.optional("size", object.size, 0);
        } else if object.kind != StackKind::VariableSized {
            yaml.field("size", object.size);
        }
        yaml.field("alignment", object.alignment);
        if self.is_since(6) {
            let default = if self.has(Change::NamedStackIds) { "default" } else { "0" };
            yaml.optional("stack-id", object.stack_id.as_deref().unwrap_or(default), default);
        }
        if is_fixed && object.kind != StackKind::SpillSlot {
            let omits_defaults = std::mem::replace(&mut yaml.omits_defaults, self.simplify);
            yaml.optional("isImmutable", object.immutable, false);
            yaml.optional("isAliased", object.aliased, false);
            yaml.omits_defaults = omits_defaults;
        }
        yaml.optional_text("callee-saved-register", &self.reg_text(object.callee_saved));
        if self.is_since(6) {
            yaml.optional("callee-saved-restored", !object.callee_saved_not_restored, true);
        }
        if let Some(offset) = object.local_offset {
            yaml.field("local-offset", offset);
        }
        if !is_fixed || self.is_since(7) {
            for ((key, old_key), node) in DEBUG_INFO_KEYS.into_iter().zip(&object.debug_info) {
                let node = self.text(|printer| printer.metadata(node));
                yaml.optional_text(if self.is_since(7) { key } else { old_key }, &node);
            }
        }
    }
}
