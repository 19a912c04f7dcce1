//! The whole modules of a compile, which the dumps of single functions leave out.

use passlens_base::trace::{Step, Trace};
use passlens_engine::{LoopPass, ModuleText, Notice};

use super::{Clang, dumps, for_llvm};
use crate::explore::contexts::Shown;
use crate::{Depth, Finished};

/// Each function has a module of its own there, so their size grows with the square of the file's.
const MOST_VECTORISER_INPUTS: usize = 64;

/// Gives the trace its module and, if they are wanted, its steps their contexts. `traced` is the
/// run that printed `symbols`, and `at_start` its first module.
pub fn add(
    clang: Clang,
    trace: &mut Trace,
    traced: &Finished,
    at_start: Option<&str>,
    symbols: &[String],
) -> Option<Notice> {
    let mut flags = vec!["-emit-llvm".into()];
    flags.extend(
        (at_start.is_none() && clang.is_lazy()).then(dumps::of_first_module).into_iter().flatten(),
    );
    let run = Some(clang.run(&flags)).filter(Finished::succeeded)?;
    let in_file = || Some(String::from_utf8_lossy(dumps::in_files(&run).first()?).into_owned());
    let first = at_start.map(str::to_owned).or_else(in_file).unwrap_or_default();
    let last = String::from_utf8_lossy(&run.output.stdout);
    trace.module = Some(with_types_of(&first, &last));
    if clang.job.scope.depth < Depth::Context {
        return None;
    }
    let said = String::from_utf8_lossy(&traced.output.stderr);
    let only = dumps::only(symbols);
    let changes = Some(clang.job.changes_in(&said)).filter(|numbers| !numbers.is_empty());
    let changes = changes.unwrap_or_else(|| dumps::changes_in_files(traced));
    let shown = Shown { texts: vec![&first, &said, &last], changes, is_filtered: only.is_some() };
    let rerun = |flags: &[String]| {
        clang.run(&for_llvm(flags.iter().chain(&only).chain([&dumps::into_files()])))
    };
    clang.job.add_contexts(trace, &shown, &rerun)
}

/// The first dumps name types that the optimised module no longer has.
pub fn with_types_of(first: &str, last: &str) -> String {
    format!("{last}{}", ModuleText::new(first).types_missing_from(&ModuleText::new(last)))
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
