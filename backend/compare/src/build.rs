//! One side of a comparison: runs an input plainly, and traces a command of it when asked.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use passlens_base::source::tidy;
use passlens_base::trace::{Language, Trace};
use passlens_engine::{Invocation, Sibling, Siblings, Tool, Traced, command_in_comment};
use passlens_lit::{Exit, Script, Status, split_words};
use passlens_llvm::{
    Cache, Cancel, Compilation, Depth, Error, Extra, FileRun, Functions, Job, LlvmEngine, Origin,
    Plan, Scope, Stamp, ToolCall, digest,
};
use serde::{Deserialize, Serialize};

use crate::call::Call;
use crate::cost::{Encoded, encoded_functions};
use crate::output::{Parts, plain_name};

/// Before it, a loop pass shows its whole function only in the dumps that give steps their context.
const WITH_WHOLE_LOOP_DUMPS: u32 = 22;
/// For more, all functions are traced.
const MOST_LISTED: usize = 200;

/// A test, a file of IR or MIR, or a source file.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// Its path, as the report is to give it.
    pub name: &'a str,
    pub bytes: &'a [u8],
    pub origin: &'a Origin,
    pub siblings: Siblings<'a>,
    /// For IR or MIR, in the place of its RUN lines or its usual command.
    pub command: Option<&'a str>,
}

pub struct Build<'a> {
    engine: &'a LlvmEngine,
    cancel: &'a Cancel,
    id: String,
    pub(crate) title: String,
    /// They follow those of each command.
    pub(crate) flags: Vec<String>,
    stamp: Stamp,
    cache: Option<Cache>,
}

/// What a build made of an input without being watched.
#[derive(Default, Serialize, Deserialize)]
pub struct Plain {
    pub passes: Option<bool>,
    /// Why a command did not run.
    pub obstacle: Option<String>,
    pub calls: Vec<Call>,
    /// What else it read: files beside a test, and headers.
    siblings: Vec<(String, u64)>,
    headers: Vec<(PathBuf, Option<u64>)>,
}

/// What a closer look at one command shows.
#[derive(Default, Serialize, Deserialize)]
pub struct Examined {
    pub trace: Trace,
    pub encoded: BTreeMap<String, Encoded>,
    /// Why the trace does not reach the end.
    pub trouble: Option<String>,
    /// Those that were traced. None stands for all.
    functions: Vec<String>,
}

pub struct Run<'a> {
    build: &'a Build<'a>,
    input: &'a Input<'a>,
    is_test: bool,
    pub plain: Plain,
    /// Of the text, its command, and all else that it read.
    key: u64,
    /// For source code.
    unit: Option<Compilation>,
    /// A run from the cache has none, until a command of it is to be traced.
    calls: OnceCell<Vec<ToolCall>>,
}

impl Input<'_> {
    fn file_name(&self) -> &str {
        self.name.rsplit('/').next().filter(|name| *name != "-").unwrap_or("input")
    }

    fn text(&self) -> std::borrow::Cow<'_, str> {
        encoding_rs::UTF_8.decode(self.bytes).0
    }

    pub(crate) fn is_test(&self) -> bool {
        let script = || Script::parse(self.file_name(), &tidy(&self.text()).text);
        self.command.is_none() && self.origin.command().is_none() && !script().runs.is_empty()
    }

    /// For one that is no test: a RUN line with its command.
    fn run_line(&self, file: &str) -> Result<String, String> {
        let tidied = tidy(&self.text());
        let words = match (self.command, command_in_comment(&tidied.text, &["llc", "opt"])) {
            (Some(line), _) => split_words(line)?,
            (None, Some(words)) => words,
            (None, None) => passlens_llvm::usual_command(&tidied)?,
        };
        let tool = words.first().and_then(|name| Tool::named(name));
        let call = Invocation::new(tool.ok_or("give a command of `llc` or `opt`")?, &words[1..]);
        let as_text = if call.tool == Tool::Opt && !call.has("S") { " -S" } else { "" };
        Ok(format!("RUN: {}{as_text} %S/{file} -o -\n", call.without_files().replace('%', "%%")))
    }
}

