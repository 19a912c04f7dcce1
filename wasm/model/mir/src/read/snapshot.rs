//! Reads a snapshot of either machine language.

use passlens_base::source::Diagnostic;
use passlens_base::trace::{Language, Snapshot};
use passlens_isa::Target;

use super::dump::as_mir;
use super::{read_body, read_body_for};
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
    let target = if triple.is_some() { target } else { target_of_names(text) };
    Some(read_body_for(text, target, triple))
}

/// A log of machine passes alone names no triple. Each target that is tried costs its tables, so
/// the first that has all the names is taken.
fn target_of_names(body: &str) -> Option<Target> {
    let function = read_body(body, None).0;
    let names = &function.names;
    let fits = |target: &Target| {
        names.opcodes.iter().all(|name| target.opcode(name).is_some())
            && names.regs.iter().all(|name| target.reg(name).is_some())
    };
    Target::all().filter(|_| !names.opcodes.is_empty()).find(fits)
}
