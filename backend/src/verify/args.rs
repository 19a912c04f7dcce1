//! What `verify` and `reduce` are given. Our own flags may stand anywhere among LLVM's.

use std::path::Path;

use clap::Parser;
use passlens_base::source::Format;
use passlens_engine::{Invocation, Pick, Request, Tool};
use passlens_exec::Effort;
use passlens_verify::Search;

use crate::engine::EngineArgs;
use crate::input::{self, Input};
use crate::source::SourceArgs;

#[derive(clap::Args)]
pub struct SubjectArgs {
    /// Only this function, by its symbol or its readable name.
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// The number of inputs to try.
    #[arg(long, value_name = "N", default_value_t = Effort::default().runs, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The most instructions in one run.
    #[arg(long, value_name = "N", default_value_t = Effort::default().fuel, value_parser = clap::value_parser!(u32).range(1..))]
    fuel: u32,
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
}

impl SubjectArgs {
    pub fn search(&self) -> Search {
        Search {
            function: self.function.clone(),
            effort: Effort { runs: self.runs, fuel: self.fuel },
        }
    }
}

/// The flags that are `llc`'s or `opt`'s.
pub struct LlvmFlags(Vec<String>);

/// Exits on a bad flag of ours, as clap does.
pub fn parse_among_llvm_flags<A: Parser>(words: &[String]) -> (A, LlvmFlags) {
    let mut command = A::command();
    command.build();
    let (words, for_clang) =
        words.split_at(words.iter().position(|word| word == "--").unwrap_or(words.len()));
    // For IR, `-p` is `opt`'s.
    let names_source = words.iter().any(passlens_llvm::is_source_or_header);
    let (mut ours, mut theirs, mut words) = (vec![String::new()], vec![], words.iter().cloned());
    while let Some(word) = words.next() {
        let name = word.split('=').next().unwrap_or_default();
        let is_named = |flag: &&clap::Arg| {
            flag.get_long().is_some_and(|long| name == format!("--{long}"))
                || flag.get_short().is_some_and(|short| name == format!("-{short}"))
        };
        match command.get_arguments().find(is_named).filter(|_| name != "-p" || names_source) {
            Some(flag) => {
                let takes_next = flag.get_action().takes_values() && !word.contains('=');
                ours.push(word);
                ours.extend(takes_next.then(|| words.next()).flatten());
            }
            None => theirs.push(word),
        }
    }
    ours.extend(Invocation::new(Tool::Llc, &theirs).inputs);
    ours.extend_from_slice(for_clang);
    (A::parse_from(ours), LlvmFlags(theirs))
}

impl LlvmFlags {
    /// The command whose passes are checked.
    pub fn passes(&self) -> Pick {
        let call = Invocation::new(Tool::Llc, &self.0);
        if call.flags.is_empty() {
            return Pick::Auto;
        }
        let for_opt = || Invocation::new(Tool::Opt, &[&self.0[..], &["-S".into()]].concat());
        Pick::Command {
            line: if call.has("passes") || call.has("p") { for_opt() } else { call }
                .without_files(),
        }
    }

    /// A command that reads a file. `triple` serves if nothing else names a target.
    pub fn reading(&self, text: &str, triple: Option<&str>) -> Pick {
        let mut words = Invocation::new(Tool::Llc, &self.0).machine_flags();
        words.extend(triple.filter(|_| words.is_empty()).map(|it| format!("-mtriple={it}")));
        let (tool, flag) = match Format::of(text) {
            Format::Ir => (Tool::Opt, "-S"),
            _ if words.is_empty() => return Pick::Auto,
            _ => (Tool::Llc, "-run-pass=none"),
        };
        words.push(flag.into());
        Pick::Command { line: Invocation::new(tool, &words).without_files() }
    }
}

pub fn request(path: &Path, input: &Input, pick: Pick) -> Request {
    Request { name: input::file_name(path), source: input.text.clone(), pick }
}