impl<'a> Build<'a> {
    /// `id` is that of one of the engine's LLVMs. Results are kept below `cache`.
    pub fn open(
        engine: &'a LlvmEngine,
        id: &str,
        flags: Vec<String>,
        cache: Option<&Path>,
        cancel: &'a Cancel,
    ) -> Result<Self, Error> {
        let stamp = engine.stamp(id)?;
        let slot = format!("{:?}", (&stamp.llc, &flags));
        let cache = cache.and_then(|root| Cache::open(root, &slot, &stamp.files));
        Ok(Self { engine, cancel, id: id.into(), title: stamp.title.clone(), flags, stamp, cache })
    }

    pub(crate) fn release(&self) -> Option<&str> {
        self.id.split('.').next()
    }

    pub(crate) fn is_same_llvm_as(&self, other: &Self) -> bool {
        self.stamp.llc == other.stamp.llc
    }

    /// A build without a clang of its own borrows one, and the change under test is not in that.
    pub(crate) fn compiles_as(&self, other: &Self) -> bool {
        !self.is_same_llvm_as(other) && self.stamp.clang == other.stamp.clang
    }

    fn with_job<T>(&self, input: &Input, work: impl FnOnce(&Job) -> T) -> Result<T, String> {
        let done = self.engine.with_job(Some(&self.id), input.origin, self.cancel, work);
        done.map_err(|error| error.to_string())
    }

    pub(crate) fn run(&'a self, input: &'a Input, is_test: bool) -> Result<Run<'a>, String> {
        let unit = self.with_job(input, |job| {
            let (name, text) = (input.file_name(), input.text());
            if is_test || !job.compiles(name, tidy(&text).format, None) {
                return job.check_extra_flags(&self.flags).map(|()| None);
            }
            job.compilation_with(name, &text, &self.flags).map(Some)
        })??;
        let command = unit.as_ref().map(|it| (it.command(), &it.directory));
        let key =
            digest(format!("{:?}", (digest(input.bytes), input.command, command, input.origin)));
        let mut run = Run {
            build: self,
            input,
            is_test,
            plain: Plain::default(),
            key,
            unit,
            calls: OnceCell::new(),
        };
        let kept = self.cache.as_ref().and_then(|cache| {
            cache.get(&run.slot(), key).filter(|plain: &Plain| plain.is_current(input, cache))
        });
        run.plain = match kept {
            Some(plain) => plain,
            None => {
                let (plain, calls) = run.afresh()?;
                let is_final = plain.calls.iter().all(Call::has_ended);
                self.cache
                    .iter()
                    .filter(|_| is_final)
                    .for_each(|it| it.put(&run.slot(), key, &plain));
                run.calls = calls.into();
                plain
            }
        };
        run.key = digest(format!("{:?}", (key, &run.plain.siblings, &run.plain.headers)));
        Ok(run)
    }

    /// Those of its flags that this program of `llc` and `opt` gets.
    pub(crate) fn flags_for(&self, input: &Input, tool: Tool) -> Result<Vec<String>, String> {
        self.with_job(input, |job| job.extra_flags_for(tool, &self.flags).cloned().collect())
    }

    /// What a script of LLVM's makes of a copy of the test.
    pub(crate) fn rewrite(
        &self,
        input: &Input,
        script: &Path,
        text: &str,
    ) -> Result<String, String> {
        self.with_job(input, |job| job.rewrite_with(script, input.file_name(), text))?
    }

    pub(crate) fn verdict_without_flags(&self, input: &Input) -> Result<Status, String> {
        let Input { bytes, siblings, .. } = *input;
        let run = |job: &Job| job.run_text(input.file_name(), bytes, siblings, &Plan::default());
        Ok(self.with_job(input, run)?.result.status)
    }
}

