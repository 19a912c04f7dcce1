//! The whole modules of a compile, which the dumps of single functions leave out.

use std::collections::HashMap;

use passlens_base::trace::{Language, Snapshot, Step, Trace};

use super::{Clang, dumps, for_llvm};

const VECTORISER: &str = "loop-vectorize";
/// Each function has a module of its own there, so their size grows with the square of the file's.
const MOST_VECTORISER_INPUTS: usize = 32;

pub fn optimised(clang: Clang) -> Option<String> {
    clang.output(&["-emit-llvm".into()])
}

/// Gives the vectoriser's steps the modules that it got.
pub fn add_vectoriser_inputs(clang: Clang, trace: &mut Trace) {
    let is_its = |step: &Step| step.pass.is(VECTORISER);
    let subjects = trace.functions.iter().filter(|function| function.steps.iter().any(is_its));
    let subjects: Vec<String> = subjects.map(|function| function.name.clone()).collect();
    let is_affordable = clang.is_lazy() && subjects.len() <= MOST_VECTORISER_INPUTS;
    let Some(only) = dumps::only(&subjects).filter(|_| is_affordable) else { return };
    let before = format!("print-before={VECTORISER}");
    let mut flags = for_llvm([&before, &only, &dumps::into_files(), "print-module-scope"]);
    flags.push("-emit-llvm".into());
    let run = clang.run(&flags);

    let dumps: Vec<_> = dumps::in_files(&run).into_iter().map(String::from_utf8_lossy).collect();
    let dumps = dumps.iter().filter(|_| run.succeeded());
    let inputs: HashMap<&str, &str> = dumps.filter_map(|dump| subject_and_module(dump)).collect();
    for function in &mut trace.functions {
        let step = function.steps.iter_mut().find(|step| is_its(step));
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
