//! What LLVM prints when it dies.

use std::sync::LazyLock;

use memchr::memmem::{self, Finder};

use crate::body::lines;

static STACK_DUMP: LazyLock<Finder> = LazyLock::new(|| Finder::new("\nStack dump:"));
const FATAL_ERRORS: [&str; 4] =
    ["LLVM ERROR: ", "fatal error: error in backend: ", "UNREACHABLE executed", ": Assertion `"];
const LAST_IR: &str = "*** Dump of IR Before Last Pass ";

pub struct Crash<'a> {
    /// Where its report starts in the section.
    pub start: usize,
    pub message: Option<String>,
    /// The innermost pass on the stack, and its function.
    pub pass: Option<String>,
    pub function: Option<String>,
    /// What `-print-on-crash` adds: the input of that pass.
    pub last_ir: Option<&'a [u8]>,
}

impl<'a> Crash<'a> {
    /// A fatal error without a stack ends the log, so only the last section is searched for one.
    pub fn find(text: &'a [u8], is_last: bool) -> Option<Self> {
        let stack = STACK_DUMP.find(text).map(|newline| newline + 1);
        if stack.is_none() && !is_last {
            return None;
        }
        let error = fatal_error(&text[..stack.unwrap_or(text.len())]);
        let start = error.as_ref().map(|(start, _)| *start).or(stack)?;
        let frames = lines(&text[start..]).map(String::from_utf8_lossy);
        let (pass, function) = frames.filter_map(|frame| running_pass(&frame)).last().unzip();
        let last_ir = memmem::find(text, LAST_IR.as_bytes())
            .and_then(|at| Some(&text[at + lines(&text[at..]).next()?.len()..]));
        Some(Self {
            start,
            message: error.map(|it| it.1),
            pass,
            function: function.flatten(),
            last_ir,
        })
    }
}

fn fatal_error(text: &[u8]) -> Option<(usize, String)> {
    let starts =
        FATAL_ERRORS.iter().flat_map(|mark| memmem::find_iter(text, mark.as_bytes()).last());
    let line_of = |at: usize| memchr::memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1);
    // A program's own strings may say the same.
    let start =
        starts.map(line_of).filter(|&start| !matches!(text[start], b'@' | b' ' | b'!')).max()?;
    Some((start, String::from_utf8_lossy(lines(&text[start..]).next()?).trim().to_owned()))
}

/// Reads `2.  Running pass 'Title' on function '@f'`. The new pass manager uses double quotes.
fn running_pass(frame: &str) -> Option<(String, Option<String>)> {
    let (_, rest) = frame.split_once("\tRunning pass ")?;
    let quote = rest.chars().next().filter(|it| matches!(it, '\'' | '"'))?;
    let (pass, unit) = rest[1..].split_once(&format!("{quote} on "))?;
    let function = unit.strip_prefix("function ").map(|name| {
        name.trim_end().trim_matches(quote).trim_start_matches('@').trim_matches('"').to_owned()
    });
    Some((pass.to_owned(), function))
}