fn digest_of(sibling: &Option<Sibling>) -> u64 {
    match sibling {
        Some(Sibling::File(bytes)) => digest(bytes),
        other => digest(format!("{other:?}")),
    }
}

impl Plain {
    fn is_current(&self, input: &Input, cache: &Cache) -> bool {
        self.siblings.iter().all(|(path, was)| digest_of(&(input.siblings)(path)) == *was)
            && self
                .headers
                .iter()
                .all(|(path, was)| was.is_some() && cache.digest_of_file(path) == *was)
    }
}

impl Run<'_> {
    pub fn is_source(&self) -> bool {
        self.unit.is_some()
    }

    /// Its place in the cache. Two folders may have tests of one relative path.
    fn slot(&self) -> String {
        format!("{:?}", (std::path::absolute(self.input.name).ok(), self.input.command))
    }

    fn afresh(&self) -> Result<(Plain, Vec<ToolCall>), String> {
        let (build, input) = (self.build, self.input);
        let programs = build.stamp.llc.parent().unwrap_or(Path::new("/"));
        if let Some(unit) = &self.unit {
            let flags = ["-S", "-fverbose-asm", "-o", "-"].map(String::from);
            let extra = Extra { flags: &flags, lists_headers: true, ..Extra::default() };
            let run = build.with_job(input, |job| job.clang(unit, &extra))?;
            let with_digest = |path: &PathBuf| {
                (path.clone(), build.cache.as_ref().and_then(|cache| cache.digest_of_file(path)))
            };
            let mut headers: Vec<_> = run.headers.iter().map(with_digest).collect();
            // A compile that fails does not say which headers it lacked.
            headers.extend((run.output.exit != Exit::SUCCESS).then(|| (PathBuf::new(), None)));
            let calls = vec![Call::of_clang(unit, run)];
            return Ok((Plain { calls, headers, ..Plain::default() }, vec![]));
        }
        let plan = Plan { extra_flags: &build.flags, keeps_calls: true };
        let read = RefCell::new(BTreeMap::new());
        let is_test = self.is_test;
        let FileRun { result, calls } = if is_test {
            let siblings = |path: &str| {
                let sibling = (input.siblings)(path);
                read.borrow_mut().insert(path.to_owned(), digest_of(&sibling));
                sibling
            };
            build.with_job(input, |job| {
                job.run_text(input.file_name(), input.bytes, &siblings, &plan)
            })?
        } else {
            let tidied = tidy(&input.text());
            let is_mir = tidied.format == passlens_base::source::Format::Mir;
            let file = if is_mir { "input.mir" } else { "input.ll" };
            let line = input.run_line(file)?;
            let siblings = |path: &str| {
                Some(if path == file {
                    Sibling::File(tidied.text.clone().into())
                } else {
                    Sibling::Missing
                })
            };
            build.with_job(input, |job| {
                job.run_text("command.test", line.as_bytes(), &siblings, &plan)
            })?
        };
        let mut statuses =
            [&result.status].into_iter().chain(result.runs.iter().map(|it| &it.status));
        let plain = Plain {
            passes: match result.status {
                Status::Pass | Status::Fail { .. } if is_test => {
                    Some(result.status == Status::Pass)
                }
                _ => None,
            },
            obstacle: statuses.find_map(|status| match status {
                Status::Unsupported { cause } => Some(cause.clone()),
                _ => None,
            }),
            calls: Call::all_of(&calls, is_test, programs),
            siblings: read.into_inner().into_iter().collect(),
            headers: vec![],
        };
        Ok((plain, calls))
    }

    /// Whether a second run gives the same output. One with times or addresses in it does not.
    pub fn repeats(&self, index: usize) -> bool {
        let again = self.afresh().ok().and_then(|(plain, _)| plain.calls.into_iter().nth(index));
        again.is_some_and(|call| call.writes_as(&self.plain.calls[index]))
    }

    /// Traces a call, and those that made its input. Without `functions`, all are traced.
    pub fn examine(&self, index: usize, functions: &[String]) -> Examined {
        let (cache, slot) = (self.build.cache.as_ref(), format!("{} {index}", self.slot()));
        let suffices = |kept: &Examined| {
            let has = |name: &String| kept.functions.binary_search(name).is_ok();
            kept.functions.is_empty() || !functions.is_empty() && functions.iter().all(has)
        };
        if let Some(kept) = cache.and_then(|cache| cache.get(&slot, self.key)).filter(suffices) {
            return kept;
        }
        let failed = |cause| Examined { trouble: Some(cause), ..Examined::default() };
        let examined = self.trace(index, functions).unwrap_or_else(failed);
        cache
            .filter(|_| examined.trouble.is_none())
            .inspect(|it| it.put(&slot, self.key, &examined));
        examined
    }

    fn trace(&self, index: usize, functions: &[String]) -> Result<Examined, String> {
        let call = &self.plain.calls[index];
        // LLVM's own name for a function may have characters that the output's name lacks.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_.$".contains(c);
        let can_be_listed = (1..=MOST_LISTED).contains(&functions.len())
            && functions.iter().all(|name| name.chars().all(is_plain))
            && !self.input.text().contains("@\"\\01");
        let release = self.build.release().and_then(|major| major.parse::<u32>().ok());
        let prints_only_loops = release.is_some_and(|major| major < WITH_WHOLE_LOOP_DUMPS);
        let scope = Scope {
            functions: if can_be_listed {
                Functions::Symbols(functions.into())
            } else {
                Functions::All
            },
            depth: if call.is_machine_code && !prints_only_loops {
                Depth::Module
            } else {
                Depth::Context
            },
        };
        let (Traced { trace, diagnostics, .. }, object) = if let Some(unit) = &self.unit {
            self.build.with_job(self.input, |job| {
                let traced = job.trace_compilation(unit, &scope);
                job.renew_budget();
                let flags = ["-c", "-o", "-"].map(String::from);
                (
                    traced,
                    job.clang(unit, &Extra { flags: &flags, ..Extra::default() }).output.stdout,
                )
            })?
        } else {
            if self.calls.get().is_none() {
                _ = self.calls.set(self.afresh()?.1);
            }
            let chain = std::iter::successors(Some(index), |&at| self.plain.calls[at].producer);
            let chain: Option<Vec<_>> = chain.map(|at| self.calls.get()?.get(at)).collect();
            let mut chain = chain.ok_or("the test took another course when it ran again")?;
            chain.reverse();
            self.build.with_job(self.input, |job| {
                let traced = job.trace_calls(&chain, &scope);
                job.renew_budget();
                let last = chain.last().filter(|_| call.is_machine_code);
                (traced, last.map(|last| job.object_of(last)).unwrap_or_default())
            })?
        };
        let error = diagnostics.into_iter().find(|it| it.is_error()).map(|it| it.message);
        Ok(Examined {
            trace,
            encoded: encoded_functions(&object).unwrap_or_default(),
            trouble: error.map(|message| message.lines().next().unwrap_or_default().into()),
            functions: functions.into(),
        })
    }
}

impl Examined {
    /// A trace's assembly starts at the function's label, and so lacks the constants above that.
    pub fn end_with(&mut self, output: &Parts) {
        let Trace { functions, snapshots, .. } = &mut self.trace;
        for function in functions {
            if let Some(version) = output.functions.get(plain_name(&function.name))
                && let Some(last) = function.steps.last_mut()
                && [&version.code, &snapshots[last.after]]
                    .iter()
                    .all(|it| it.language == Language::Assembly)
            {
                last.after = snapshots.intern(version.code.clone());
            }
        }
    }
}
