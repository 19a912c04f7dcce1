//! `passlens trace`.

mod html;
mod text;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use passlens_engine::{Pick, Request};
use passlens_source::Diagnostic;

use crate::engine::EngineArgs;
use crate::input::{self, Input};
use crate::message;

#[derive(clap::Args)]
#[command(after_help = "Exits with 1 if the input has errors. What could be read is still shown.")]
pub struct Args {
    /// A test, or plain IR or MIR; `-` is standard input.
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
    /// Follow this RUN line, counted from 1, and not the first that can run.
    #[arg(long, value_name = "N", group = "pick", value_parser = clap::value_parser!(u32).range(1..))]
    run: Option<u32>,
    /// Follow this command, and not a RUN line: "llc -mtriple=lanai -run-pass=peephole-opt".
    #[arg(long, value_name = "LINE", group = "pick")]
    command: Option<String>,
    #[command(flatten)]
    engine: EngineArgs,
}

impl Args {
    fn pick(&self) -> Pick {
        match (self.run, &self.command) {
            (Some(number), _) => Pick::RunLine { index: number as usize - 1 },
            (None, Some(line)) => Pick::Command { line: line.clone() },
            (None, None) => Pick::Auto,
        }
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let input = Input::read(&args.file)?;
    let name = input::file_name(&args.file);
    let exploration = args.engine.open()?.explore(
        &args.file,
        &Request { name: name.clone(), source: input.text.clone(), pick: args.pick() },
    )?;

    let mut out = BufWriter::new(io::stdout().lock());
    if let Some(path) = &args.html {
        html::write(path, &name, Some(&input.text), &exploration)?;
    } else if args.json {
        serde_json::to_writer(&mut out, &exploration).map_err(io::Error::from)?;
        writeln!(out)?;
    } else if args.list {
        text::list(&mut out, &exploration.trace)?;
    } else {
        text::story(&mut out, &exploration)?;
    }
    out.flush()?;
    message::print(&input, &exploration.diagnostics);
    for notice in &exploration.notices {
        eprintln!("{}: note: {}", input.name, notice.message);
    }
    Ok(ExitCode::from(u8::from(exploration.diagnostics.iter().any(Diagnostic::is_error))))
}
