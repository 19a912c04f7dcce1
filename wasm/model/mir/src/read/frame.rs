//! `frameInfo`, and the stack objects.

use super::Reader;
use super::header::items;
use crate::dialect::Era;
use crate::fault::Parsed;
use crate::spelling::DEBUG_INFO_KEYS;
use crate::yaml::{Entry, Node, Value};
use crate::{Change, SavePoint, StackKind, StackObject};

impl Reader<'_, '_> {
    pub(super) fn frame(&mut self, function: &Node) -> Parsed<()> {
        for (key, is_fixed) in [("fixedStack", true), ("stack", false)] {
            items(function, key)?
                .iter()
                .try_for_each(|item| self.declare_object(item, is_fixed))?;
        }
        let info = function.get("frameInfo").map_or(Ok(&[][..]), Node::entries)?;
        info.iter().try_for_each(|entry| self.frame_entry(entry))?;
        let asked_for = self.function.attributes.get("alignstack").and_then(|it| it.parse().ok());
        let frame = &mut self.function.frame;
        frame.max_alignment = frame.max_alignment.max(asked_for.unwrap_or(0));
        let is_on_stack = |object: &&StackObject| {
            object.stack_id.as_ref().is_none_or(|id| id.starts_with("scalable-"))
        };
        let on_stack = frame.objects.iter().chain(&frame.fixed).filter(is_on_stack);
        frame.max_alignment = on_stack.fold(frame.max_alignment, |max, o| max.max(o.alignment));
        let saves_registers = frame.saved_registers().next().is_some();
        frame.callee_saved_info_valid |= saves_registers;
        Ok(())
    }

    fn frame_entry(&mut self, entry: &Entry) -> Parsed<()> {
        let (frame, node) = (&mut self.function.frame, &entry.node);
        let mut since = 0;
        match entry.key {
            "isFrameAddressTaken" => frame.frame_address_taken = node.flag()?,
            "isReturnAddressTaken" => frame.return_address_taken = node.flag()?,
            "hasStackMap" => frame.has_stack_map = node.flag()?,
            "hasPatchPoint" => frame.has_patch_point = node.flag()?,
            "stackSize" => frame.stack_size = node.number()?,
            "offsetAdjustment" => frame.offset_adjustment = node.number()?,
            "maxAlignment" => frame.max_alignment = node.number()?,
            "adjustsStack" => frame.adjusts_stack = node.flag()?,
            "hasCalls" => frame.has_calls = node.flag()?,
            "maxCallFrameSize" => {
                let size: u32 = node.number()?;
                frame.max_call_frame_size = (size != u32::MAX).then_some(size.into());
            }
            "cvBytesOfCalleeSavedRegisters" => {
                (frame.code_view_callee_saved_bytes, since) = (node.number()?, 8);
            }
            "hasOpaqueSPAdjustment" => frame.has_opaque_sp_adjustment = node.flag()?,
            "hasVAStart" => frame.has_va_start = node.flag()?,
            "hasMustTailInVarArgFunc" => frame.has_must_tail_in_var_arg = node.flag()?,
            "hasTailCall" => (frame.has_tail_call, since) = (node.flag()?, 13),
            "isCalleeSavedInfoValid" => (frame.callee_saved_info_valid, since) = (node.flag()?, 19),
            "localFrameSize" => (frame.local_frame_size, since) = (node.number()?, 7),
            "stackProtector" if node.is_empty() => {}
            "functionContext" if node.is_empty() => since = 15,
            "stackProtector" => {
                self.function.frame.stack_protector =
                    Some(self.whole(&node.span, Self::stack_object)?);
            }
            "functionContext" => {
                self.function.frame.function_context =
                    Some(self.whole(&node.span, Self::stack_object)?);
            }
            "savePoint" => self.function.frame.save_points = self.save_points(entry)?,
            "restorePoint" => self.function.frame.restore_points = self.save_points(entry)?,
            _ => return self.unknown_key(entry, []),
        }
        self.context.evidence.saw_era(Era::since(since));
        Ok(())
    }

