//! Takes a log's bytes, and inflates them if they are gzipped.

use std::io::{self, Write};

use flate2::write;
use passlens_base::source::Diagnostic;

use crate::condensed::{self, MARK};
use crate::interpreter::Interpreter;
use crate::record::Record;
use crate::sections::Splitter;
use crate::store::{MOST_MEGABYTES, Store};

pub const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

pub struct Input {
    /// The first bytes, until there are enough to tell the format by.
    start: Vec<u8>,
    is_gzipped: bool,
    /// Plain text goes straight to the pipeline inside.
    decoder: write::MultiGzDecoder<Pipeline>,
    fault: Option<io::Error>,
}

struct Pipeline {
    splitter: Splitter,
    interpreter: Interpreter,
    /// All bytes so far, for as long as they may be a condensed trace.
    held: Option<Vec<u8>>,
}

impl Input {
    pub fn new(store: Store) -> Self {
        let pipeline = Pipeline {
            splitter: Splitter::new(),
            interpreter: Interpreter::new(store),
            held: Some(vec![]),
        };
        Self {
            start: vec![],
            is_gzipped: false,
            decoder: write::MultiGzDecoder::new(pipeline),
            fault: None,
        }
    }

    pub fn feed(&mut self, mut bytes: &[u8]) {
        if self.start.len() < GZIP_MAGIC.len() {
            let (head, rest) = bytes.split_at(bytes.len().min(GZIP_MAGIC.len() - self.start.len()));
            self.start.extend(head);
            if self.start.len() < GZIP_MAGIC.len() {
                return;
            }
            self.is_gzipped = self.start == GZIP_MAGIC;
            self.write(&self.start.clone());
            bytes = rest;
        }
        self.write(bytes);
    }

    fn write(&mut self, bytes: &[u8]) {
        if self.fault.is_none() {
            let sink: &mut dyn Write =
                if self.is_gzipped { &mut self.decoder } else { self.decoder.get_mut() };
            self.fault = sink.write_all(bytes).err();
        }
    }

    pub fn finish(mut self) -> Record {
        if self.is_gzipped && self.fault.is_none() {
            self.fault = self.decoder.try_finish().err();
        }
        let pipeline = self.decoder.get_mut();
        if let Some(bytes) = pipeline.held.take_if(|it| it.starts_with(MARK.as_bytes()))
            && self.fault.is_none()
        {
            let (trace, diagnostics) = condensed::expand(&bytes);
            return Record { expanded: Some(trace), diagnostics, ..Record::default() };
        }
        // What is held now is shorter than the mark, and so meets no limit.
        let _ = pipeline.release();
        let Pipeline { splitter, interpreter, .. } = pipeline;
        let is_over_a_limit =
            self.fault.as_ref().is_some_and(|it| it.kind() == io::ErrorKind::FileTooLarge);
        if !is_over_a_limit {
            splitter.finish(|section| interpreter.read(&section));
        }
        let mut record = interpreter.finish(is_over_a_limit);
        record.diagnostics.extend(self.fault.map(|fault| match is_over_a_limit {
            true => Diagnostic::error(format!(
                "{fault}; the rest was not read. `-filter-print-funcs=NAME` makes a smaller log"
            )),
            false => Diagnostic::error(format!("the gzip stream is damaged or cut short: {fault}")),
        }));
        record
    }
}

impl Pipeline {
    /// Reads what was held as a log, and all that follows.
    fn release(&mut self) -> io::Result<()> {
        self.held.take().map_or(Ok(()), |held| self.write_all(&held))
    }
}

impl Write for Pipeline {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(held) = &mut self.held {
            if held.iter().chain(bytes).zip(MARK.as_bytes()).all(|(byte, wanted)| byte == wanted) {
                if held.len() > MOST_MEGABYTES << 20 {
                    let limit = format!("the trace is over {MOST_MEGABYTES} MB");
                    return Err(io::Error::new(io::ErrorKind::FileTooLarge, limit));
                }
                return held.write(bytes);
            }
            self.release()?;
        }
        let taken = self.splitter.feed(bytes, |section| self.interpreter.read(&section));
        match self.splitter.exceeded_limit().or_else(|| self.interpreter.exceeded_limit()) {
            Some(limit) => Err(io::Error::new(io::ErrorKind::FileTooLarge, limit)),
            None => Ok(taken),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
