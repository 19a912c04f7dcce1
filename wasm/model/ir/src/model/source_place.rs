//! Where in the program's source an instruction or a function is from, by its debug information.

use super::{Attachment, Function, Inst, Metadata, Module, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourcePlace<'a> {
    pub file: Option<&'a str>,
    pub line: u32,
}

impl Module {
    /// For inlined code, the innermost place. Line 0, for what the compiler made up, is none.
    pub fn source_place<'a>(&'a self, inst: &'a Inst) -> Option<SourcePlace<'a>> {
        let location = self.debug_node(&inst.metadata)?;
        let line = literal(location, "line")?.parse().ok().filter(|&line| line != 0)?;
        let scope = location.field("scope").and_then(|scope| self.node(scope));
        Some(SourcePlace { file: scope.and_then(|scope| self.file_of(scope)), line })
    }

    pub fn source_file_of(&self, function: &Function) -> Option<&str> {
        self.file_of(self.debug_node(&self.globals[function.global].metadata)?)
    }

    fn debug_node<'a>(&'a self, attachments: &'a [Attachment]) -> Option<&'a Node> {
        self.node(&attachments.iter().find(|attachment| attachment.kind == "dbg")?.node)
    }

    fn file_of<'a>(&'a self, scope: &'a Node) -> Option<&'a str> {
        Some(literal(self.node(scope.field("file")?)?, "filename")?.trim_matches('"'))
    }
}

fn literal<'a>(node: &'a Node, label: &str) -> Option<&'a str> {
    if let Metadata::Literal(text) = node.field(label)? { Some(text) } else { None }
}
