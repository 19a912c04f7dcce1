//! Memory operands.

use super::Printer;
use crate::spelling::{MEM_FLAGS, push_quoted};
use crate::{Change, MemFlags, MemOperand, Pointer};

impl Printer<'_> {
    /// Without its parentheses.
    pub(super) fn memory_operand(&mut self, memory: &MemOperand) {
        self.kind_of_access(memory);
        match (memory.ty, memory.bytes()) {
            (Some(ty), _) if self.has(Change::TypedMemory) => {
                self.push("(");
                self.low_level_type(ty);
                self.push(")");
            }
            (_, Some(bytes)) => self.number(bytes),
            (_, None) => self.push("unknown-size"),
        }
        self.address(memory);
        self.alignments(memory);
        for (kind, node) in &memory.metadata {
            put!(self, ", !{kind} ");
            self.metadata(node);
        }
        if memory.address_space != 0 {
            put!(self, ", addrspace {}", memory.address_space);
        }
    }

    fn kind_of_access(&mut self, memory: &MemOperand) {
        for (word, _) in MEM_FLAGS.iter().filter(|row| memory.flags.contains(row.1)) {
            self.out.extend([word, " "]);
        }
        for flag in &memory.target_flags {
            put!(self, "\"{flag}\" ");
        }
        self.push(if memory.flags.contains(MemFlags::LOAD) { "load " } else { "" });
        self.push(if memory.flags.contains(MemFlags::STORE) { "store " } else { "" });
        if let Some(scope) = &memory.sync_scope {
            self.push("syncscope(");
            push_quoted(&mut self.out, scope);
            self.push(") ");
        }
        for ordering in &memory.orderings {
            self.out.extend([ordering, " "]);
        }
    }

    fn address(&mut self, memory: &MemOperand) {
        if memory.pointer.is_some() || (memory.offset != 0 && self.has(Change::TypedMemory)) {
            self.push(match memory.flags & (MemFlags::LOAD | MemFlags::STORE) {
                MemFlags::LOAD => " from ",
                MemFlags::STORE => " into ",
                _ => " on ",
            });
            match &memory.pointer {
                None => self.push("unknown-address"),
                Some(Pointer::Value(text)) => self.push(text),
                Some(Pointer::Frame(index)) => self.frame_index(*index),
                Some(Pointer::Stack) => self.push("stack"),
                Some(Pointer::Got) => self.push("got"),
                Some(Pointer::JumpTable) => self.push("jump-table"),
                Some(Pointer::ConstantPool) => self.push("constant-pool"),
                Some(Pointer::CallEntry(symbol)) => {
                    self.push("call-entry ");
                    self.symbol(symbol);
                }
                Some(Pointer::Custom(name)) => put!(self, "custom \"{name}\""),
            }
        }
        self.offset(memory.offset);
    }

    fn alignments(&mut self, memory: &MemOperand) {
        let base = memory.base_alignment;
        let shown = if self.has(Change::BaseAlignment) { memory.alignment() } else { base };
        if memory.bytes().is_none_or(|bytes| bytes != 0 && bytes != shown) {
            self.push(", align ");
            self.number(shown);
        }
        if shown != base {
            put!(self, ", basealign {base}");
        }
    }
}
