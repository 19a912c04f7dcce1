//! The `passlens` command line.

mod compare;
mod engine;
mod filecheck;
mod input;
mod loops;
mod message;
mod output;
mod progress;
mod reduce;
mod source;
mod test;
mod tool;
mod trace;
mod upgrade;
mod verify;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;
use passlens_engine::Tool;

/// The exit code when a command could not do its job at all.
const BAD_INPUT: u8 = 2;

#[derive(Parser)]
#[command(version, about)]
enum Command {
    /// Serve the explorer and a corpus of tests.
    #[cfg(feature = "server")]
    Serve(Box<passlens_server::ServeArgs>),
    /// Do jobs for the server that started this process.
    #[cfg(feature = "server")]
    #[command(hide = true)]
    Worker(passlens_server::WorkerArgs),
    /// Search tests for a text, a regular expression or a name.
    #[cfg(feature = "server")]
    Search(passlens_server::SearchArgs),
    /// Write the explorer, the manual and tests as a site of static files.
    #[cfg(feature = "server")]
    Export(passlens_server::ExportArgs),
    /// Run built-in machine passes, under llc's own flags.
    Llc(LlvmArgs),
    /// Run built-in IR passes, under opt's own flags.
    Opt(LlvmArgs),
    /// Match a text against CHECK lines, under FileCheck's own flags.
    #[command(alias = "FileCheck")]
    Filecheck(LlvmArgs),
    /// Find which tests two builds of LLVM compile differently, in which pass, and at what cost.
    Compare(Box<compare::Args>),
    /// Give each loop of C or C++ its verdict, its cause, and fixes that were tried.
    Loops(loops::Args),
    /// Shrink a crash or a miscompile of LLVM's, and write a bug report.
    Reduce(LlvmArgs),
    /// Tell `llvm-reduce` whether a candidate still has the fault.
    #[command(hide = true, name = passlens_llvm::REDUCER_TEST)]
    ReduceTest { candidate: PathBuf },
    /// Run tests as lit does.
    Test(test::Args),
    /// Show what each pass did to each function of a test, and why.
    Trace(trace::Args),
    /// Print old IR or MIR in LLVM 22's spelling.
    Upgrade(upgrade::Args),
    /// Run each function before and after its passes, and compare.
    Verify(LlvmArgs),
}

/// LLVM's flags have one dash or two, so they are passed on as they are.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
struct LlvmArgs {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<String>,
}

fn run(command: Command) -> Result<ExitCode> {
    match command {
        #[cfg(feature = "server")]
        Command::Serve(args) => passlens_server::serve(*args),
        #[cfg(feature = "server")]
        Command::Worker(args) => passlens_server::work(&args),
        #[cfg(feature = "server")]
        Command::Search(args) => passlens_server::search(args),
        #[cfg(feature = "server")]
        Command::Export(args) => passlens_server::export(args),
        Command::Llc(llc) => tool::run(Tool::Llc, &llc.args),
        Command::Opt(opt) => tool::run(Tool::Opt, &opt.args),
        Command::Filecheck(check) => filecheck::run(&check.args),
        Command::Compare(args) => compare::run(&args),
        Command::Loops(args) => loops::run(&args),
        Command::Reduce(reduce) => reduce::run(&reduce.args),
        Command::ReduceTest { candidate } => {
            Ok(u8::from(!passlens_llvm::ask_about_candidate(&candidate)?).into())
        }
        Command::Test(args) => test::run(&args),
        Command::Trace(args) => trace::run(&args),
        Command::Upgrade(args) => upgrade::run(&args),
        Command::Verify(verify) => verify::run(&verify.args),
    }
}

fn main() -> ExitCode {
    passlens_targets::install();
    let command = Command::parse();
    let is_llvm_tool = matches!(command, Command::Llc(_) | Command::Opt(_));
    run(command).unwrap_or_else(|error| {
        // `passlens trace … | head` is no fault.
        if error.downcast_ref().is_some_and(|e: &io::Error| e.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("passlens: error: {error:#}");
        if is_llvm_tool { ExitCode::FAILURE } else { ExitCode::from(BAD_INPUT) }
    })
}
