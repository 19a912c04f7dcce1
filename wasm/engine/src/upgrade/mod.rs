//! Old IR or MIR, in LLVM 22's spelling.

mod checks;
mod typed_pointers;

use crate::{BUILT_IN, built_in::invocation};
use std::collections::BTreeSet;

use checks::Checks;
use passlens_base::source::{Diagnostic, Format, Location};
use passlens_lit::{DirectiveStatus, Script};
use passlens_mir::ReadOptions;
use schemars::JsonSchema;
use serde::Serialize;

use crate::admit::admit;
use crate::explore::command_in_comment;
use crate::{Invocation, run_test};

const MOST_LEFTOVERS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Upgrade {
    pub text: String,
    /// What could not be upgraded, located in the old text.
    pub diagnostics: Vec<Diagnostic>,
}

/// Respells old IR or MIR as LLVM 22 does, and its CHECK lines with it.
pub fn upgrade(source: &str) -> Upgrade {
    respell(source, |old, code, diagnostics| {
        let checks = Checks::of(old, &target_named_in(old));
        let new = checks.respell(&code);
        if new != old {
            diagnostics.extend(leftovers(&checks, old, &new));
            diagnostics.sort_by_key(|diagnostic| diagnostic.location);
        }
        new
    })
}

/// Respells only what `llc` and `opt` read. Comments stay as they are.
pub fn upgrade_code(source: &str) -> String {
    respell(source, |_, code, _| code).text
}

/// `finish` gets the old text and the one with upgraded code.
fn respell(
    source: &str,
    finish: impl FnOnce(&str, String, &mut Vec<Diagnostic>) -> String,
) -> Upgrade {
    let unchanged = |fault| Upgrade { text: source.to_owned(), diagnostics: vec![fault] };
    let tidy = match admit(source) {
        Ok(tidy) => tidy,
        Err(refusal) => return unchanged(refusal),
    };
    let (code, mut diagnostics) = match tidy.format {
        Format::C => {
            return unchanged(Diagnostic::error("this is C; only IR and MIR are upgraded"));
        }
        Format::Mir => passlens_mir::upgrade(&tidy.text, &target_named_in(&tidy.text)),
        Format::Ir | Format::Other => passlens_ir::upgrade(&tidy.text),
    };
    let is_unreadable = code == tidy.text && diagnostics.iter().any(Diagnostic::is_error);
    let text = if is_unreadable { code } else { finish(&tidy.text, code, &mut diagnostics) };
    Upgrade { text, diagnostics: tidy.with_own(diagnostics) }
}

/// The CHECK lines that held and now fail, and those that still look old.
fn leftovers(checks: &Checks, old: &str, new: &str) -> Vec<Diagnostic> {
    let directives = |text: &str| {
        let runs = run_test("input", text, &|_| None).runs.into_iter();
        runs.flat_map(|run| run.checks).flat_map(|report| report.directives)
    };
    let broken: BTreeSet<u32> = (directives(old).zip(directives(new)))
        .filter(|(old, new)| old.status == DirectiveStatus::Passed && new.status.is_failure())
        .filter_map(|(old, _)| Some(old.location?.line))
        .collect();
    let of_line = |(number, line)| {
        let diagnostic = if broken.contains(&number) {
            Diagnostic::error("this CHECK line could not be respelled, and fails once upgraded")
        } else if checks.stays_old(line) {
            Diagnostic::warning("this CHECK line keeps an old spelling; respell it by hand")
        } else {
            return None;
        };
        Some(diagnostic.at(Location::whole_line(number, line)))
    };
    (1..).zip(old.lines()).filter_map(of_line).take(MOST_LEFTOVERS).collect()
}

/// Operands changed from release to release, so MIR cannot be upgraded without its target.
fn target_named_in(text: &str) -> ReadOptions {
    let script = Script::parse("input.mir", text);
    let calls = script.runs.iter().flat_map(|run| run.commands()).filter_map(Invocation::of);
    let commented = command_in_comment(text, BUILT_IN.programs());
    let mut calls = calls.chain(commented.and_then(|words| invocation(&words).ok()));
    let call = calls.find(|call| call.has("mtriple") || call.has("march"));
    call.as_ref().map(Invocation::read_options).unwrap_or_default()
}
