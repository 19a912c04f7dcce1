//! Checks a function: the types of operands, the shape of blocks, and dominance.

mod casts;
mod flow;
mod operands;

use passlens_source::Diagnostic;

use crate::limits::MAX_ERRORS;
use crate::{Function, InstId, Module, Printer};

/// An instruction, and the rule that it breaks.
type Fault = (InstId, &'static str);

/// The reader has checked that each use has the type of its definition; this checks the rest.
pub fn verify(module: &Module, function: &Function) -> Vec<Diagnostic> {
    let mistyped = function
        .insts()
        .filter_map(|id| Some((id, operands::check(module, function, &function[id]).err()?)));
    let faults: Vec<Fault> = mistyped.chain(flow::faults(function)).take(MAX_ERRORS).collect();
    let unfinished = function.blocks.keys().find(|&block| function.terminator(block).is_none());
    if faults.is_empty() && unfinished.is_none() {
        return vec![];
    }
    let mut printer = Printer::new(module, function);
    let mut diagnostics: Vec<_> = unfinished
        .map(|block| {
            Diagnostic::error(format!("`{}` has no terminator", printer.block_text(block)))
        })
        .into_iter()
        .collect();
    for (id, rule) in faults {
        let message = format!("{rule}: `{}`", printer.brief(id));
        diagnostics.push(Diagnostic::error(message).at(function.location(id)));
    }
    diagnostics
}

fn require(holds: bool, rule: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(rule) }
}
