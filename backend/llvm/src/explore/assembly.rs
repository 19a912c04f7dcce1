//! The last step of a function: from machine code to the assembly that `llc` or clang prints.

use std::collections::BTreeMap;

use passlens_base::trace::{Engine, Language, PassName, Snapshot, Step, Trace};

const BEGIN: &str = " -- Begin function ";
const END: &str = " -- End function";

/// The symbol and the text of each function in verbose assembly.
pub fn functions(assembly: &str) -> impl Iterator<Item = (&str, &str)> {
    assembly.split(BEGIN).skip(1).filter_map(body)
}

pub(super) fn append_steps(trace: &mut Trace, assembly: &str) {
    let bodies: BTreeMap<&str, &str> = functions(assembly).collect();
    let pass = PassName { id: "asm-printer".into(), title: "Assembly Printer".into() };
    for function in &mut trace.functions {
        let (Some(body), Some(last)) =
            (bodies.get(function.name.trim_start_matches('\x01')), function.steps.last())
        else {
            continue;
        };
        let snapshot =
            Snapshot { language: Language::Assembly, text: (*body).into(), instructions: vec![] };
        let step =
            Step::new(pass.clone(), Engine::Log, last.after, trace.snapshots.intern(snapshot));
        function.steps.push(step);
    }
}

/// A function's name, and its lines from its label on.
fn body(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.split_once(END)?.0.split_once('\n')?;
    let is_directive = |line: &&str| line.starts_with(char::is_whitespace);
    let start: usize = rest.split_inclusive('\n').take_while(is_directive).map(str::len).sum();
    Some((name.trim(), rest.get(start..=rest.rfind('\n')?)?))
}
