//! Old IR or MIR, in LLVM 22's spelling.

use passlens_lit::Script;
use passlens_mir::ReadOptions;
use passlens_source::{Diagnostic, Format};
use schemars::JsonSchema;
use serde::Serialize;

use crate::Invocation;
use crate::admit::admit;
use crate::explore::command_in_comment;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Upgrade {
    pub text: String,
    /// What could not be upgraded, located in the old text.
    pub diagnostics: Vec<Diagnostic>,
}

/// Respells old IR or MIR as LLVM 22 does.
pub fn upgrade(source: &str) -> Upgrade {
    let unchanged = |fault| Upgrade { text: source.to_owned(), diagnostics: vec![fault] };
    let tidy = match admit(source) {
        Ok(tidy) => tidy,
        Err(refusal) => return unchanged(refusal),
    };
    let (text, diagnostics) = match tidy.format {
        Format::C => {
            return unchanged(Diagnostic::error("this is C; only IR and MIR are upgraded"));
        }
        Format::Mir => passlens_mir::upgrade(&tidy.text, &target_named_in(&tidy.text)),
        Format::Ir | Format::Other => passlens_ir::upgrade(&tidy.text),
    };
    Upgrade { text, diagnostics: tidy.with_own(diagnostics) }
}

/// Operands changed from release to release, so MIR cannot be upgraded without its target.
fn target_named_in(text: &str) -> ReadOptions {
    let script = Script::parse("input.mir", text);
    let calls = script.runs.iter().flat_map(|run| run.commands()).filter_map(Invocation::of);
    let mut calls = calls.chain(command_in_comment(text));
    let call = calls.find(|call| call.has("mtriple") || call.has("march"));
    call.as_ref().map(Invocation::read_options).unwrap_or_default()
}
