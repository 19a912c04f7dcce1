//! An input of `llc` or `opt`, with the command that goes wrong on it.

use passlens_base::source::Format;
use passlens_engine::{Invocation, Pick, Request, Tool, module_triple};
use passlens_lit::split_words;
use passlens_llvm::{Finished, Job};

/// They say where the output goes and what it looks like, or do no more than print.
const OF_OUTPUT: [&str; 8] =
    ["o", "S", "disable-output", "filetype", "debug", "debug-only", "stats", "x"];
/// They choose the passes.
pub const OF_PASSES: [&str; 8] =
    ["passes", "p", "O", "run-pass", "start-before", "start-after", "stop-before", "stop-after"];

#[derive(Clone, Debug)]
pub struct Case {
    pub call: Invocation,
    /// Without comments.
    pub text: String,
    pub is_mir: bool,
}

impl Case {
    pub fn new(call: &Invocation, text: &str) -> Self {
        let is_mir = Format::of(text) == Format::Mir;
        let call = Invocation { inputs: vec![], ..without(call, &OF_OUTPUT) };
        Self { call, text: without_comments(text, is_mir), is_mir }
    }

    pub fn file_name(&self) -> &'static str {
        if self.is_mir { "reduced.mir" } else { "reduced.ll" }
    }

    /// With its command in its opening comment.
    pub fn file(&self) -> String {
        format!(
            "{} {}\n{}",
            if self.is_mir { '#' } else { ';' },
            self.call.without_files(),
            self.text
        )
    }

    pub fn lines(&self) -> usize {
        self.text.lines().count() + 1
    }

    /// Printers differ in their blank lines.
    pub(super) fn size(&self) -> usize {
        self.text.lines().filter(|line| !line.is_empty()).count()
    }

    /// `llvm-reduce` puts these where it takes a value away. A fault that depends on one is none.
    pub(super) fn undefs(&self) -> usize {
        [" undef", "IMPLICIT_DEF"].iter().map(|word| self.text.matches(word).count()).sum()
    }

    /// MIR often does without the IR that it came from, of which `llvm-reduce` takes nothing away.
    pub(super) fn without_module(&self) -> Option<Self> {
        let (_, functions) = self.text.strip_prefix("--- |")?.split_once("\n...\n")?;
        let triple = self.call.triple(module_triple(&self.text))?;
        let call = with(&without(&self.call, &["mtriple", "march"]), "mtriple", &triple);
        Some(Self::new(&call, functions))
    }

    /// The command that prints its result, for a user to type.
    pub fn command(&self) -> String {
        let output = if self.call.tool == Tool::Opt { "-S" } else { "-o -" };
        format!("{} {} {output}", self.call.without_files(), self.file_name())
    }

    pub(super) fn request(&self) -> Request {
        let pick = Pick::Command { line: self.call.without_files() };
        Request { name: self.file_name().into(), source: self.text.clone(), pick }
    }

    /// Runs the command, with further flags of ours. It prints text.
    pub(super) fn run(&self, job: &Job, more: &[&str]) -> Result<Finished, String> {
        let mut args = split_words(&self.call.without_files())?.split_off(1);
        job.check_flags(self.call.tool.name(), &args)?;
        args.extend(self.is_mir.then(|| "-x=mir".into()));
        args.extend((self.call.tool == Tool::Opt).then(|| "-S".into()));
        args.extend(more.iter().chain(&["-o=-"]).map(|&flag| flag.into()));
        job.renew_budget();
        Ok(job.tool(self.call.tool.name(), &args, self.text.as_bytes()))
    }

    /// What the command prints, if it succeeds.
    pub(super) fn output(&self, job: &Job, more: &[&str]) -> Option<String> {
        let run = self.run(job, more).ok().filter(Finished::succeeded)?;
        Some(String::from_utf8_lossy(&run.output.stdout).into_owned())
    }
}

pub fn without(call: &Invocation, names: &[&str]) -> Invocation {
    let mut rest = call.clone();
    rest.flags.retain(|(name, _)| !names.contains(&name.as_str()));
    rest
}

pub fn with(call: &Invocation, name: &str, value: &str) -> Invocation {
    let mut more = call.clone();
    more.flags.push((name.into(), Some(value.into())));
    more
}

/// Also without the name of the file that it came from, and without runs of blank lines.
pub fn without_comments(text: &str, is_mir: bool) -> String {
    let mut kept = String::new();
    for line in text.lines() {
        let start = line.trim_start();
        let is_comment = start.starts_with(';') || is_mir && line.starts_with('#');
        let line = line.split_once("; preds = ").map_or(line, |(label, _)| label).trim_end();
        let is_gap = line.is_empty() && (kept.is_empty() || kept.ends_with("\n\n"));
        if !is_comment && !is_gap && !start.starts_with("source_filename") {
            kept.extend([line, "\n"]);
        }
    }
    kept.truncate(kept.trim_end().len());
    kept + "\n"
}
