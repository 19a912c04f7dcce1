//! Dump logs, which are read as a stream because they may be far larger than any test.

use std::io::{self, Cursor, Read, Write};

use encoding_rs_io::DecodeReaderBytesBuilder;
use passlens_base::source::Diagnostic;
use passlens_engine::Exploration;
use passlens_log::{LogReader, StepLister, looks_like_log};

use super::text;

/// A build may print many warnings before the first dump.
const PEEK: u64 = 1 << 20;
const CHUNK: usize = 1 << 17;

/// Returns whether the input is a log, and the input again from its start.
pub fn peek(input: impl Read) -> io::Result<(bool, impl Read)> {
    // PowerShell's `2>` writes UTF-16.
    let mut input = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input);
    let mut start = vec![];
    input.by_ref().take(PEEK).read_to_end(&mut start)?;
    Ok((looks_like_log(&start), Cursor::new(start).chain(input)))
}

pub fn explore(input: impl Read) -> io::Result<Exploration> {
    let mut reader = LogReader::new();
    for_each_chunk(input, |chunk| reader.feed(chunk))?;
    let log = reader.finish();
    Ok(Exploration { trace: log.trace, ..Exploration::blank(log.diagnostics) })
}

pub fn list(input: impl Read, out: &mut impl Write) -> io::Result<Vec<Diagnostic>> {
    let mut lister = StepLister::new();
    for_each_chunk(input, |chunk| lister.feed(chunk))?;
    let list = lister.finish();
    list.steps()
        .try_for_each(|step| text::list_row(out, step.function, step.pass, step.changed))?;
    Ok(list.diagnostics)
}

fn for_each_chunk(mut input: impl Read, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    let mut buffer = vec![0; CHUNK];
    loop {
        match input.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => take(&buffer[..length]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
