//! `lens-asm`: assembly in the syntax that `llc` prints for ELF and Mach-O.
//!
//! Each instruction becomes a line that keeps its id, so the views can tie the two together.
//!
//! ```text
//! before                        after
//! $q0 = VADDv4i32 $q0, $q1      vadd.i32 q0, q0, q1
//! BX_RET                        bx lr
//! ```
//!
//! 1. Print the function's directives and its label.
//! 2. Print each block, with a label if a branch names it. Where a load would no longer reach its
//!    constant, print the pool there, with a jump around it.
//! 3. Print the rest of the pool, and the closing directives.

mod core;
mod data;
mod names;
mod neon;
pub mod rules;

use crate::arm::ArmSubtarget;
pub use data::{file_end, file_start};
use names::Names;
use passlens_base::trace::{Language, Reason, Snapshot};
use passlens_ir as ir;
use passlens_isa::op;
use passlens_mir::{Function, InstId, Operand, Symbol};
use passlens_pass::{Context, Refusal};

/// A `vldr` reaches 1020 bytes; the rest is room for an IT block and its padding.
const POOL_REACH: usize = 960;

pub fn run(
    module: &ir::Module,
    function: &Function,
    context: &mut Context,
) -> Result<Snapshot, Refusal> {
    let names = Names::new(module, function, context.subtarget);
    let mut printer =
        Printer { names, function, lines: vec![], pending: vec![], bytes_since_use: 0 };
    printer.header(module);
    for &block in function.blocks() {
        let is_target = function[block].predecessors().iter().any(|&from| {
            let mut branches = function
                .insts_backwards(from)
                .take_while(|&id| function[id].opcode.is_terminator());
            branches.any(|id| function[id].operands.contains(&Operand::Block(block)))
        });
        if is_target {
            printer.line(format!("{}:", printer.names.block(block)));
        } else if context.options.switch("asm-verbose", true) {
            printer.line(format!("@ %{}:", function[block].label()));
        }
        function.insts(block).try_for_each(|id| printer.instruction(id, context))?;
    }
    printer.pool();
    printer.footer();
    let (text, instructions): (Vec<_>, _) = printer.lines.into_iter().unzip();
    Ok(Snapshot { language: Language::Assembly, text: text.join("\n") + "\n", instructions })
}

struct Printer<'a> {
    names: Names<'a>,
    function: &'a Function,
    lines: Vec<(String, Option<InstId>)>,
    /// The constants that have been used since the last pool, and how far back the first use is.
    pending: Vec<u32>,
    bytes_since_use: usize,
}

impl Printer<'_> {
    fn line(&mut self, text: impl Into<String>) {
        self.lines.push((text.into(), None));
    }

    fn header(&mut self, module: &ir::Module) {
        let (subtarget, name) = (self.names.subtarget, self.names.symbol(&self.function.name));
        if module
            .global(&self.function.name)
            .is_none_or(|global| !module.globals[global].is_local())
        {
            self.line(format!("\t.globl\t{name}"));
        }
        self.line(format!("\t.p2align\t{}", if subtarget.is_thumb() { 1 } else { 2 }));
        if !subtarget.is_mach_o() {
            self.line(format!("\t.type\t{name},%function"));
        }
        self.line(format!("\t.code\t{}", if subtarget.is_thumb() { 16 } else { 32 }));
        match (subtarget.is_thumb(), subtarget.is_mach_o()) {
            (true, true) => self.line(format!("\t.thumb_func\t{name}")),
            (true, false) => self.line("\t.thumb_func"),
            (false, _) => {}
        }
        self.line(format!("{name}:"));
    }

    fn footer(&mut self) {
        if !self.names.subtarget.is_mach_o() {
            let (name, end) = (self.names.symbol(&self.function.name), self.names.end());
            self.line(format!("{end}:"));
            self.line(format!("\t.size\t{name}, {end}-{name}"));
        }
    }

    fn instruction(&mut self, id: InstId, context: &mut Context) -> Result<(), Refusal> {
        let inst = &self.function[id];
        if matches!(inst.opcode, op::KILL | op::IMPLICIT_DEF) {
            return Ok(());
        }
        let is_in_it_block = inst.reads(crate::arm::reg::ITSTATE);
        if self.bytes_since_use + 8 * self.pending.len() > POOL_REACH && !is_in_it_block {
            let after = self.names.after_pool();
            self.line(format!("\tb\t{after}"));
            self.pool();
            self.line(format!("{after}:"));
            let message = "A constant pool stands in the code here, because a load would not reach one at the end.";
            context.reason(Reason::applied(&rules::CONSTANT_ISLAND, message).about([id]));
        }
        for address in inst.operands.iter().filter_map(Operand::address) {
            if let Symbol::Constant(index) = address.symbol
                && !self.pending.contains(&index)
            {
                self.pending.push(index);
            }
        }
        self.bytes_since_use += if self.pending.is_empty() { 0 } else { 4 };
        let text = core::print(inst, &self.names).or_else(|| neon::print(inst, &self.names));
        let text = text
            .ok_or_else(|| Refusal(format!("it has no assembly for `{}`", inst.opcode.name())))?;
        self.lines.push((format!("\t{text}"), Some(id)));
        Ok(())
    }

    fn pool(&mut self) {
        if !self.pending.is_empty() {
            self.line("\t.p2align\t2");
        }
        for index in std::mem::take(&mut self.pending) {
            self.line(format!("{}:", self.names.constant(index)));
            for word in
                data::pool_words(&self.function.constants[index as usize].value, &self.names)
            {
                self.line(format!("\t.long\t{word}"));
            }
        }
        self.names.pool_number += 1;
        self.bytes_since_use = 0;
    }
}
