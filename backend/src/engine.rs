//! The choice between the built-in passes and an installed LLVM.

use std::fs;
use std::path::Path;

use anyhow::Result;
use passlens_engine::{Exploration, Request};
use passlens_lit::TestResult;
use passlens_llvm::{Cancel, Error, LlvmArgs, LlvmEngine};

use crate::input;

#[derive(clap::Args)]
pub struct EngineArgs {
    /// What runs `llc` and `opt`. Of several LLVMs, the first is used.
    #[arg(long, default_value = "builtin")]
    engine: Choice,
    #[command(flatten)]
    llvm: LlvmArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    Builtin,
    Llvm,
}

pub enum Engine {
    Builtin,
    Llvm(Box<LlvmEngine>),
}

impl EngineArgs {
    pub fn open(&self) -> Result<Engine> {
        let Choice::Llvm = self.engine else { return Ok(Engine::Builtin) };
        // Every worker thread has to find a place in the queue.
        let llvm_queue = rayon::current_num_threads() as u32;
        let engine = LlvmEngine::new(&LlvmArgs { llvm_queue, ..self.llvm.clone() })?;
        if engine.versions().is_empty() {
            return Err(Error::NotInstalled.into());
        }
        Ok(Engine::Llvm(Box::new(engine)))
    }
}

impl Engine {
    pub fn run_test(&self, path: &Path, text: &str) -> Result<TestResult> {
        let (name, siblings) = (input::file_name(path), siblings_of(path));
        Ok(match self {
            Self::Builtin => passlens_engine::run_test(&name, text, &siblings),
            Self::Llvm(llvm) => llvm.run_test(&name, text, None, &siblings, &Cancel::default())?,
        })
    }

    pub fn explore(&self, path: &Path, request: &Request) -> Result<Exploration> {
        let Self::Llvm(llvm) = self else { return Ok(passlens_engine::explore(request)) };
        Ok(llvm.explore(request, None, &siblings_of(path), &Cancel::default())?.exploration)
    }
}

fn siblings_of(path: &Path) -> impl Fn(&str) -> Option<Vec<u8>> {
    |name| fs::read(path.with_file_name(name)).ok()
}
