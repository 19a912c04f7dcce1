//! The lines of each block: its lists, its instructions and its bundles.

use super::{Reader, Respelling};
use crate::fault::{Fault, Parsed, Span};
use crate::{At, BlockId, Change, LiveIn, Probability};

const MOST_SUCCESSOR_LISTS: usize = 100;

#[derive(Default)]
struct Progress {
    successor_lists: usize,
    /// The offset of the `{` of the bundle that is open.
    bundle: Option<usize>,
}

impl Reader<'_, '_> {
    pub(super) fn blocks(&mut self, blocks: Vec<(BlockId, Span)>) {
        for (block, span) in blocks {
            let mut progress = Progress::default();
            self.enter(span);
            loop {
                if let Err(fault) = self.line(block, &mut progress) {
                    self.fail(fault);
                }
                if !self.next_line() {
                    break;
                }
            }
            if let Some(brace) = progress.bundle.filter(|_| !self.has_failed) {
                self.fail(Fault::new(brace..brace + 1, "this bundle has no closing '}'"));
            }
            if progress.successor_lists == 0 {
                for successor in self.function.implied_successors(block) {
                    self.function.add_successor(block, successor, None);
                }
                self.function.normalize_probabilities(block);
            }
        }
    }

    fn line(&mut self, block: BlockId, progress: &mut Progress) -> Parsed<()> {
        let start = self.at;
        if self.eat_word("successors") {
            progress.successor_lists += 1;
            if progress.successor_lists > MOST_SUCCESSOR_LISTS {
                let message = format!("a block may have {MOST_SUCCESSOR_LISTS} such lists");
                return Err(self.fault(start, message));
            }
            self.block_list(block, start, Self::successor)?;
            self.function.normalize_probabilities(block);
            return Ok(());
        } else if self.eat_word("liveins") {
            return self.block_list(block, start, Self::live_in);
        }
        while !self.is_at_line_end() {
            let start = self.at;
            if self.eat(b'}') {
                progress.bundle.take().ok_or_else(|| self.fault(start, "no bundle is open"))?;
                continue;
            }
            let inst = self.instruction()?;
            let inst = self.function.insert(At::End(block), inst);
            self.function.set_inside_bundle(inst, progress.bundle.is_some());
            self.respell(self.with_last_comment(start), |f| Respelling::Inst(f, inst));
            let brace = self.at;
            if self.eat(b'{') {
                if progress.bundle.replace(brace).is_some() {
                    return Err(self.fault(brace, "a bundle cannot hold another"));
                }
            } else if !matches!(self.peek(), b'\n' | b'}') {
                return Err(self.expected("the end of the instruction"));
            }
        }
        Ok(())
    }

    /// What was read from `start` on, with the `/* … */` of its last operand.
    fn with_last_comment(&self, start: usize) -> Span {
        let after = self.text[self.token_end..self.at].split(';').next().unwrap_or_default();
        start..self.token_end + after.trim_end().len()
    }

    fn block_list(
        &mut self,
        block: BlockId,
        start: usize,
        item: fn(&mut Self, BlockId) -> Parsed<()>,
    ) -> Parsed<()> {
        if self.function.first_inst(block).is_some() {
            return Err(self.fault(start, "this list has to come before the instructions"));
        }
        self.expect(b':')?;
        if !self.is_at_line_end() {
            self.list(|reader| item(reader, block))?;
        }
        if self.is_at_line_end() {
            Ok(())
        } else {
            Err(self.expected("',' or the end of the list"))
        }
    }

    fn successor(&mut self, block: BlockId) -> Parsed<()> {
        let successor = self.block_reference()?;
        let weight = if self.peek() == b'(' { self.parenthesized(Self::weight)? } else { 0 };
        // The largest weight is LLVM's mark for one that is not known.
        let probability = (weight != u32::MAX).then_some(Probability(weight));
        self.function.add_successor(block, successor, probability);
        Ok(())
    }

    fn weight(&mut self) -> Parsed<u32> {
        let weight = self.integer("a branch weight")?;
        let end = self.token_end;
        if self.peek() == b'/' {
            self.take_while(|byte| !matches!(byte, b')' | b'\n'));
            self.context.evidence.saw_old(Change::BareProbabilities);
            self.respell_as(self.since(end), "");
        }
        Ok(weight)
    }

    fn live_in(&mut self, block: BlockId) -> Parsed<()> {
        let reg = self.physical_register()?;
        let lanes = if self.eat(b':') { self.integer("a lane mask")? } else { u64::MAX };
        self.function[block].live_ins.push(LiveIn { reg, lanes });
        Ok(())
    }
}
