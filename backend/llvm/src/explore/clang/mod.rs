//! Traces the user's own clang command, from the front end to the assembly.
//!
//! Only flags that observe are added. `-g` is not one of them: even line tables bring CFI
//! instructions, which the scheduler does not move code across. Asking for remarks makes clang
//! keep source locations without emitting them.

mod definitions;
mod dumps;
mod modules;
mod pipeline;

use passlens_base::source::Diagnostic;
use passlens_base::trace::{Extent, FunctionTrace, Language, Snapshot, Trace};
use passlens_engine::{Invocation, LoopPass, Tool, module_triple};
use passlens_lit::Exit;

use super::replay::{self, Cuttable, Flag};
use super::scope::{Depth, Functions};
use super::tracer::Tracer;
use super::{assembly, greedy, remarks, review};
use crate::{Compilation, Extra, Finished, Job, SCRATCH};
use definitions::Sources;
use pipeline::Pipeline;

/// From this release on, LLVM can print one function's passes at little cost.
const FIRST_LAZY_RELEASE: u32 = 22;

/// What every run gets, so that all of them name and locate the code alike.
const COMMON: [&str; 6] =
    ["-fno-discard-value-names", "-Rpass=^-", "-fverbose-asm", "-S", "-o", "-"];

#[derive(Clone, Copy)]
struct Clang<'a> {
    job: &'a Job<'a>,
    unit: &'a Compilation,
}

pub fn compile(tracer: &mut Tracer, unit: &Compilation) -> Result<(), String> {
    let clang = Clang { job: tracer.job, unit };
    tracer.notices.extend(unit.notices.iter().cloned());
    let symbols = match &clang.job.scope.functions {
        Functions::Listed if clang.is_lazy() && list(tracer, clang) => return Ok(()),
        Functions::Listed | Functions::All => vec![],
        Functions::Symbol(symbol) => vec![symbol.clone()],
        Functions::Symbols(symbols) => symbols.clone(),
        Functions::Named(name) => clang.symbols_named(name)?,
    };
    trace(tracer, clang, &symbols);
    Ok(())
}

/// One plain compile, which also prints the front end's module. False if clang crashes: only the
/// dumps can show how that came about.
fn list(tracer: &mut Tracer, clang: Clang) -> bool {
    let run = clang.run(&[dumps::of_first_module(), Sources::flags()].concat());
    if run.output.exit == Exit::Crash && run.stopped.is_none() {
        return false;
    }
    let dumps = dumps::in_files(&run);
    let module = String::from_utf8_lossy(dumps.first().copied().unwrap_or_default());
    let output = String::from_utf8_lossy(&run.output.stdout);
    let mut trace = Trace { triple: module_triple(&module).map(Into::into), ..Trace::default() };
    let nothing = Snapshot { language: Language::Ir, text: String::new(), instructions: vec![] };
    let nothing = trace.snapshots.intern(nothing);
    let sources = Sources::new(clang.unit, &run, &module);
    trace.functions.extend(sources.symbols(&output).into_iter().map(|symbol| FunctionTrace {
        extent: Extent::Listed,
        ..FunctionTrace::new(symbol, nothing, vec![])
    }));
    sources.locate(&mut trace, &output);
    tracer.report("clang", &run, Some(&clang.unit.file), None);
    tracer.append(trace);
    true
}

