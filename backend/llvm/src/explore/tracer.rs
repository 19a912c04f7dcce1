//! Runs commands with their dumps on, and joins what they did into one Trace.

use std::collections::BTreeMap;

use passlens_base::source::{Diagnostic, Location};
use passlens_base::trace::{Engine, Extent, FunctionTrace, Step, Trace};
use passlens_engine::{Notice, Tool, module_triple};
use passlens_lit::{Exit, Files, Output, quote};
use passlens_log::Log;

use super::contexts::{self, Shown};
use super::{Depth, Functions, assembly, dump, greedy, messages, neon, remarks, replay, review};
use crate::Finished;
use crate::job::{Job, Ran, Task};
use crate::run_lines::{Input, Recorded};

pub struct Tracer<'a> {
    pub job: &'a Job<'a>,
    pub input: &'a Input<'a>,
    pub trace: Trace,
    pub diagnostics: Vec<Diagnostic>,
    pub notices: Vec<Notice>,
}

impl<'a> Tracer<'a> {
    pub fn new(job: &'a Job<'a>, input: &'a Input<'a>) -> Self {
        Self { job, input, trace: Trace::default(), diagnostics: vec![], notices: vec![] }
    }

    /// Traces a call of `llc` or `opt`.
    pub fn follow(&mut self, call: &Recorded) {
        let (job, llvm, tool) = (self.job, self.job.llvm, call.invocation.tool);
        let Ok(program) = llvm.program(tool.name()) else { return };
        let source = String::from_utf8_lossy(call.input());
        // Bitcode that comes down a pipe has the triple of the command before.
        let triple =
            call.invocation.triple(module_triple(&source).or(self.trace.triple.as_deref()));
        let mut quiet =
            Recorded { invocation: dump::without_output(&call.invocation), ..call.clone() };
        if let Functions::Symbols(symbols) = &job.scope.functions {
            quiet.invocation.flags.push((dump::ONLY_FUNCTIONS.into(), Some(symbols.join(","))));
        }
        let mut args = dump::words(&quiet.invocation);
        args.extend(dump::flags(program, llvm.major, &quiet.invocation, &source));
        let run_with = |args: &[String], more: &[String]| {
            let args = [args, &Vec::from_iter(more.iter().map(|flag| format!("-{flag}")))].concat();
            let task = Task { program, args: &args, stdin: &call.stdin, merges_streams: false };
            run(job, &task, call.files.clone())
        };
        let is_users = source == self.input.text;
        let name = is_users.then(|| quiet.invocation.input().unwrap_or("<stdin>"));

        let (run, log) = self.job.with_whole_functions(|more| {
            let run = run_with(&args, &[&self.output_flags(tool), more].concat());
            let log = passlens_log::read_log(&run.output.stderr);
            (run, log)
        });
        self.report(tool.name(), &run, name, Some(&log));
        let mut trace = log.trace;
        // It only writes what `-stop-after` asks for.
        let is_printer = |step: &Step| step.pass.id == "MIR Printing Pass";
        trace.functions.iter_mut().for_each(|it| it.steps.retain(|step| !is_printer(step)));
        name_the_selector(&mut trace);
        trace.triple = triple.or((tool == Tool::Llc).then(|| llvm.default_triple.clone()));
        trace.module = passlens_engine::module_of(&source);
        replay::join_loop_steps(&mut trace);
        let [said, output] =
            [&run.output.stderr, &run.output.stdout].map(|it| String::from_utf8_lossy(it));
        if self.job.scope.depth >= Depth::Context {
            let (changes, is_filtered) =
                (self.job.changes_in(&said), quiet.invocation.has("filter-print-funcs"));
            let shown = Shown { texts: vec![&said, &output], changes, is_filtered };
            let unseen = ["ir-dump-directory=.".into(), "o=/dev/null".into()];
            let rerun = |flags: &[String]| {
                run_with(&dump::words(&quiet.invocation), &[flags, &unseen].concat())
            };
            self.notices.extend(job.add_contexts(&mut trace, &shown, &rerun));
        }
        if run.succeeded() && tool == Tool::Llc {
            assembly::append_steps(&mut trace, &output);
        }
        remarks::attach(&mut trace, run.files.read(remarks::FILE).unwrap_or_default());
        if self.job.scope.depth == Depth::Replay {
            review::attach_to_own_input(&mut trace, &quiet.invocation);
            replay::replay_all(&(self.job, &quiet), &mut trace);
            greedy::attach(&mut trace, &quiet.invocation);
        } else {
            trace.functions.iter_mut().for_each(|function| function.extent = Extent::Steps);
        }
        if is_users {
            locate_functions(&mut trace, definitions(self.input.text));
        }
        self.notices.extend(neon::notice(llvm, &call.invocation, trace.triple.as_deref(), &source));
        self.append(trace);
    }

