//! Memory operands.

use passlens_syntax::words::ir::Ordering;
use passlens_syntax::words::mir::MEM_METADATA;

use super::Reader;
use super::unknown::leads_to_access;
use crate::FlagPlace;
use crate::fault::Parsed;
use crate::spelling::{MEM_FLAGS, lookup};
use crate::{Change, LowLevelType, MemFlags, MemOperand, Pointer};

impl Reader<'_, '_> {
    pub(super) fn memory_operand(&mut self, position: usize) -> Parsed<MemOperand> {
        let mut memory = MemOperand::new(MemFlags::empty(), 0, None, 1);
        self.expect(b'(')?;
        self.kind_of_access(&mut memory, position)?;
        memory.ty = self.accessed_type()?;
        memory.base_alignment = memory.bytes().map_or(1, u64::next_power_of_two);
        if self.eat_word("from") || self.eat_word("into") || self.eat_word("on") {
            memory.pointer = self.pointer()?;
        }
        memory.offset = self.offset()?;
        while self.eat(b',') {
            self.memory_detail(&mut memory)?;
        }
        memory
            .metadata
            .sort_by_key(|(kind, _)| MEM_METADATA.iter().position(|known| known == kind));
        self.expect(b')')?;
        Ok(memory)
    }

    fn kind_of_access(&mut self, memory: &mut MemOperand, position: usize) -> Parsed<()> {
        loop {
            if self.peek() == b'"' {
                memory.target_flags.push(self.quoted(b'"')?.to_owned());
            } else if let Some(flag) = lookup(MEM_FLAGS, self.peek_word()) {
                let (start, word) = (self.at, self.word("a flag")?);
                if memory.flags.contains(flag) {
                    return Err(self.fault(start, format!("duplicate '{word}' flag")));
                }
                memory.flags |= flag;
            } else if matches!(self.peek_word(), "load" | "store")
                || !self.unknown_flag(FlagPlace::Memory(position), leads_to_access)
            {
                break;
            }
        }
        memory.flags.set(MemFlags::LOAD, self.eat_word("load"));
        memory.flags.set(MemFlags::STORE, self.eat_word("store"));
        if !memory.flags.intersects(MemFlags::LOAD | MemFlags::STORE) {
            return Err(self.expected("`load` or `store`"));
        }
        if self.eat_word("syncscope") {
            memory.sync_scope = Some(self.parenthesized(Self::name)?);
        } else if self.eat_word("singlethread") {
            memory.sync_scope = Some("singlethread".into());
        }
        while let Some(ordering) = Ordering::WORDS.iter().find(|ordering| self.eat_word(ordering)) {
            memory.orderings.push(ordering);
        }
        Ok(())
    }

    fn accessed_type(&mut self) -> Parsed<Option<LowLevelType>> {
        if self.eat_word("unknown-size") {
            return Ok(None);
        }
        if self.peek() == b'(' {
            self.context.evidence.saw_new(Change::TypedMemory);
            return self.parenthesized(Self::low_level_type).map(Some);
        }
        self.context.evidence.saw_tolerated(Change::TypedMemory);
        let bytes: u64 = self.integer("a type such as `(s32)`, a size, or `unknown-size`")?;
        let bits = bytes.checked_mul(8).and_then(|bits| u32::try_from(bits).ok());
        Ok(bits.map(LowLevelType::scalar))
    }

    fn pointer(&mut self) -> Parsed<Option<Pointer>> {
        let start = self.at;
        let pointer = match self.peek() {
            b'%' if self.is_at_stack_object() => Pointer::Frame(self.stack_object()?),
            b'%' => Pointer::Value(self.ir_local("%ir.")?),
            b'@' => Pointer::Value(self.global_text()?),
            b'`' => Pointer::Value(format!("`{}`", self.quoted(b'`')?)),
            _ => match self.word("what is accessed")? {
                "unknown-address" => return Ok(None),
                "stack" => Pointer::Stack,
                "got" => Pointer::Got,
                "jump-table" => Pointer::JumpTable,
                "constant-pool" => Pointer::ConstantPool,
                "custom" => Pointer::Custom(self.quoted(b'"')?.to_owned()),
                "call-entry" => {
                    Pointer::CallEntry(self.symbol()?.ok_or_else(|| self.expected("a symbol"))?)
                }
                _ => return Err(self.fault(start, "expected an IR value or a stack object")),
            },
        };
        Ok(Some(pointer))
    }

    fn memory_detail(&mut self, memory: &mut MemOperand) -> Parsed<()> {
        if self.eat_word("align") || self.eat_word("basealign") {
            let start = self.at;
            memory.base_alignment = self.integer("an alignment")?;
            if !memory.base_alignment.is_power_of_two() {
                return Err(self.fault(start, "an alignment is a power of two"));
            }
        } else if self.eat_word("addrspace") {
            memory.address_space = self.integer("an address space")?;
        } else {
            let is_metadata = self.eat_prefix("!");
            let Some(kind) = MEM_METADATA.iter().find(|k| is_metadata && self.eat_word(k)) else {
                return Err(self.expected("`align`, `addrspace`, or metadata such as `!tbaa`"));
            };
            memory.metadata.push((kind, self.metadata()?));
        }
        Ok(())
    }
}
