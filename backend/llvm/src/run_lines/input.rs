//! The text that LLVM's programs get, and the name that they know it by.

use std::borrow::Cow;

use passlens_base::source::{Format, Tidy};
use passlens_engine::{Sibling, Subject};

use crate::Origin;
use crate::job::Job;

pub struct Input<'a> {
    pub path: String,
    pub text: &'a str,
}

impl<'a> Input<'a> {
    pub fn new(name: &str, tidy: &'a Tidy) -> Self {
        let is_plain = |c: &char| c.is_ascii_alphanumeric() || "-_.+".contains(*c);
        let name: String = file_name(name).chars().filter(is_plain).take(200).collect();
        let name = if name.contains('.') && !name.starts_with('.') { &name } else { "input" };
        // The ending is how `llc` tells MIR from IR.
        let ending = match (tidy.format == Format::Mir, name.ends_with(".mir")) {
            (true, false) => ".mir",
            (false, true) if tidy.format == Format::Ir => ".ll",
            _ => "",
        };
        Self { path: format!("./{name}{ending}"), text: &tidy.text }
    }

    /// A test runs as it is written, for it may be about the very faults that tidying mends. Only
    /// what pasting did to it is undone, and not even that for a file of a served corpus.
    pub fn of_test(job: &Job, subject: &Subject<'a>) -> (Self, Cow<'a, [u8]>) {
        let Subject { name, source, tidy, siblings } = *subject;
        let name = file_name(name);
        let saved = match siblings(name) {
            Some(Sibling::File(bytes)) if String::from_utf8_lossy(&bytes) == source => Some(bytes),
            _ => None,
        };
        let is_served = saved.is_some() && !matches!(job.origin, Origin::Terminal { .. });
        let tidied = Self::new(name, tidy);
        match saved {
            _ if !is_served && was_pasted(source, tidy) => (tidied, tidy.text.as_bytes().into()),
            Some(bytes) => (Self { path: format!("./{name}"), text: source }, bytes.into()),
            None => (Self { text: source, ..tidied }, source.as_bytes().into()),
        }
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether tidying found what no author of a test writes: a title, a fence, a web page's spaces,
/// or RUN lines that are quoted, numbered or repeated.
fn was_pasted(source: &str, tidy: &Tidy) -> bool {
    let mut lines =
        source.split('\n').zip(tidy.text.split('\n')).filter(|(was, _)| !was.trim().is_empty());
    let is_comment = |line: &str| line.trim_start().starts_with([';', '#', '/']);
    let has_title = lines.clone().next().is_some_and(|(was, is)| was != is && !is_comment(was));
    let shows_pasting = |line: &str| {
        line.contains("RUN:") || line.contains("```") || line.contains(['\u{a0}', '\r', '\x1b'])
    };
    has_title || lines.any(|(was, is)| was != is && shows_pasting(was))
}