    /// The module that `opt` leaves is often the only one that its steps still need.
    fn output_flags(&self, tool: Tool) -> Vec<String> {
        let flags: &[&str] = match tool {
            Tool::Llc => &["o=-"],
            Tool::Opt if self.job.numbers_passes() => &["S", "o=-", contexts::NUMBER_THE_PASSES],
            Tool::Opt if self.job.scope.depth >= Depth::Context => &["S", "o=-"],
            Tool::Opt => &["disable-output"],
        };
        flags.iter().map(|&flag| flag.into()).collect()
    }

    /// Notes the command, and its messages. Those about `input_name` are located in the user's text.
    pub fn report(
        &mut self,
        program: &str,
        run: &Finished,
        input_name: Option<&str>,
        log: Option<&Log>,
    ) {
        let Finished { output: Output { exit, stderr, .. }, stopped, command, .. } = run;
        let title = &self.job.llvm.info.title;
        self.notices.push(Notice::new("llvm-command", format!("{title} ran `{command}`")));
        let mut said = messages::in_log(&String::from_utf8_lossy(stderr), input_name);
        let log = log.filter(|log| !log.trace.functions.is_empty());
        if let Some(cause) = stopped {
            let flag = if program == "clang" { "--function " } else { "-filter-print-funcs=" };
            said.push(Diagnostic::error(match log.map(|log| log.trace.functions.len()) {
                None => cause.clone(),
                Some(1) => format!("{cause}; the passes up to then are shown"),
                Some(_) => format!(
                    "{cause}; the passes up to then are shown, and `{flag}NAME` makes a large \
                     module's log shorter"
                ),
            }));
        } else if !run.succeeded() {
            said.extend(messages::of_failure(program, *exit, stderr, &said));
        }
        if let Some(log) = log.filter(|_| *exit == Exit::Crash && stopped.is_none()) {
            said.extend(log.diagnostics.iter().map(|it| it.clone().at(None::<Location>)));
        }
        self.diagnostics.extend(said);
    }

    /// Adds a later command's steps to the functions of the same names.
    pub fn append(&mut self, mut later: Trace) {
        let engine = Engine::Llvm { version: self.job.llvm.info.id.clone() };
        later
            .functions
            .iter_mut()
            .flat_map(|it| &mut it.steps)
            .for_each(|step| step.engine = engine.clone());
        if self.trace.functions.is_empty() {
            self.trace = later;
            return;
        }
        let Trace { triple, module, functions, snapshots, .. } = &mut self.trace;
        *module = module.take().or(later.module);
        *triple = later.triple.or(triple.take());
        let places: BTreeMap<String, usize> =
            functions.iter().map(|it| it.name.clone()).zip(0..).collect();
        for mut function in later.functions {
            function.move_snapshots(&later.snapshots, snapshots);
            match places.get(&function.name) {
                Some(&place) => functions[place].steps.append(&mut function.steps),
                None => functions.push(function),
            }
        }
    }
}

fn run(job: &Job, task: &Task, mut files: Files) -> Finished {
    let Ran { output, stopped } = job.run(task, &mut files);
    let words: Vec<_> = task.args.iter().map(|arg| quote(arg)).collect();
    let command = format!("{} {}", task.program.name(), words.join(" "));
    Finished { output, stopped, files, command, ..Finished::default() }
}

/// LLVM 14 gives the selector of every target the id of AMDGPU's. Its title starts with the target.
fn name_the_selector(trace: &mut Trace) {
    let passes = trace.functions.iter_mut().flat_map(|it| &mut it.steps).map(|step| &mut step.pass);
    for pass in passes.filter(|pass| pass.id == "amdgpu-isel") {
        let target = pass.title.split(' ').next().unwrap_or_default();
        pass.id = format!("{}-isel", target.to_lowercase());
    }
}

/// Those of the user's own come first.
fn locate_functions<'t>(trace: &mut Trace, lines: impl Iterator<Item = (&'t str, u32)>) {
    let lines: BTreeMap<_, _> = lines.collect();
    let line_of = |function: &FunctionTrace| lines.get(function.name.as_str()).copied();
    trace.functions.iter_mut().for_each(|function| function.source_line = line_of(function));
    trace.functions.sort_by_key(|function| function.source_line.unwrap_or(u32::MAX));
}

/// The functions of IR or MIR with their lines. In MIR, the machine function is the later one.
fn definitions(text: &str) -> impl Iterator<Item = (&str, u32)> {
    text.lines().zip(1..).filter_map(|(line, number)| {
        let name = match line.strip_prefix("name:") {
            Some(name) => name.trim(),
            None => {
                line.trim_start().strip_prefix("define ")?.split_once('@')?.1.split('(').next()?
            }
        };
        Some((name.trim_matches(['"', '\'']), number))
    })
}
