//! The whole modules of a compile, which the dumps of single functions leave out.

use std::collections::HashMap;

use passlens_base::trace::{Language, Snapshot, Trace};

use super::{Clang, dumps, for_llvm};

const VECTORISER: &str = "loop-vectorize";
/// Each function has a module of its own there, so their size grows with the square of the file's.
const MOST_VECTORISER_INPUTS: usize = 32;

/// Adds the optimised module and, if `for_vectoriser`, the module that the vectoriser was given.
pub fn add(clang: Clang, trace: &mut Trace, for_vectoriser: bool) {
    let mut flags = vec!["-emit-llvm".to_owned()];
    let subjects =
        trace.functions.iter().filter(|it| it.steps.iter().any(|step| step.pass.is(VECTORISER)));
    let subjects: Vec<String> = subjects.map(|function| function.name.clone()).collect();
    if for_vectoriser
        && clang.is_lazy()
        && subjects.len() <= MOST_VECTORISER_INPUTS
        && let Some(only) = dumps::only(&subjects)
    {
        let before = format!("print-before={VECTORISER}");
        flags.extend(for_llvm([&before, &only, &dumps::into_files(), "print-module-scope"]));
    }
    let run = clang.run(&flags);
    if !run.succeeded() {
        return;
    }
    trace.module = Some(String::from_utf8_lossy(&run.output.stdout).into_owned());
    let dumps: Vec<_> = dumps::in_files(&run).into_iter().map(String::from_utf8_lossy).collect();
    let inputs: HashMap<&str, &str> =
        dumps.iter().filter_map(|dump| subject_and_module(dump)).collect();
    for function in &mut trace.functions {
        let step = function.steps.iter_mut().find(|step| step.pass.is(VECTORISER));
        if let Some((step, &text)) = step.zip(inputs.get(function.name.as_str())) {
            let module =
                Snapshot { language: Language::Ir, text: text.into(), instructions: vec![] };
            step.module = Some(trace.snapshots.intern(module));
        }
    }
}

fn subject_and_module(dump: &str) -> Option<(&str, &str)> {
    let (banner, module) = dump.split_once('\n')?;
    Some((banner.split_once(" on ")?.1.strip_suffix(" ***")?, module))
}
