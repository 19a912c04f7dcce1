//! The engine's settings, as flags.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::value_parser;

use crate::job::BUDGET_IN_COMMANDS;

const DEFAULT: LlvmArgs = LlvmArgs {
    llvm: vec![],
    headers: None,
    llvm_seconds: 30,
    llvm_memory_mb: 4096,
    llvm_output_mb: 256,
    llvm_jobs: 2,
    llvm_queue: 16,
    llvm_unconfined: false,
};

#[derive(Clone, Debug, clap::Args, serde::Serialize, serde::Deserialize)]
#[command(next_help_heading = "LLVM engine")]
pub struct LlvmArgs {
    /// An LLVM to use: the folder of its llc, or the one above. May be repeated [default: all on PATH]
    #[arg(long, env = "PASSLENS_LLVM", value_name = "DIR", value_delimiter = ':')]
    pub llvm: Vec<PathBuf>,

    /// Unpacked Debian packages of C and C++ headers, for targets that clang has none for
    /// [default: ~/.cache/passlens/headers]
    #[arg(long, env = "PASSLENS_HEADERS", value_name = "DIR")]
    pub headers: Option<PathBuf>,

    /// The time that one run of llc, opt or clang may take.
    #[arg(long, env = "PASSLENS_LLVM_SECONDS", value_name = "SECONDS")]
    #[arg(default_value_t = DEFAULT.llvm_seconds, value_parser = value_parser!(u32).range(1..))]
    pub llvm_seconds: u32,

    /// The address space that one run may take.
    #[arg(long, env = "PASSLENS_LLVM_MEMORY_MB", value_name = "MB")]
    #[arg(default_value_t = DEFAULT.llvm_memory_mb)]
    pub llvm_memory_mb: u32,

    /// The most that one run may write to a stream or a file.
    #[arg(long, env = "PASSLENS_LLVM_OUTPUT_MB", value_name = "MB")]
    #[arg(default_value_t = DEFAULT.llvm_output_mb)]
    pub llvm_output_mb: u32,

    /// Requests that run at once.
    #[arg(long, env = "PASSLENS_LLVM_JOBS", value_name = "COUNT")]
    #[arg(default_value_t = DEFAULT.llvm_jobs, value_parser = value_parser!(u32).range(1..))]
    pub llvm_jobs: u32,

    /// Requests that may wait for their turn. Further ones are refused.
    #[arg(long, env = "PASSLENS_LLVM_QUEUE", value_name = "COUNT")]
    #[arg(default_value_t = DEFAULT.llvm_queue)]
    pub llvm_queue: u32,

    /// Serve other machines even without Landlock. Their input can then read this one's files.
    #[arg(long, env = "PASSLENS_LLVM_UNCONFINED", value_parser = BoolishValueParser::new())]
    pub llvm_unconfined: bool,
}

impl LlvmArgs {
    /// The time that all commands of a request may take: those of its test, and of its Trace.
    pub fn request_time(&self) -> Duration {
        Duration::from_secs(self.llvm_seconds.into()) * 2 * BUDGET_IN_COMMANDS
    }
}

impl Default for LlvmArgs {
    fn default() -> Self {
        DEFAULT
    }
}
