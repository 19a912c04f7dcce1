//! The command for an input that has no RUN line to follow.

use passlens_base::source::{Format, Tidy};
use passlens_engine::{Invocation, Tool, module_triple};
use passlens_lit::split_words;

use crate::allow;
use crate::install::Installation;

pub fn check(llvm: &Installation, words: &[String]) -> Result<Invocation, String> {
    let (name, args) = words.split_first().ok_or("the command is empty")?;
    let tool = Tool::named(name).ok_or(format!("give `llc`, `opt` or `clang`, not `{name}`"))?;
    let program = llvm.program(name)?;
    let allowed = allow::check(llvm, program, args)?;
    Ok(Invocation { tool, inputs: vec![], flags: allowed.flags })
}

/// The usual command for such a text.
pub fn usual_for(Tidy { text, format, .. }: &Tidy) -> Result<Vec<String>, String> {
    split_words(match format {
        Format::Mir => "llc -run-pass=none",
        Format::Ir if module_triple(text).is_some() => "llc -O2",
        Format::Ir => "opt -O2",
        _ => return Err("this is not IR, MIR or C; a command would say what it is".into()),
    })
}
