//! What the caller provides: the programs that are not built in.

use crate::{Features, Files};

pub trait Tools {
    /// Runs `llc`, `opt` or another program. It reads and writes its files in `files`. It is also
    /// asked for a built-in utility, when that lacks an option.
    fn run(&mut self, call: &Call<'_>, files: &mut Files) -> Result<Output, Unsupported>;

    fn features(&self) -> Features {
        Features::default()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// The index in [`Script::runs`](crate::Script::runs) of the line that this call serves.
    pub run: usize,
    pub program: &'a str,
    pub args: &'a [String],
    /// Variables to set, or with no value to unset.
    pub environment: &'a [(String, Option<String>)],
    pub stdin: &'a [u8],
    /// The file that `<` connected to standard input.
    pub stdin_path: Option<&'a str>,
    /// Both streams go to one place. A tool that knows their true order gives all as `stdout`;
    /// otherwise the errors come first, as they do from LLVM's buffered programs.
    pub merges_streams: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub exit: Exit,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

impl Output {
    pub fn success(stdout: impl Into<Vec<u8>>) -> Self {
        Self { stdout: stdout.into(), ..Self::default() }
    }

    pub fn failure(code: i32, stderr: impl Into<Vec<u8>>) -> Self {
        Self { exit: Exit::Code(code), stdout: vec![], stderr: stderr.into() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    /// Ended by a signal, as `not --crash` expects.
    Crash,
}

impl Exit {
    pub const SUCCESS: Self = Self::Code(0);
}

impl Default for Exit {
    fn default() -> Self {
        Self::SUCCESS
    }
}

/// Why a command cannot be run here. It makes its RUN line unsupported, even under `not`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported(pub String);
