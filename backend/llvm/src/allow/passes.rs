//! The passes that a pipeline may name: all but a few.

use super::{has_refused_word, is_in};
use crate::install::{Installation, Program};

/// Words of the pipeline's own syntax, and passes that `opt` does not list in every release.
const ALWAYS_KNOWN: &str = "cgscc coro-cond default devirt function invalidate loop loop-mssa lto \
    lto-pre-link machine-function module repeat require thinlto thinlto-pre-link";

/// Each name, with its parameters.
pub fn elements(pipeline: &str) -> impl Iterator<Item = (&str, &str)> {
    let elements = pipeline.split([',', '(', ')']).map(str::trim).filter(|it| !it.is_empty());
    elements.map(|element| element.split_at(element.find('<').unwrap_or(element.len())))
}

pub fn check(pipeline: &str) -> Result<(), String> {
    let uses_files = |(name, parameters): &(&str, &str)| {
        has_refused_word(name) || parameters.contains('/') || parameters.contains("filename")
    };
    elements(pipeline).find(uses_files).map_or(Ok(()), |(name, parameters)| {
        Err(format!("the pass `{name}{parameters}` is not allowed: it reads or writes files"))
    })
}

/// `llc` prints no list of its passes, and itself refuses any that it does not have.
pub fn exist(llvm: &Installation, program: &Program, pipeline: &str) -> Result<(), String> {
    let is_unknown = |(name, _): &(&str, &str)| {
        program.name() == "opt" && !is_in(ALWAYS_KNOWN, name) && !llvm.lists_pass(name)
    };
    let complain = |(name, _)| Err(format!("{} lists no pass `{name}`", llvm.info.title));
    elements(pipeline).find(is_unknown).map_or(Ok(()), complain)
}
