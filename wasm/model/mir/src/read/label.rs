//! Block labels. They are read first, since instructions name blocks that come later.

use super::{Reader, Respelling};
use crate::fault::{Fault, Parsed, Span};
use crate::{Block, BlockId, Change};

impl Reader<'_, '_> {
    /// Makes the blocks of a body, and returns the text of each after its label.
    pub(super) fn labels(&mut self, body: Span) -> Vec<(BlockId, Span)> {
        let mut blocks: Vec<(BlockId, Span)> = vec![];
        let mut is_in_block = false;
        self.enter(body.clone());
        loop {
            if self.rest().starts_with("bb.") {
                if let Some((_, previous)) = blocks.last_mut() {
                    previous.end = previous.end.min(self.at);
                }
                is_in_block = true;
                match self.label() {
                    Ok(block) => blocks.push((block, self.token_end..body.end)),
                    Err(fault) => self.fail(fault),
                }
            } else if !is_in_block && !self.is_at_line_end() {
                is_in_block = true;
                self.fail(self.expected("a block label, such as `bb.0:`"));
            }
            if !self.next_line() {
                return blocks;
            }
        }
    }

    fn label(&mut self) -> Parsed<BlockId> {
        let start = self.at;
        self.eat_prefix("bb.");
        let number = self.integer("a block number")?;
        if self.scope.blocks.contains_key(&number) {
            return Err(self.fault(start, format!("this function already has a bb.{number}")));
        }
        let id = if self.keeps_numbers() {
            self.function.add_numbered_block(number)
        } else {
            self.function.add_block()
        };
        self.scope.blocks.insert(number, id);
        let mut block = std::mem::take(&mut self.function[id]);
        block.line = Some(self.context.lines.number(start));
        let result = self.name_and_attributes(&mut block);
        self.function[id] = block;
        result?;
        let name = self.function[id].name.as_ref();
        let is_missing = |name: &&String| {
            self.scope.locals.as_ref().is_some_and(|it| !it.blocks.contains(*name))
        };
        if let Some(name) = name.filter(is_missing) {
            self.missing_in_module(start, &format!("block '{name}' in this function"));
        }
        self.expect(b':')?;
        self.respell(self.since(start), |function| Respelling::Label(function, id));
        Ok(id)
    }

    fn name_and_attributes(&mut self, block: &mut Block) -> Parsed<()> {
        let start = self.at + 1;
        block.name = self.name_suffix()?;
        let line = self.rest_of_line().trim_end();
        if block.name.is_some() && !matches!(self.peek(), b'(' | b':') && line.ends_with(':') {
            // `llc` prints any name without quotes, though it cannot read that itself.
            let attributes = line.rfind(" (").filter(|_| line.ends_with("):"));
            self.advance(attributes.unwrap_or(line.len() - 1));
            block.name = Some(self.text_since(start).to_owned());
        }
        if self.peek() == b'(' {
            self.parenthesized(|reader| reader.list(|reader| reader.block_attribute(block)))?;
        }
        Ok(())
    }

    fn block_attribute(&mut self, block: &mut Block) -> Parsed<()> {
        let (start, attributes) = (self.at, &mut block.attributes);
        if self.eat_prefix("%ir-block.") {
            if self.peek().is_ascii_digit() {
                attributes.unnamed_ir_block = Some(self.integer("the number of an IR block")?);
            } else {
                block.name = Some(self.name()?);
            }
            return Ok(());
        }
        match self.word("an attribute of the block")? {
            "address-taken" => {
                self.context.evidence.saw_old(Change::SplitAddressTaken);
                attributes.machine_address_taken = true;
            }
            "machine-block-address-taken" => attributes.machine_address_taken = true,
            "ir-block-address-taken" => {
                attributes.ir_address_taken = Some(self.ir_local("%ir-block.")?);
            }
            "landing-pad" => attributes.landing_pad = true,
            "inlineasm-br-indirect-target" => attributes.inline_asm_target = true,
            "ehfunclet-entry" => attributes.funclet_entry = true,
            "ehscope-entry" => attributes.scope_entry = true,
            "align" => {
                let written = self.integer("an alignment")?;
                attributes.alignment = Some(self.code_alignment(written, self.since(start))?);
            }
            "bbsections" => attributes.section = Some(self.word("a section")?.to_owned()),
            "bb_id" => {
                let id = self.take_while(|byte| byte.is_ascii_digit() || byte == b' ');
                attributes.id = Some(id.trim_end().to_owned());
            }
            "call-frame-size" => attributes.call_frame_size = self.integer("a size")?,
            word => {
                self.note_unknown(self.since(start), format!("the block attribute `{word}`"), true);
                self.take_while(|byte| !matches!(byte, b',' | b')' | b'\n'));
                attributes.unknown.push(self.text_since(start).trim_end().to_owned());
            }
        }
        Ok(())
    }

    /// Checks an alignment, which is in bytes or a power of two as the dialect will decide.
    pub(super) fn code_alignment(&mut self, written: u64, span: Span) -> Parsed<u64> {
        const LARGEST_POWER: u64 = 16;
        if written > LARGEST_POWER && written.is_power_of_two() {
            self.context.evidence.saw_new(Change::AlignmentInBytes);
        } else if written > LARGEST_POWER {
            return Err(Fault::new(span, "an alignment is a power of two"));
        } else if written != 0 && !written.is_power_of_two() {
            self.context.evidence.saw_old(Change::AlignmentInBytes);
        }
        Ok(written)
    }
}
