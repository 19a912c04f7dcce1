//! References to blocks, stack objects, constants and the IR module.

use super::{Purpose, Reader};
use crate::fault::Parsed;
use crate::module::Locals;
use crate::spelling::push_name;
use crate::{BlockId, Change, FrameIndex, StackObject, Symbol};

impl Reader<'_, '_> {
    /// The `.name` that may follow a number.
    pub(super) fn name_suffix(&mut self) -> Parsed<Option<String>> {
        if self.at == self.token_end && self.eat_prefix(".") {
            self.name().map(Some)
        } else {
            Ok(None)
        }
    }

    pub(super) fn block_reference(&mut self) -> Parsed<BlockId> {
        let start = self.at;
        if !self.eat_prefix("%bb.") {
            return Err(self.expected("a block, such as `%bb.1`"));
        }
        let number = self.integer("a block number")?;
        let number_end = self.token_end;
        let name = self.name_suffix()?;
        let Some(&block) = self.scope.blocks.get(&number) else {
            return Err(self.fault(start, format!("this function has no block bb.{number}")));
        };
        if let Some(name) = name {
            if self.function[block].name.as_ref() != Some(&name) {
                return Err(self.fault(start, format!("bb.{number} is not named '{name}'")));
            }
            if self.context.percent_registers {
                self.context.evidence.saw_tolerated(Change::BareBlockReferences);
            }
            self.respell_as(self.since(number_end), "");
        }
        Ok(block)
    }

    pub(super) fn is_at_stack_object(&self) -> bool {
        self.rest().starts_with("%stack.") || self.rest().starts_with("%fixed-stack.")
    }

    pub(super) fn stack_object(&mut self) -> Parsed<FrameIndex> {
        let start = self.at;
        let is_fixed = self.eat_prefix("%fixed-stack.");
        if !is_fixed && !self.eat_prefix("%stack.") {
            return Err(self.expected("a stack object, such as `%stack.0`"));
        }
        let id = self.integer("the id of a stack object")?;
        let name = self.name_suffix()?;
        match self.scope.stack_objects.get(&(is_fixed, id)) {
            Some(&index) if name.as_ref().is_none_or(|n| *n == self.function.frame[index].name) => {
                Ok(index)
            }
            Some(_) => Err(self.fault(start, "this stack object has another name")),
            None if self.context.purpose == Purpose::Inspecting => {
                let object = StackObject { name: name.unwrap_or_default(), ..Default::default() };
                Ok(self.add_stack_object(is_fixed, id, object))
            }
            None => {
                let section = if is_fixed { "fixedStack" } else { "stack" };
                Err(self.fault(start, format!("`{section}:` has no object with id {id}")))
            }
        }
    }

    pub(super) fn add_stack_object(
        &mut self,
        fixed: bool,
        id: u32,
        new: StackObject,
    ) -> FrameIndex {
        let frame = &mut self.function.frame;
        let list = if fixed { &mut frame.fixed } else { &mut frame.objects };
        let position = list.len() as u32;
        list.push(new);
        let index = if fixed { FrameIndex::Fixed(position) } else { FrameIndex::Local(position) };
        self.scope.stack_objects.insert((fixed, id), index);
        if self.keeps_numbers() {
            self.function.names.frame_ids.insert(index, id);
        }
        index
    }

    /// `None` if no symbol is next.
    pub(super) fn symbol(&mut self) -> Parsed<Option<Symbol>> {
        let start = self.at;
        let is_declared = self.context.purpose == Purpose::Inspecting;
        Ok(Some(if self.peek() == b'@' {
            self.global()?
        } else if self.eat_prefix("&") || self.eat_prefix("$") {
            Symbol::External(self.name()?)
        } else if self.eat_prefix("<mcsymbol ") {
            let name = if self.peek() == b'"' { self.name()? } else { self.label_name() };
            self.expect(b'>')?;
            Symbol::Label(name)
        } else if self.eat_prefix("%const.") {
            let id = self.integer("the id of a constant")?;
            if !is_declared && !self.scope.constants.contains(&id) {
                return Err(self.fault(start, format!("`constants:` has none with id {id}")));
            }
            Symbol::Constant(id)
        } else if self.eat_prefix("%jump-table.") {
            let id = self.integer("the id of a jump table")?;
            let missing = || self.fault(start, format!("`jumpTable:` has none with id {id}"));
            let index = self.scope.jump_tables.get(&id).copied().or(is_declared.then_some(id));
            let index = index.ok_or_else(missing)?;
            Symbol::JumpTable(if self.keeps_numbers() { id } else { index })
        } else if self.eat_word("blockaddress") {
            self.parenthesized(Self::block_address)?
        } else if self.eat_word("target-index") {
            Symbol::TargetIndex(self.parenthesized(|reader| reader.word("a name"))?.to_owned())
        } else {
            return Ok(None);
        }))
    }

