//! The headers and bodies of functions.

use cranelift_entity::SecondaryMap;

use super::Printer;
use crate::{BlockId, Dialect, Function, GlobalId, Op, Value};

const COMMENT_COLUMN: usize = 50;

impl Printer<'_> {
    /// `define …` up to the brace for the current function, and `declare …` for any other.
    pub(crate) fn header(&mut self, id: GlobalId) {
        let (module, global) = (self.module, &self.module.globals[id]);
        let (Some(signature), Some((result, params, variadic))) =
            (global.signature(), module.types.as_function(global.ty))
        else {
            return;
        };
        let has_body = self.function.is_some_and(|function| function.global == id);
        self.put(if has_body { "define" } else { "declare" });
        self.attachments(if has_body { &[] } else { &global.metadata }, " ");
        let (late, early): (Vec<_>, Vec<_>) =
            global.qualifiers.iter().partition(|word| word.ends_with("unnamed_addr"));
        early.into_iter().chain(&signature.convention).for_each(|word| put!(self, " {word}"));
        self.attributes(signature.result_attributes);
        self.list((" ", " "), [result], Self::ty);
        self.global_name(id);
        let params = (0..).zip(params.iter().zip(&signature.param_attributes));
        self.list(("(", ""), params, |printer, (index, (&ty, &attributes))| {
            printer.ty(ty);
            printer.attributes(attributes);
            if has_body && printer.shows_param(index) {
                printer.list((" ", ""), [Value::Param(index)], Self::value);
            }
        });
        self.close_params(variadic);
        late.into_iter().for_each(|word| put!(self, " {word}"));
        if global.space != 0 || module.layout().program_space != 0 {
            put!(self, " addrspace({})", global.space);
        }
        self.function_attributes(global.attributes);
        self.properties(global, " ");
        self.attachments(if has_body { &global.metadata } else { &[] }, " ");
    }

    fn has_label_comments(&self) -> bool {
        self.dialect == Dialect::TypedPointers { label_comments: true }
    }

    fn shows_param(&self, index: u32) -> bool {
        !self.has_label_comments() || self.current().params[index as usize].name.is_some()
    }

    pub(super) fn definition(&mut self, function: &Function) {
        self.header(function.global);
        self.put(" {\n");
        let mut predecessors: SecondaryMap<BlockId, Vec<BlockId>> = SecondaryMap::new();
        for from in function.blocks.keys().rev() {
            function.successors(from).into_iter().for_each(|to| predecessors[to].push(from));
        }
        for block in function.blocks.keys() {
            self.block_label(block, &predecessors[block]);
            for id in function.insts_of(block) {
                self.starts.push((self.out.len(), id));
                self.put(if let Op::Debug { .. } = function[id].op { "    " } else { "  " });
                self.inst(id);
                self.put("\n");
            }
        }
        self.put("}\n");
    }

    fn block_label(&mut self, block: BlockId, predecessors: &[BlockId]) {
        let is_named = self.current().blocks[block].name.is_some();
        let name = self.text(|printer| printer.bare_block_name(block));
        if block == BlockId::ENTRY {
            return self.put_if(is_named, &format!("{name}:\n"));
        }
        let comment = if self.has_label_comments() && !is_named { "; <label>:" } else { "" };
        put!(self, "\n{:1$} ", format!("{comment}{name}:"), COMMENT_COLUMN - 1);
        let opening = if predecessors.is_empty() { "; No predecessors!" } else { "; preds = " };
        self.list((opening, "\n"), predecessors.iter().copied(), Self::block_name);
    }
}
