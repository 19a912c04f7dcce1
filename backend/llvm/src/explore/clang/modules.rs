//! The whole modules of a compile, which the dumps of single functions leave out.

use passlens_base::trace::{Step, Trace};
use passlens_engine::LoopPass;

use super::{Clang, dumps, for_llvm};

/// Each function has a module of its own there, so their size grows with the square of the file's.
const MOST_VECTORISER_INPUTS: usize = 64;

pub fn optimised(clang: Clang) -> Option<String> {
    clang.output(&["-emit-llvm".into()])
}

/// Each function's name, with the module that the vectoriser was given for it.
pub fn vectoriser_inputs(clang: Clang, trace: &Trace) -> Vec<(String, String)> {
    let pass = LoopPass::Vectoriser.id();
    let is_its = |step: &Step| step.pass.is(pass);
    let subjects = trace.functions.iter().filter(|function| function.steps.iter().any(is_its));
    let subjects: Vec<String> = subjects.map(|function| function.name.clone()).collect();
    let is_affordable = clang.is_lazy() && subjects.len() <= MOST_VECTORISER_INPUTS;
    let Some(only) = dumps::only(&subjects).filter(|_| is_affordable) else { return vec![] };
    let before = format!("print-before={pass}");
    let mut flags = for_llvm([&before, &only, &dumps::into_files(), "print-module-scope"]);
    flags.push("-emit-llvm".into());
    let run = clang.run(&flags);
    let dumps = dumps::in_files(&run).into_iter().filter(|_| run.succeeded());
    dumps.filter_map(|dump| subject_and_module(&String::from_utf8_lossy(dump))).collect()
}

fn subject_and_module(dump: &str) -> Option<(String, String)> {
    let (banner, module) = dump.split_once('\n')?;
    Some((banner.split_once(" on ")?.1.strip_suffix(" ***")?.into(), module.into()))
}
