//! Our own flags, which may stand anywhere among LLVM's.

use std::path::PathBuf;

use clap::{CommandFactory, Parser};
use passlens_base::source::Format;
use passlens_engine::{Invocation, Pick, Tool};
use passlens_exec::Effort;

use crate::engine::EngineArgs;
use crate::source::SourceArgs;

/// Run each function before and after its passes, or in two files, on the same inputs.
///
/// Flags of `llc` or `opt` choose the passes. Without any, the file's RUN line does.
#[derive(Parser)]
#[command(
    name = "passlens verify",
    after_help = "Exit codes: 0 no difference found, 1 a counterexample, 2 bad input, 3 could not execute."
)]
pub struct Args {
    /// IR, MIR, C or C++.
    pub file: PathBuf,
    /// The same functions, changed. Then no pass runs.
    pub after: Option<PathBuf>,
    /// Only this function, by its symbol or its readable name.
    #[arg(long, value_name = "NAME")]
    pub function: Option<String>,
    /// The number of inputs to try.
    #[arg(long, value_name = "N", default_value_t = Effort::default().runs, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The most instructions in one run.
    #[arg(long, value_name = "N", default_value_t = Effort::default().fuel, value_parser = clap::value_parser!(u32).range(1..))]
    fuel: u32,
    /// Print the findings as JSON.
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub source: SourceArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
    #[arg(skip)]
    llvm_words: Vec<String>,
}

impl Args {
    /// Exits on a bad flag of ours, as clap does.
    pub fn parse_among_llvm_flags(words: &[String]) -> Self {
        let mut command = Self::command();
        command.build();
        let (words, for_clang) =
            words.split_at(words.iter().position(|word| word == "--").unwrap_or(words.len()));
        // For IR, `-p` is `opt`'s.
        let names_source = words.iter().any(passlens_llvm::is_source_or_header);
        let (mut ours, mut theirs, mut words) =
            (vec![String::new()], vec![], words.iter().cloned());
        while let Some(word) = words.next() {
            let name = word.strip_prefix("--").and_then(|rest| rest.split('=').next());
            match command.get_arguments().find(|flag| name.is_some() && flag.get_long() == name) {
                Some(flag) => {
                    let takes_next = flag.get_action().takes_values() && !word.contains('=');
                    ours.push(word);
                    ours.extend(takes_next.then(|| words.next()).flatten());
                }
                None if word == "-h" => ours.push(word),
                None if word == "-p" && names_source => {
                    ours.extend([word].into_iter().chain(words.next()));
                }
                None if word.starts_with("-p=") && names_source => ours.push(word),
                None => theirs.push(word),
            }
        }
        ours.extend(Invocation::new(Tool::Llc, &theirs).inputs);
        ours.extend_from_slice(for_clang);
        Self { llvm_words: theirs, ..Self::parse_from(ours) }
    }

    pub fn effort(&self) -> Effort {
        Effort { runs: self.runs, fuel: self.fuel }
    }

    /// The command whose passes are checked.
    pub fn passes(&self) -> Pick {
        let call = Invocation::new(Tool::Llc, &self.llvm_words);
        if call.flags.is_empty() {
            return Pick::Auto;
        }
        let for_opt =
            || Invocation::new(Tool::Opt, &[&self.llvm_words[..], &["-S".into()]].concat());
        Pick::Command {
            line: if call.has("passes") || call.has("p") { for_opt() } else { call }
                .without_files(),
        }
    }

    /// A command that reads a file. `triple` serves if nothing else names a target.
    pub fn reading(&self, text: &str, triple: Option<&str>) -> Pick {
        let mut words = Invocation::new(Tool::Llc, &self.llvm_words).machine_flags();
        if words.is_empty() {
            let Some(triple) = triple else { return Pick::Auto };
            words.push(format!("-mtriple={triple}"));
        }
        let (tool, flag) = match Format::of(text) {
            Format::Ir => (Tool::Opt, "-S"),
            _ => (Tool::Llc, "-run-pass=none"),
        };
        words.push(flag.into());
        Pick::Command { line: Invocation::new(tool, &words).without_files() }
    }
}
