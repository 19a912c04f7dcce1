//! The choice between the built-in passes and an installed LLVM.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use passlens_base::source::{Format, tidy};
use passlens_engine::{BUILT_IN, Exploration, Notice, Request};
use passlens_lit::{Features, TestResult};
use passlens_llvm::{
    Cancel, Depth, Error, Functions, LlvmArgs, LlvmEngine, Origin, Plan, Scope, TestFile,
};

use crate::input::Input;
use crate::source::is_ir_or_mir;

#[derive(Clone, clap::Args)]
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
        self.open_for(self.llvm.llvm_jobs as usize)
    }

    /// For so many tests at once.
    pub fn open_for(&self, threads: usize) -> Result<Chosen> {
        let Some(Choice::Llvm) = self.engine else { return Ok(Chosen(None)) };
        let llvm_jobs = threads.try_into().unwrap_or(u32::MAX);
        Ok(Chosen(Some(self.start(LlvmArgs { llvm_jobs, ..self.llvm.clone() })?)))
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

    /// The LLVMs that were named, or else those on PATH; and those on PATH.
    pub fn open_all(&self) -> Result<Vec<LlvmEngine>> {
        ensure!(
            !matches!(self.engine, Some(Choice::Builtin)),
            "this takes a real LLVM; leave out `--engine`"
        );
        let mut all = vec![LlvmEngine::new(&self.llvm)?];
        if !self.llvm.llvm.is_empty() {
            all.push(LlvmEngine::new(&LlvmArgs { llvm: vec![], ..self.llvm.clone() })?);
        }
        Ok(all)
    }

    /// Unless an engine is named, a command that is not built in as LLVM has it goes to an LLVM.
    pub fn explore_anywhere(
        &self,
        path: &Path,
        request: &Request,
        scope: &Scope,
        origin: &Origin,
    ) -> Result<Exploration> {
        let exploration = self.explore(path, request, scope, origin)?;
        let is_foreign = |it: &Notice| matches!(it.id.as_str(), "not-built-in" | "not-llvms");
        if self.engine.is_some() || !exploration.notices.iter().any(is_foreign) {
            return Ok(exploration);
        }
        let with_llvm = Self { engine: Some(Choice::Llvm), ..self.clone() };
        match with_llvm.explore(path, request, scope, origin) {
            Err(error) if matches!(error.downcast_ref(), Some(Error::NotInstalled)) => {
                Ok(exploration)
            }
            outcome => outcome,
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
        let test = TestFile::new(path);
        let (siblings, cancel) = (test.siblings(), Cancel::default());
        let Some(llvm) = llvm else { return Ok(BUILT_IN.explore(request, &siblings)) };
        let version = llvm.versions().into_iter().find(|it| it.has_clang || !is_source);
        let version = version.as_ref().map(|it| it.id.as_str());
        Ok(llvm.explore_part(request, scope, version, origin, &siblings, &cancel)?.exploration)
    }
}

impl Chosen {
    pub fn features(&self) -> Result<Features, Error> {
        self.0.as_ref().map_or(Ok(Features::default()), |llvm| llvm.features(None))
    }

    pub fn run_test(&self, test: &TestFile) -> Result<TestResult> {
        let Some(llvm) = &self.0 else {
            let text = Input::read(&test.path)?.text;
            return Ok(BUILT_IN.run_test(&test.name(), &text, &test.siblings()));
        };
        let (origin, plan) = (test.origin(), Plan::default());
        let run =
            llvm.with_job(None, &origin, &Cancel::default(), |job| job.run_file(test, &plan))?;
        Ok(run.with_context(|| format!("cannot read {}", test.path.display()))?.result)
    }
}
