//! A streaming reader of LLVM dump logs.
//!
//! Bytes are cut into sections, each a banner and what follows it. The functions in a section are
//! stored once for each distinct text, and each function's history turns its dumps into steps.

mod banner;
mod body;
mod condensed;
mod crash;
mod history;
mod input;
mod interpreter;
mod patch;
mod record;
mod round;
mod sameness;
mod sections;
mod sniff;
mod store;
mod tidy;

use passlens_base::source::Diagnostic;
use passlens_base::trace::Trace;

pub use body::{ir_function_name, unescape};
pub use condensed::condense;
use input::Input;
pub use record::{ListedStep, StepList};
pub use sniff::looks_like_log;
use store::Store;

#[derive(Clone, Debug, Default)]
pub struct Log {
    pub trace: Trace,
    /// Located by the lines of the log.
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads a log, plain or gzipped, from pieces of any size.
pub struct LogReader(Input);

impl LogReader {
    pub fn new() -> Self {
        Self(Input::new(Store::keeping_text()))
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.0.feed(bytes);
    }

    pub fn finish(self) -> Log {
        self.0.finish().into_log()
    }
}

impl Default for LogReader {
    fn default() -> Self {
        Self::new()
    }
}

/// Reads a log for its steps alone. It keeps only each function's latest text, so it needs little
/// memory however long the log is.
pub struct StepLister(Input);

impl StepLister {
    pub fn new() -> Self {
        Self(Input::new(Store::forgetting_text()))
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.0.feed(bytes);
    }

    pub fn finish(self) -> StepList {
        self.0.finish().into_list()
    }
}

impl Default for StepLister {
    fn default() -> Self {
        Self::new()
    }
}

pub fn read_log(bytes: &[u8]) -> Log {
    let mut reader = LogReader::new();
    reader.feed(bytes);
    reader.finish()
}

#[cfg(test)]
mod tests;