/// Without `symbols`, all functions are traced.
fn trace(tracer: &mut Tracer, clang: Clang, symbols: &[String]) {
    let pipeline = Pipeline::of(clang);
    // The driver's `-fsave-optimization-record` would add line tables.
    let file = format!("{SCRATCH}/{}", remarks::FILE);
    let remarks = for_front_end(["-opt-record-file", &file, "-opt-record-passes", remarks::PASSES]);
    let (run, log) = clang.job.with_whole_functions(|more| {
        let flags = [remarks.clone(), Sources::flags(), for_llvm(more)].concat();
        dumps::take(clang, &pipeline, symbols, &flags)
    });
    tracer.report("clang", &run, Some(&clang.unit.file), Some(&log));
    let mut trace = Trace { triple: pipeline.triple.clone(), ..log.trace };
    trace.functions.retain(|function| symbols.is_empty() || symbols.contains(&function.name));
    dumps::tidy(&mut trace, &pipeline, run.succeeded());
    replay::join_loop_steps(&mut trace);

    let output = String::from_utf8_lossy(&run.output.stdout);
    if run.succeeded() {
        assembly::append_steps(&mut trace, &output);
    }
    let depth = if run.succeeded() { clang.job.scope.depth } else { Depth::Steps };
    let first_module = dumps::module_at_start(&run);
    // A run that meets a limit brings no last module, and its steps still need their types.
    if let Some(first) = first_module.as_ref().filter(|_| clang.job.scope.depth >= Depth::Context) {
        let last = trace.module.as_deref().unwrap_or(first);
        trace.module = Some(modules::with_types_of(first, last));
    }
    if depth >= Depth::Module && !trace.functions.is_empty() {
        let at_start = first_module.as_deref();
        tracer.notices.extend(modules::add(clang, &mut trace, &run, at_start, symbols));
    }
    let module = first_module.as_deref().or(trace.module.as_deref()).unwrap_or_default().to_owned();
    Sources::new(clang.unit, &run, &module).locate(&mut trace, &output);
    remarks::attach(&mut trace, run.files.read(remarks::FILE).unwrap_or_default());
    if depth == Depth::Replay && pipeline.has_mve {
        for (name, module) in modules::vectoriser_inputs(clang, &trace) {
            let call = clang.invocation(&module);
            review::attach(&mut trace, LoopPass::Vectoriser, &call, &module, |it| it.name == name);
        }
    }
    if depth == Depth::Replay {
        replay::replay_all(&clang, &mut trace);
        greedy::attach(&mut trace, &clang.invocation(""));
    } else if clang.job.scope.depth < Depth::Replay {
        trace.functions.iter_mut().for_each(|function| function.extent = Extent::Steps);
    }
    if let ([symbol, ..], true) = (symbols, run.succeeded() && trace.functions.is_empty()) {
        tracer.diagnostics.push(Diagnostic::error(no_such_function(symbol)));
    }
    tracer.append(trace);
}

fn no_such_function(name: &str) -> String {
    format!("this compile makes no function `{name}`")
}

/// A flag of LLVM's, without its dash, as clang takes it.
fn for_llvm(flags: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    flags.into_iter().flat_map(|flag| ["-mllvm".into(), format!("-{}", flag.as_ref())]).collect()
}

fn for_front_end<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.into_iter().flat_map(|word| ["-Xclang".into(), word.into()]).collect()
}

impl Clang<'_> {
    fn is_lazy(self) -> bool {
        self.job.llvm.major >= FIRST_LAZY_RELEASE
    }

    fn run(self, flags: &[String]) -> Finished {
        self.run_on(&[], flags)
    }

    fn run_on(self, replaced: &[(&str, &str)], flags: &[String]) -> Finished {
        // The last `-Rpass` counts, and the user's own has remarks kept just as well.
        let has_own = self.unit.flags.iter().any(|flag| flag.starts_with("-Rpass="));
        let common = COMMON.iter().filter(|flag| !(has_own && flag.starts_with("-Rpass=")));
        let flags: Vec<_> = flags.iter().cloned().chain(common.map(|it| it.to_string())).collect();
        self.job.clang(self.unit, &Extra { flags: &flags, replaced, ..Extra::default() })
    }

    /// `None` if it fails.
    fn output(self, flags: &[String]) -> Option<String> {
        let run = Some(self.run(flags)).filter(Finished::succeeded)?;
        Some(String::from_utf8_lossy(&run.output.stdout).into_owned())
    }

    /// A readable name takes a run of the front end. The user's own functions hide a library's.
    fn symbols_named(self, name: &str) -> Result<Vec<String>, String> {
        if !self.unit.is_cxx() || passlens_demangle::readable(name).is_some() {
            return Ok(vec![name.into()]);
        }
        let front_end = ["-emit-llvm", "-Xclang", "-disable-llvm-passes"].map(String::from);
        let run = self.run(&[&front_end[..], &Sources::flags()].concat());
        if !run.succeeded() {
            // The next run fails too, and says why.
            return Ok(vec![name.into()]);
        }
        let module = String::from_utf8_lossy(&run.output.stdout);
        let sources = Sources::new(self.unit, &run, &module);
        let mut symbols = sources.symbols("");
        symbols.retain(|symbol| passlens_demangle::is_named(symbol, name));
        if symbols.iter().any(|symbol| !sources.is_system(symbol)) {
            symbols.retain(|symbol| !sources.is_system(symbol));
        }
        if symbols.is_empty() { Err(no_such_function(name)) } else { Ok(symbols) }
    }
}

impl Cuttable for Clang<'_> {
    /// The module holds the processor and its features.
    fn invocation(&self, module: &str) -> Invocation {
        let pairs = self.unit.flags.windows(2).filter(|pair| pair[0] == "-mllvm");
        let mut flags: Vec<&str> = pairs.map(|pair| pair[1].as_str()).collect();
        flags.extend(module.contains("!\"PIC Level\"").then_some("-relocation-model=pic"));
        Invocation::new(Tool::Llc, &flags)
    }

    fn module_at(&self, (name, value): Flag) -> Option<String> {
        self.output(&for_llvm([format!("{name}={}", value?)]))
    }
}
