//! The choice between the built-in passes and an installed LLVM.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use passlens_base::source::{Format, tidy};
use passlens_engine::{BUILT_IN, Exploration, Request};
use passlens_lit::TestResult;
use passlens_llvm::{Cancel, Depth, Error, Functions, LlvmArgs, LlvmEngine, Origin, Scope};

use crate::input;
use crate::source::is_ir_or_mir;

#[derive(clap::Args)]
pub struct EngineArgs {
    /// What runs `llc` and `opt`. Of several LLVMs, the first is used [default: builtin, or llvm
    /// for C and C++]
    #[arg(long)]
    engine: Option<Choice>,
    #[command(flatten)]
    llvm: LlvmArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Choice {
    Builtin,
    Llvm,
}

/// The scope of a command's `--function`.
pub fn scope_of(function: Option<&str>, depth: Depth) -> Scope {
    Scope {
        functions: function.map_or(Functions::All, |name| Functions::Named(name.into())),
        depth,
    }
}

/// Without an LLVM, it is the built-in engine.
pub struct Chosen(Option<LlvmEngine>);

impl EngineArgs {
    pub fn open(&self) -> Result<Chosen> {
        let Some(Choice::Llvm) = self.engine else { return Ok(Chosen(None)) };
        Ok(Chosen(Some(self.start(self.llvm.clone())?)))
    }

    /// For C and C++. Files are compiled on all cores.
    pub fn open_llvm(&self) -> Result<LlvmEngine> {
        let is_built_in = matches!(self.engine, Some(Choice::Builtin));
        ensure!(!is_built_in, "the built-in engine compiles no C or C++; leave out `--engine`");
        let llvm_jobs = self.llvm.llvm_jobs.max(rayon::current_num_threads() as u32);
        let engine = self.start(LlvmArgs { llvm_jobs, ..self.llvm.clone() });
        match engine {
            Err(Error::NotInstalled) => Err(Error::NoClang.into()),
            Ok(engine) if !engine.versions().iter().any(|it| it.has_clang) => {
                Err(Error::NoClang.into())
            }
            engine => Ok(engine?),
        }
    }

    fn start(&self, args: LlvmArgs) -> Result<LlvmEngine, Error> {
        // Every worker thread has to find a place in the queue.
        let llvm_queue = rayon::current_num_threads() as u32;
        let engine = LlvmEngine::with_default(&LlvmArgs { llvm_queue, ..args })?;
        if engine.versions().is_empty() { Err(Error::NotInstalled) } else { Ok(engine) }
    }

    /// Source code implies the LLVM engine.
    pub fn explore(
        &self,
        path: &Path,
        request: &Request,
        scope: &Scope,
        origin: &Origin,
    ) -> Result<Exploration> {
        let is_source = origin.command().is_some()
            || passlens_llvm::is_source_or_header(path)
            || !is_ir_or_mir(path) && tidy(&request.source).format == Format::C;
        let llvm = if is_source { Some(self.open_llvm()?) } else { self.open()?.0 };
        let Some(llvm) = llvm else { return Ok(BUILT_IN.explore(request, &siblings_of(path))) };
        let version = llvm.versions().into_iter().find(|it| it.has_clang || !is_source);
        let version = version.as_ref().map(|it| it.id.as_str());
        let (siblings, cancel) = (siblings_of(path), Cancel::default());
        Ok(llvm.explore_part(request, scope, version, origin, &siblings, &cancel)?.exploration)
    }
}

impl Chosen {
    pub fn run_test(&self, path: &Path, text: &str) -> Result<TestResult> {
        let (name, siblings) = (input::file_name(path), siblings_of(path));
        match &self.0 {
            Some(llvm) => Ok(llvm.run_test(&name, text, None, &siblings, &Cancel::default())?),
            None => Ok(BUILT_IN.run_test(&name, text, &siblings)),
        }
    }
}

fn siblings_of(path: &Path) -> impl Fn(&str) -> Option<Vec<u8>> {
    |name| fs::read(path.with_file_name(name)).ok()
}
