//! Reads a snapshot of either machine language.

use passlens_base::source::Diagnostic;
use passlens_base::trace::{Language, Snapshot};
use passlens_isa::Target;

use super::dump::as_mir;
use super::read_body;
use crate::Function;

/// `None` for IR and assembly. The instructions know their lines, counted from 1.
pub fn read_snapshot(
    snapshot: &Snapshot,
    triple: Option<&str>,
) -> Option<(Function, Vec<Diagnostic>)> {
    let target = triple.and_then(Target::from_triple);
    let text = match snapshot.language {
        Language::Mir => &snapshot.text,
        Language::MachineDump => &as_mir(&snapshot.text, target),
        Language::Ir | Language::Assembly => return None,
    };
    Some(read_body(text, if triple.is_some() { target } else { target_of_opcodes(text) }))
}

/// A log of machine passes alone names no triple.
fn target_of_opcodes(body: &str) -> Option<Target> {
    let function = read_body(body, None).0;
    let mut fitting = Target::all().filter(|target| {
        let mut names = function.all_insts().map(|id| function.names.opcode(function[id].opcode));
        names.all(|name| target.opcode(name).is_some())
    });
    fitting.next().filter(|_| fitting.next().is_none())
}
