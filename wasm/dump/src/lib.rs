//! A streaming reader of LLVM dump logs.

use passlens_source::Diagnostic;
use passlens_trace::Trace;

#[derive(Clone, Debug, Default)]
pub struct Log {
    pub trace: Trace,
    /// Located by the lines of the log.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Default)]
pub struct LogReader {}

impl LogReader {
    pub fn new() -> Self {
        Self {}
    }

    pub fn steps_only() -> Self {
        Self {}
    }

    pub fn feed(&mut self, _bytes: &[u8]) {}

    pub fn finish(self) -> Log {
        Log::default()
    }
}

pub fn looks_like_log(_start: &[u8]) -> bool {
    false
}

pub fn read_log(bytes: &[u8]) -> Log {
    let mut reader = LogReader::new();
    reader.feed(bytes);
    reader.finish()
}
