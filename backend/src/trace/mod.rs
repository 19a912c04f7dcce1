//! `passlens trace`.

mod html;
mod log;
mod text;

use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use passlens_base::source::Diagnostic;
use passlens_demangle::is_named;
use passlens_engine::{Exploration, Pick, Request};
use passlens_llvm::{Depth, Scope};

use crate::engine::{EngineArgs, scope_of};
use crate::input::{self, Input};
use crate::message;
use crate::source::SourceArgs;

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if the input has errors. What could be read is still shown.")]
pub struct Args {
    /// A test, IR, MIR, C, C++, or a dump log, which may be gzipped; `-` is standard input.
    file: PathBuf,
    /// Print one row a step: function, pass id, `changed` or `unchanged`.
    #[arg(long, group = "form")]
    list: bool,
    /// Print all that the page shows, as JSON.
    #[arg(long, group = "form")]
    json: bool,
    /// Write the explorer and this trace into one file, which needs no server.
    #[arg(long, value_name = "OUT", group = "form")]
    html: Option<PathBuf>,
    /// Only this function, by its symbol or its readable name. In a large source file, that is
    /// far quicker.
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Do not replay the built-in passes on LLVM's input, which takes further compiles. Their
    /// reasons are then missing.
    #[arg(long)]
    no_replay: bool,
    /// Follow this RUN line, counted from 1, and not the first that can run.
    #[arg(long, value_name = "N", group = "pick", value_parser = clap::value_parser!(u32).range(1..))]
    run: Option<u32>,
    /// Follow this command, and not a RUN line: "llc -mtriple=lanai -run-pass=peephole-opt".
    #[arg(long, value_name = "LINE", group = "pick")]
    command: Option<String>,
    #[command(flatten)]
    source: SourceArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    fn scope(&self) -> Scope {
        let depth = if self.list || self.no_replay { Depth::Steps } else { Depth::Replay };
        scope_of(self.function.as_deref(), depth)
    }

    fn choose_functions(&self, Exploration { trace, diagnostics, .. }: &mut Exploration) {
        let Some(name) = &self.function else { return };
        trace.functions.retain(|function| is_named(&function.name, name));
        if trace.functions.is_empty() && !diagnostics.iter().any(Diagnostic::is_error) {
            diagnostics.push(Diagnostic::error(format!("there is no function `{name}`")));
        }
    }

    fn pick(&self) -> Pick {
        match (self.run, &self.command) {
            (Some(number), _) => Pick::RunLine { index: number as usize - 1 },
            (None, Some(line)) => Pick::Command { line: line.clone() },
            (None, None) => Pick::Auto,
        }
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let (is_log, reader) = log::peek(input::open(&args.file)?)
        .with_context(|| format!("cannot read {}", input::display_name(&args.file)))?;
    let mut out = BufWriter::new(io::stdout().lock());
    let diagnostics = if is_log {
        trace_log(args, reader, &mut out)?
    } else {
        trace_test(args, reader, &mut out)?
    };
    Ok(ExitCode::from(u8::from(diagnostics.iter().any(Diagnostic::is_error))))
}

fn trace_test(args: &Args, reader: impl Read, out: &mut impl Write) -> Result<Vec<Diagnostic>> {
    let input = Input::from_reader(&args.file, reader)?;
    let name = input::file_name(&args.file);
    // A compiler's command that is typed here is the user's own, as the flags after `--` are.
    let (origin, pick) = match args.command.as_ref().and_then(|it| args.source.with_command(it)) {
        Some(source) => (source.origin(&args.file)?, Pick::Auto),
        None => (args.source.origin(&args.file)?, args.pick()),
    };
    let request = Request { name, source: input.text.clone(), pick };
    let mut exploration = args.engine.explore(&args.file, &request, &args.scope(), &origin)?;
    args.choose_functions(&mut exploration);
    show(args, Some(&input.text), &exploration, out)?;
    out.flush()?;
    message::print(&input, &exploration.diagnostics);
    if exploration.trace.functions.is_empty() && exploration.diagnostics.is_empty() {
        eprintln!("{}: note: it has no function to show", input.name);
    }
    for notice in &exploration.notices {
        eprintln!("{}: note: {}", input.name, notice.message);
    }
    Ok(exploration.diagnostics)
}

fn trace_log(args: &Args, reader: impl Read, out: &mut impl Write) -> Result<Vec<Diagnostic>> {
    let name = input::display_name(&args.file);
    ensure!(
        args.pick() == Pick::Auto,
        "{name} is a dump log, so `--run` and `--command` have nothing to run"
    );
    let diagnostics = if args.list && args.function.is_none() {
        log::list(reader, out)?
    } else {
        let mut exploration =
            log::explore(reader).with_context(|| format!("cannot read {name}"))?;
        args.choose_functions(&mut exploration);
        show(args, None, &exploration, out)?;
        exploration.diagnostics
    };
    out.flush()?;
    for diagnostic in &diagnostics {
        eprintln!("{name}:{}{diagnostic}", if diagnostic.location.is_some() { "" } else { " " });
    }
    Ok(diagnostics)
}

fn show(
    args: &Args,
    source: Option<&str>,
    exploration: &Exploration,
    out: &mut impl Write,
) -> Result<()> {
    if let Some(path) = &args.html {
        html::write(path, &args.file, source, exploration)?;
    } else if args.json {
        serde_json::to_writer(&mut *out, exploration).map_err(io::Error::from)?;
        writeln!(out)?;
    } else if args.list {
        text::list(out, &exploration.trace)?;
    } else {
        text::story(out, exploration)?;
    }
    Ok(())
}
