//! Tells a dump log from a test, which may quote a banner.

use std::io::Read;

use flate2::read::MultiGzDecoder;
use passlens_base::source::is_run_line;

use crate::banner::Banner;
use crate::body::{first_line, is_bare_machine_function};
use crate::condensed::MARK;
use crate::input::GZIP_MAGIC;
use crate::sections::{Section, Splitter};
use crate::tidy::{Opening, Tidier};

/// How much of a gzipped file is inflated to see what it is.
const PEEK: u64 = 1 << 16;

/// Whether a file that starts so is a dump log.
pub fn looks_like_log(start: &[u8]) -> bool {
    let mut inflated = vec![];
    if start.starts_with(&GZIP_MAGIC) {
        // The start of a stream ends in an error, after giving what it holds.
        let _ = MultiGzDecoder::new(start).take(PEEK).read_to_end(&mut inflated);
    }
    let start = if inflated.is_empty() { start } else { &inflated };
    if start.starts_with(MARK.as_bytes()) {
        return true;
    }
    let text = String::from_utf8_lossy(start);
    if text.contains("RUN:") && text.split(['\n', '\r']).any(has_run_line) {
        return false;
    }
    let is_mir = text.contains("\nbody:");

    let (mut splitter, mut tidier, mut has_dump) = (Splitter::new(), Tidier::default(), false);
    let mut look = |section: Section| {
        if !has_dump {
            let tidied = tidier.tidy(&section);
            let has_banner =
                Banner::parse(&String::from_utf8_lossy(first_line(&tidied.text))).is_some();
            has_dump = tidied.opening == Opening::Whole
                && (has_banner || !is_mir && is_bare_machine_function(&tidied.text));
        }
    };
    let mut rest = start;
    while !rest.is_empty() {
        rest = &rest[splitter.feed(rest, &mut look)..];
    }
    splitter.finish(&mut look);
    has_dump
}

/// A test may have a prefix too, and then its RUN lines are known by their comment marks.
fn has_run_line(line: &str) -> bool {
    line.find("RUN:").is_some_and(|at| {
        let before = line[..at].trim_end();
        let is_comment = before.ends_with([';', '#', '/']) && !before.contains('"');
        (before.is_empty() || is_comment) && is_run_line(&line[at..])
    })
}
