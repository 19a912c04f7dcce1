//! Cuts a stream at its banners. Only the section that is being read is held.

use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter, memrchr};

use crate::banner::Banner;

/// How much is taken at once: little enough to stay in the processor's cache.
const CHUNK: usize = 1 << 17;
const MOST_SECTION_MEGABYTES: usize = 256;

/// A banner and all up to the next one. What precedes the first banner is a section too.
pub struct Section<'a> {
    pub text: &'a [u8],
    /// The number of its first line, from 1.
    pub line: u32,
    pub is_last: bool,
    /// Whether a banner starts in the middle of one of its lines.
    pub is_torn: bool,
}

pub struct Splitter {
    finder: Finder<'static>,
    buffer: Vec<u8>,
    /// The whole lines of the buffer, all of which have been searched.
    searched: usize,
    line: u32,
    is_torn: bool,
}

impl Splitter {
    pub fn new() -> Self {
        Self {
            finder: Finder::new("*** IR "),
            buffer: vec![],
            searched: 0,
            line: 1,
            is_torn: false,
        }
    }

    /// Returns how many of the bytes it took.
    pub fn feed(&mut self, bytes: &[u8], emit: impl FnMut(Section)) -> usize {
        let chunk = &bytes[..bytes.len().min(CHUNK)];
        let start = self.buffer.len();
        self.buffer.extend_from_slice(chunk);
        if let Some(newline) = memrchr(b'\n', chunk) {
            self.search(start + newline + 1, emit);
        }
        chunk.len()
    }

    pub fn finish(&mut self, mut emit: impl FnMut(Section)) {
        self.search(self.buffer.len(), &mut emit);
        emit(Section { text: &self.buffer, line: self.line, is_last: true, is_torn: self.is_torn });
    }

    pub fn exceeded_limit(&self) -> Option<String> {
        (self.buffer.len() > MOST_SECTION_MEGABYTES << 20)
            .then(|| format!("one dump of the log is over {MOST_SECTION_MEGABYTES} MB"))
    }

    fn search(&mut self, end: usize, mut emit: impl FnMut(Section)) {
        let mut section_start = 0;
        while let Some(found) = self.finder.find(&self.buffer[self.searched..end]) {
            let at = self.searched + found;
            let line_start = memrchr(b'\n', &self.buffer[..at]).map_or(0, |newline| newline + 1);
            let line_end = memchr(b'\n', &self.buffer[at..end]).map_or(end, |length| at + length);
            self.searched = line_end;
            if !Banner::may_follow(&self.buffer[line_start..at]) {
                let is_in_string = memchr_iter(b'"', &self.buffer[line_start..at]).count() % 2 == 1;
                self.is_torn |= !is_in_string;
            } else if line_start > section_start {
                let text = &self.buffer[section_start..line_start];
                let is_torn = std::mem::take(&mut self.is_torn);
                emit(Section { text, line: self.line, is_last: false, is_torn });
                self.line = self.line.saturating_add(memchr_iter(b'\n', text).count() as u32);
                section_start = line_start;
            }
        }
        self.buffer.drain(..section_start);
        self.searched = end - section_start;
    }
}
