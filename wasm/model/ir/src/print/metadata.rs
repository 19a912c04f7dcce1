//! Metadata.

use super::Printer;
use super::slots::is_always_inline;
use crate::{Attachment, Metadata, Node};

/// The kinds of attachment that LLVM prints first, in this order.
const FIXED_KINDS: &str = "dbg tbaa prof fpmath range tbaa.struct invariant.load alias.scope \
    noalias nontemporal llvm.mem.parallel_loop_access nonnull dereferenceable \
    dereferenceable_or_null make.implicit unpredictable invariant.group align llvm.loop type \
    section_prefix absolute_symbol associated callees irr_loop llvm.access.group callback \
    llvm.preserve.access.index vcall_visibility noundef annotation nosanitize func_sanitize exclude \
    memprof callsite kcfi_type pcsections DIAssignID coro.outside.frame mmra noalias.addrspace \
    callee_type nofree captures alloc_token implicit.ref";

pub(super) fn in_order(attachments: &[Attachment]) -> Vec<&Attachment> {
    let mut sorted: Vec<_> = attachments.iter().collect();
    sorted.sort_by_key(|one| {
        FIXED_KINDS.split(' ').position(|kind| kind == one.kind).unwrap_or(usize::MAX)
    });
    sorted
}

impl Printer<'_> {
    pub(super) fn attachments(&mut self, attachments: &[Attachment], separator: &str) {
        for Attachment { kind, node } in in_order(attachments) {
            put!(self, "{separator}!{kind} ");
            self.metadata(node);
        }
    }

    pub(super) fn metadata(&mut self, metadata: &Metadata) {
        match metadata {
            Metadata::Null => self.put("null"),
            Metadata::Ref(written) => match self.module.node(metadata) {
                Some(node) if self.renumbering.is_some() && is_always_inline(node) => {
                    self.inline_node(node);
                }
                _ => put!(self, "!{}", self.node_number(*written)),
            },
            Metadata::Text(text) => put!(self, "!\"{text}\""),
            Metadata::Value(value) => self.typed(*value),
            Metadata::Node(node) => self.node(node),
            Metadata::Literal(text) => self.put(text),
            Metadata::List(items) => self.list(("{", "}"), items, Self::metadata),
        }
    }

    /// These hold numbers and values alone; a reference among them could lead round in a circle.
    fn inline_node(&mut self, node: &Node) {
        let renumbering = self.renumbering.take();
        self.node(node);
        self.renumbering = renumbering;
    }

    fn node_number(&self, written: u32) -> u32 {
        let new = self.renumbering.as_ref().and_then(|numbers| numbers.node_numbers.get(&written));
        new.copied().unwrap_or(written)
    }

    pub(crate) fn node(&mut self, node: &Node) {
        self.put_if(node.distinct, "distinct ");
        put!(self, "!{}", node.kind.as_deref().unwrap_or(""));
        let brackets = if node.kind.is_some() { ("(", ")") } else { ("{", "}") };
        self.list(brackets, &node.fields, |printer, field| {
            field.label.iter().for_each(|label| put!(printer, "{label}: "));
            printer.metadata(&field.value);
        });
    }

    pub(super) fn named_metadata(&mut self) {
        for (name, operands) in &self.module.named_metadata {
            self.list((&format!("!{name} = !{{"), "}\n"), operands, Self::metadata);
        }
    }

    pub(super) fn numbered_metadata(&mut self) {
        for written in self.renumbering.as_ref().map_or(vec![], |numbers| numbers.nodes.clone()) {
            put!(self, "!{} = ", self.node_number(written));
            self.node(&self.module.metadata[&written]);
            self.put("\n");
        }
    }
}
