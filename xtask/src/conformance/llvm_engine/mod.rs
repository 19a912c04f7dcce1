//! The LLVM engine, against the same programs run by lit in a shell.

mod cases;
mod masks;
mod shown;
mod source;
mod verdicts;

use anyhow::Result;
use passlens_engine::{Exploration, Pick, Request, Sibling};
use passlens_llvm::{Cancel, LlvmArgs, LlvmEngine, Origin};

use super::{Suite, TestFile};
use crate::oracle;

pub const SUITES: &[Suite] = &[
    Suite { name: "llvm-engine-tests", run: verdicts::of_other_passes },
    Suite { name: "llvm-engine-codegen", run: verdicts::of_codegen },
    Suite { name: "llvm-engine-cases", run: cases::run },
    Suite { name: "llvm-engine-masks", run: masks::run },
    Suite { name: "llvm-engine-source", run: source::run },
    Suite { name: "llvm-engine-shown", run: shown::run },
];

pub fn engine() -> Result<LlvmEngine> {
    let llvm = oracle::tool("llc")?.path.parent().into_iter().map(Into::into).collect();
    let llvm_jobs = rayon::current_num_threads() as u32;
    Ok(LlvmEngine::new(&LlvmArgs { llvm, llvm_jobs, llvm_seconds: 300, ..Default::default() })?)
}

fn explore(engine: &LlvmEngine, test: &TestFile) -> Result<Exploration> {
    let request = Request { name: test.name.clone(), source: test.text.clone(), pick: Pick::Auto };
    Ok(engine
        .explore(&request, None, &Origin::default(), &siblings_of(test), &Cancel::default())?
        .exploration)
}

fn siblings_of(test: &TestFile) -> impl Fn(&str) -> Option<Sibling> {
    let file = passlens_llvm::TestFile::new(&test.path);
    move |path| file.siblings()(path)
}

/// It has LLVM's steps, and no error.
fn opens(exploration: &Exploration) -> Result<(), String> {
    match exploration.diagnostics.iter().find(|diagnostic| diagnostic.is_error()) {
        Some(error) => Err(error.to_string()),
        None if exploration.trace.functions.iter().all(|it| it.steps.is_empty()) => {
            Err("no steps".into())
        }
        None => Ok(()),
    }
}