    fn label_name(&mut self) -> String {
        self.take_while(|byte| !matches!(byte, b'>' | b'\n')).to_owned()
    }

    fn global(&mut self) -> Parsed<Symbol> {
        let start = self.at;
        if !self.eat_prefix("@") {
            return Err(self.expected("a global, such as `@f`"));
        }
        if self.peek().is_ascii_digit() {
            return self.integer("the number of a global").map(Symbol::UnnamedGlobal);
        }
        let name = self.name()?;
        if self.context.written_module().is_some_and(|module| module.lacks_global(&name)) {
            self.missing_in_module(start, &format!("global '@{name}'"));
        }
        Ok(Symbol::Global(name))
    }

    /// A global, as it is printed.
    pub(super) fn global_text(&mut self) -> Parsed<String> {
        let start = self.at;
        let Symbol::Global(name) = self.global()? else {
            return Ok(self.text_since(start).to_owned());
        };
        let mut text = String::from("@");
        push_name(&mut text, &name);
        Ok(text)
    }

    fn block_address(&mut self) -> Parsed<Symbol> {
        let function = self.global_text()?;
        self.expect(b',')?;
        Ok(Symbol::BlockAddress { function, block: self.ir_local("%ir-block.")? })
    }

    /// `%ir.name` or `%ir-block.name`, as it is printed.
    pub(super) fn ir_local(&mut self, prefix: &str) -> Parsed<String> {
        if !self.eat_prefix(prefix) {
            return Err(self.expected(&format!("`{prefix}` and a name")));
        }
        let mut text = prefix.to_owned();
        if self.peek().is_ascii_digit() {
            text.push_str(self.take_while(|byte| byte.is_ascii_digit()));
        } else {
            let (start, name) = (self.at, self.name()?);
            let is_missing = |locals: &Locals| prefix == "%ir." && !locals.values.contains(&name);
            if self.scope.locals.as_ref().is_some_and(is_missing) {
                self.missing_in_module(start, &format!("value '%{name}' in this function"));
            }
            push_name(&mut text, &name);
        }
        Ok(text)
    }

    /// `!7`, or a node that is written out.
    pub(super) fn metadata(&mut self) -> Parsed<String> {
        let start = self.at;
        if !self.eat(b'!') {
            return Err(self.expected("metadata, such as `!7`"));
        }
        if self.peek().is_ascii_digit() {
            let number = self.integer("the number of a node")?;
            let is_missing = self.context.written_module().is_some_and(|it| it.lacks_node(number));
            if is_missing && !self.scope.has_own_nodes {
                self.missing_in_module(start, &format!("metadata '!{number}'"));
            }
            return Ok(format!("!{number}"));
        }
        self.take_while(|byte| byte.is_ascii_alphabetic());
        if !matches!(self.peek(), b'(' | b'{') {
            return Err(self.expected("the number or the fields of a node"));
        }
        self.skip_brackets()?;
        Ok(self.text_since(start).to_owned())
    }

    /// The `+ 4` after a symbol.
    pub(super) fn offset(&mut self) -> Parsed<i64> {
        let is_negative = self.peek() == b'-';
        if !self.eat(b'+') && !self.eat(b'-') {
            return Ok(0);
        }
        let offset: i64 = self.integer("an offset")?;
        Ok(if is_negative { offset.wrapping_neg() } else { offset })
    }
}
