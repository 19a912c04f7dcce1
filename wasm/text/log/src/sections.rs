//! Cuts a stream at its banners. Only the section that is being read is held.

use memchr::memmem::Finder;
use memchr::{memchr, memchr_iter, memrchr};

use crate::banner::{STARS, start_of_title};
use crate::body::MACHINE_START;

/// How much is taken at once: little enough to stay in the processor's cache.
const CHUNK: usize = 1 << 17;
const CRLF: &[u8] = b"\r\n";
const MOST_SECTION_MEGABYTES: usize = 256;
/// A log that has no bare CR, or no dump without a banner, in so many bytes from its first banner
/// on is not searched for them again.
const PROBED_BYTES: usize = 1 << 20;

/// A banner and all up to the next one. What precedes the first banner is a section too.
pub struct Section<'a> {
    pub text: &'a [u8],
    /// The number of its first line, from 1.
    pub line: u32,
    pub is_last: bool,
}

pub struct Splitter {
    banners: Finder<'static>,
    machine_functions: Finder<'static>,
    buffer: Vec<u8>,
    /// The whole lines of the buffer, all of which have been searched.
    searched: usize,
    line: u32,
    /// `None` before the first banner.
    bytes_since_banner: Option<usize>,
    has_bare_returns: bool,
    has_dumps_without_banners: bool,
}

impl Splitter {
    pub fn new() -> Self {
        Self {
            banners: Finder::new(STARS),
            machine_functions: Finder::new(MACHINE_START),
            buffer: vec![],
            searched: 0,
            line: 1,
            bytes_since_banner: None,
            has_bare_returns: false,
            has_dumps_without_banners: false,
        }
    }

    /// Returns how many of the bytes it took.
    pub fn feed(&mut self, bytes: &[u8], emit: impl FnMut(Section)) -> usize {
        let chunk = &bytes[..bytes.len().min(CHUNK)];
        let start = self.buffer.len().saturating_sub(CRLF.len()).max(self.searched);
        self.buffer.extend_from_slice(chunk);
        self.end_lines_at_returns(start, self.buffer.len().saturating_sub(CRLF.len()));
        if let Some(newline) = memrchr(b'\n', &self.buffer[start..]) {
            self.search(start + newline + 1, emit);
        }
        self.bytes_since_banner = self.bytes_since_banner.map(|it| it.saturating_add(chunk.len()));
        chunk.len()
    }

    pub fn finish(&mut self, mut emit: impl FnMut(Section)) {
        self.end_lines_at_returns(self.searched, self.buffer.len());
        self.search(self.buffer.len(), &mut emit);
        emit(Section { text: &self.buffer, line: self.line, is_last: true });
    }

    pub fn exceeded_limit(&self) -> Option<String> {
        (self.buffer.len() > MOST_SECTION_MEGABYTES << 20)
            .then(|| format!("one dump of the log is over {MOST_SECTION_MEGABYTES} MB"))
    }

    fn is_probing(&self) -> bool {
        self.bytes_since_banner.is_none_or(|bytes| bytes < PROBED_BYTES)
    }

    /// Turns each bare CR into LF. A text that was converted twice ends its lines in CR CR LF.
    fn end_lines_at_returns(&mut self, mut start: usize, end: usize) {
        while (self.has_bare_returns || self.is_probing())
            && let Some(found) = self.buffer.get(start..end).and_then(|it| memchr(b'\r', it))
        {
            start += found + 1;
            if !matches!(self.buffer[start..], [b'\n', ..] | [b'\r', b'\n', ..]) {
                self.buffer[start - 1] = b'\n';
                self.has_bare_returns = true;
            }
        }
    }

    fn search(&mut self, end: usize, mut emit: impl FnMut(Section)) {
        let mut starts = vec![];
        while self.searched < end {
            let found = self.banners.find(&self.buffer[self.searched..end]);
            let stars = found.map_or(end, |offset| self.searched + offset);
            if self.has_dumps_without_banners || self.is_probing() {
                self.find_dumps_without_banners(stars, &mut starts);
            }
            self.searched = memchr(b'\n', &self.buffer[stars..end]).map_or(end, |it| stars + it);
            let line_start = self.start_of_line(stars);
            if found.is_some() && !is_quotation(&self.buffer[line_start..stars]) {
                self.bytes_since_banner.get_or_insert(0);
                starts.push(line_start);
            }
        }
        let mut section_start = 0;
        for start in starts {
            if start > section_start {
                let text = &self.buffer[section_start..start];
                emit(Section { text, line: self.line, is_last: false });
                self.line = self.line.saturating_add(memchr_iter(b'\n', text).count() as u32);
                section_start = start;
            }
        }
        self.buffer.drain(..section_start);
        self.searched = end - section_start;
    }

    /// A machine function opens a section if it has a title, or if the log has no banners.
    fn find_dumps_without_banners(&mut self, end: usize, starts: &mut Vec<usize>) {
        let mut from = self.searched;
        while let Some(found) = self.machine_functions.find(&self.buffer[from..end]) {
            let start = self.start_of_line(from + found);
            from =
                memchr(b'\n', &self.buffer[from + found..end]).map_or(end, |it| from + found + it);
            let above = self.start_of_line(start.saturating_sub(1));
            let title = self.buffer[above..start].trim_ascii_end();
            let has_title = title.ends_with(b":") && start_of_title(title).is_some();
            if has_title || self.bytes_since_banner.is_none() {
                self.has_dumps_without_banners = true;
                starts.push(if has_title { above } else { start });
            }
        }
    }

    fn start_of_line(&self, at: usize) -> usize {
        memrchr(b'\n', &self.buffer[..at]).map_or(0, |newline| newline + 1)
    }
}

/// Whether stars that follow this are in a program's string, or in PowerShell's error record.
fn is_quotation(before: &[u8]) -> bool {
    memchr_iter(b'"', before).count() % 2 == 1
        || before.trim_ascii_start().starts_with(b"+ CategoryInfo")
}
