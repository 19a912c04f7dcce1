//! Blocks: labels, successors, live-ins and bundles.

use passlens_base::trace::InstId;
use passlens_syntax::lexer::is_name_byte;

use super::Printer;
use crate::spelling::push_name;
use crate::{BlockId, Change, Probability};

impl Printer<'_> {
    pub(super) fn body(&mut self) {
        for (position, &block) in self.function.blocks().iter().enumerate() {
            if position > 0 {
                self.end_line(None);
            }
            self.block(block);
        }
    }

    fn end_line(&mut self, inst: Option<InstId>) {
        self.out.push('\n');
        self.lines.push(inst);
    }

    fn block(&mut self, block: BlockId) {
        let function = self.function;
        self.label(block);
        self.end_line(None);
        let has_lists = self.successors(block) | self.live_ins(block);
        let is_empty = function.first_inst(block).is_none();
        if has_lists && !(is_empty && self.has(Change::TightEmptyBlocks)) {
            self.end_line(None);
        }
        for inst in function.insts(block) {
            let is_inside = function.is_inside_bundle(inst);
            let continues = function.next_inst(inst).is_some_and(|n| function.is_inside_bundle(n));
            self.push(if is_inside { "    " } else { "  " });
            self.inst(inst);
            self.push(if continues && !is_inside { " {" } else { "" });
            self.end_line(Some(inst));
            if is_inside && !continues {
                self.push("  }");
                self.end_line(None);
            }
        }
    }

    pub fn label(&mut self, block: BlockId) {
        let block = &self.function[block];
        put!(self, "bb.{}", block.number);
        let is_word = |name: &&String| name.bytes().all(is_name_byte);
        if let Some(name) = block.name.as_ref().filter(is_word) {
            put!(self, ".{name}");
        }
        let quoted_name = block.name.as_ref().filter(|name| !is_word(name)).map(|name| {
            let mut text = String::from("%ir-block.");
            push_name(&mut text, name);
            text
        });
        let attributes = &block.attributes;
        let is_split = self.has(Change::SplitAddressTaken);
        let word = |word: &str, is_set: bool| is_set.then(|| word.to_owned());
        let ir_address = attributes.ir_address_taken.as_ref().filter(|_| is_split);
        let call_frame = Some(attributes.call_frame_size).filter(|&size| size > 0);
        let alignment = attributes.alignment.filter(|&bytes| bytes > 1);
        let words = [
            quoted_name,
            attributes.unnamed_ir_block.map(|number| format!("%ir-block.{number}")),
            word("address-taken", !is_split && block.is_address_taken()),
            word("machine-block-address-taken", is_split && attributes.machine_address_taken),
            ir_address.map(|name| format!("ir-block-address-taken {name}")),
            word("landing-pad", attributes.landing_pad),
            word("inlineasm-br-indirect-target", attributes.inline_asm_target),
            word("ehfunclet-entry", attributes.funclet_entry),
            word("ehscope-entry", attributes.scope_entry),
            alignment.map(|bytes| format!("align {}", self.code_alignment(bytes))),
            attributes.section.as_ref().map(|section| format!("bbsections {section}")),
            attributes.id.as_ref().map(|id| format!("bb_id {id}")),
            call_frame.map(|size| format!("call-frame-size {size}")),
        ];
        let mut words = words.iter().flatten().chain(&attributes.unknown).peekable();
        if words.peek().is_some() {
            self.push(" (");
            self.list(words, |printer, word| printer.push(word));
            self.push(")");
        }
        self.push(":");
    }

    fn has_even_probabilities(&self, block: BlockId) -> bool {
        let edges = self.function[block].edges();
        edges.len() <= 1
            || Probability::normalized(edges.iter().map(|edge| edge.probability))
                == Probability::normalized(edges.iter().map(|_| None))
    }

    /// Whether it printed a line.
    fn successors(&mut self, id: BlockId) -> bool {
        let block = &self.function[id];
        let shows_probabilities = !self.simplify || !self.has_even_probabilities(id);
        let is_implied = || block.successors().eq(self.function.implied_successors(id));
        let is_needed = (shows_probabilities && !block.edges().is_empty())
            || (self.has(Change::DefaultsPrinted) && !is_implied());
        if !is_needed {
            return false;
        }
        let is_bare = block.edges().is_empty() && self.has(Change::TightEmptyBlocks);
        self.push(if is_bare { "  successors:" } else { "  successors: " });
        self.list(block.successors().zip(block.probabilities()), |printer, (to, share)| {
            printer.block_reference(to);
            if !printer.has(Change::BareProbabilities) {
                let percent = f64::from(share.0) * 100.0 / f64::from(Probability::CERTAIN.0);
                put!(printer, "({:#010x} / 0x80000000 = {percent:.2}%)", share.0);
            } else if shows_probabilities {
                put!(printer, "({:#010x})", share.0);
            }
        });
        self.end_line(None);
        true
    }

    /// Whether it printed a line.
    fn live_ins(&mut self, block: BlockId) -> bool {
        let live_ins = &self.function[block].live_ins;
        let are_shown = self.function.tracks_liveness()
            || self.has(Change::UntrackedLiveIns)
            || !self.has(Change::DollarRegisters);
        if live_ins.is_empty() || !are_shown {
            return false;
        }
        self.push("  liveins: ");
        self.list(live_ins, |printer, live_in| {
            printer.reg(live_in.reg.into());
            if live_in.lanes != u64::MAX {
                put!(printer, ":0x{:016X}", live_in.lanes);
            }
        });
        self.end_line(None);
        true
    }
}
