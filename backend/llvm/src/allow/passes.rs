//! The passes that a pipeline may name: those that the installation has, less a few.

use super::{has_refused_word, is_in};
use crate::install::{Installation, Program};

/// Words of the pipeline's own syntax, and passes that `opt` does not list in every release.
const ALWAYS_KNOWN: &str = "cgscc coro-cond default devirt function invalidate loop loop-mssa lto \
    lto-pre-link machine-function module repeat require thinlto thinlto-pre-link";

pub fn check(llvm: &Installation, program: &Program, pipeline: &str) -> Result<(), String> {
    let elements = pipeline.split([',', '(', ')']).map(str::trim).filter(|it| !it.is_empty());
    for element in elements {
        let (name, parameters) = element.split_once('<').unwrap_or((element, ""));
        let names_a_file = parameters.contains('/') || parameters.contains("filename");
        if has_refused_word(name) || names_a_file {
            return Err(format!("the pass `{element}` is not allowed: it reads or writes files"));
        }
        // `llc` prints no list of its passes, and itself refuses any that it does not have.
        if program.name() == "opt" && !is_in(ALWAYS_KNOWN, name) && !llvm.lists_pass(name) {
            return Err(format!("{} lists no pass `{name}`", llvm.info.title));
        }
    }
    Ok(())
}
