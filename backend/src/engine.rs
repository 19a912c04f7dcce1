//! The choice between the built-in passes and an installed LLVM.

use std::fs;
use std::path::Path;

use anyhow::Result;
use passlens_engine::{BUILT_IN, Engine, Exploration, Request};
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

/// Without an LLVM, it is the built-in engine.
pub struct Chosen(Option<LlvmEngine>);

impl EngineArgs {
    pub fn open(&self) -> Result<Chosen> {
        let Choice::Llvm = self.engine else { return Ok(Chosen(None)) };
        // Every worker thread has to find a place in the queue.
        let llvm_queue = rayon::current_num_threads() as u32;
        let engine = LlvmEngine::new(&LlvmArgs { llvm_queue, ..self.llvm.clone() })?;
        if engine.versions().is_empty() {
            return Err(Error::NotInstalled.into());
        }
        Ok(Chosen(Some(engine)))
    }
}

impl Chosen {
    pub fn run_test(&self, path: &Path, text: &str) -> Result<TestResult> {
        self.ask(|engine| engine.run_test(&input::file_name(path), text, &siblings_of(path)))
    }

    pub fn explore(&self, path: &Path, request: &Request) -> Result<Exploration> {
        self.ask(|engine| engine.explore(request, &siblings_of(path)))
    }

    fn ask<T>(&self, request: impl FnOnce(&dyn Engine) -> T) -> Result<T> {
        match &self.0 {
            Some(llvm) => Ok(llvm.ask(None, &Cancel::default(), request)?),
            None => Ok(request(BUILT_IN)),
        }
    }
}

fn siblings_of(path: &Path) -> impl Fn(&str) -> Option<Vec<u8>> {
    |name| fs::read(path.with_file_name(name)).ok()
}