    fn save_points(&mut self, entry: &Entry) -> Parsed<Vec<SavePoint>> {
        let node = &entry.node;
        if let Value::Sequence(points) = &node.value {
            self.context.evidence.saw_new(Change::SavePointLists);
            return points.iter().map(|point| self.save_point(point)).collect();
        }
        self.context.evidence.saw_old(Change::SavePointLists);
        let value = entry.key_span.end..entry.end;
        if node.is_empty() {
            self.respell_as(value, ": []");
            return Ok(vec![]);
        }
        let block = self.whole(&node.span, Self::block_reference)?;
        self.respell_as(value, &format!(": [ {{ point: '%{}' }} ]", self.function[block].label()));
        Ok(vec![SavePoint { block, registers: vec![] }])
    }

    fn save_point(&mut self, item: &Node) -> Parsed<SavePoint> {
        self.other_keys(item, &["point", "registers"])?;
        let block = self.whole(&item.required("point")?.span, Self::block_reference)?;
        let registers = items(item, "registers")?.iter();
        let registers = registers.map(|reg| self.whole(&reg.span, Self::physical_register));
        Ok(SavePoint { block, registers: registers.collect::<Parsed<_>>()? })
    }

    fn declare_object(&mut self, item: &Node, is_fixed: bool) -> Parsed<()> {
        let mut object = StackObject::default();
        item.entries()?.iter().try_for_each(|entry| self.object_entry(entry, &mut object))?;
        object.alignment = object.alignment.max(1);
        if !is_fixed && object.kind != StackKind::VariableSized {
            item.required("size")?;
        }
        let id = item.required("id")?;
        if self.scope.stack_objects.contains_key(&(is_fixed, id.number()?)) {
            return Err(id.fault(format!("redefinition of stack object {}", id.text()?)));
        }
        self.add_stack_object(is_fixed, id.number()?, object);
        Ok(())
    }

    fn object_entry(&mut self, entry: &Entry, object: &mut StackObject) -> Parsed<()> {
        let node = &entry.node;
        match entry.key {
            "id" => {}
            "name" => object.name = node.text()?.to_owned(),
            "type" => {
                object.kind = match node.text()? {
                    "default" => StackKind::Default,
                    "spill-slot" => StackKind::SpillSlot,
                    "variable-sized" => StackKind::VariableSized,
                    _ => return Err(node.fault("unknown type of stack object")),
                }
            }
            "offset" => object.offset = node.number()?,
            "size" => object.size = node.number()?,
            "alignment" => {
                object.alignment = node.number()?;
                if object.alignment != 0 && !object.alignment.is_power_of_two() {
                    return Err(node.fault("an alignment is a power of two"));
                }
            }
            "stack-id" => match node.text()? {
                "default" => self.context.evidence.saw_new(Change::NamedStackIds),
                "0" => {
                    self.context.evidence.saw_old(Change::NamedStackIds);
                    self.respell_as(node.span.clone(), "default");
                }
                id => object.stack_id = Some(id.to_owned()),
            },
            "isImmutable" => object.immutable = node.flag()?,
            "isAliased" => object.aliased = node.flag()?,
            "callee-saved-register" if node.is_empty() => {}
            "callee-saved-register" => {
                object.callee_saved = Some(self.whole(&node.span, Self::physical_register)?);
            }
            "callee-saved-restored" => object.callee_saved_not_restored = !node.flag()?,
            "local-offset" => object.local_offset = Some(node.number()?),
            _ => self.debug_info_entry(entry, object)?,
        }
        Ok(())
    }

    fn debug_info_entry(&mut self, entry: &Entry, object: &mut StackObject) -> Parsed<()> {
        let is_named = |&(key, old_key): &(&str, &str)| entry.key == key || entry.key == old_key;
        let Some(slot) = DEBUG_INFO_KEYS.iter().position(is_named) else {
            return self.unknown_key(entry, ["name", "offset", "size", "alignment"]);
        };
        let (key, _) = DEBUG_INFO_KEYS[slot];
        if entry.key != key {
            self.context.evidence.saw_era(Era::before(7));
            self.respell_as(entry.key_span.clone(), key);
        }
        if !entry.node.is_empty() {
            object.debug_info[slot] = self.whole(&entry.node.span, Self::nodes_of_object)?;
        }
        Ok(())
    }

    /// For variables that share a slot, `llc` runs their nodes together: `!7!9`.
    fn nodes_of_object(&mut self) -> Parsed<String> {
        let mut nodes = self.metadata()?;
        while self.peek() == b'!' {
            nodes += &self.metadata()?;
        }
        Ok(nodes)
    }
}
