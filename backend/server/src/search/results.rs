//! One page of results, within a limit on time.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use passlens_syntax::names::lines;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Part, Search, SearchError, excerpt};
use crate::corpus::{Corpus, Library, Phase, Test, describe_in_worker, path_order, split};
use crate::workers::{Allowance, Workers};

const MOST_LINES_PER_PAGE: usize = 10_000;
const MOST_FILES_PER_PAGE: usize = 1000;
/// With more files than this left to read, a search stops at the end of its page.
const MOST_FILES_TO_COUNT: usize = 1000;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Paging {
    /// The `next` of the page before.
    pub after: String,
    /// Only the file of this path.
    pub file: String,
    /// Files on a page, up to 1,000.
    pub files: usize,
    /// Lines to show of each file, up to 10,000.
    pub lines: usize,
    /// Matching lines to leave out at the start of each file.
    pub skip: usize,
}

impl Default for Paging {
    fn default() -> Self {
        Self { after: String::new(), file: String::new(), files: 25, lines: 5, skip: 0 }
    }
}

#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "SearchResults")]
pub struct Results {
    pub folders: Vec<FolderHits>,
    /// Of this page and all later ones. Absent when there were too many files to count them.
    pub total: Option<Count>,
    /// The files that the index could not rule out, from this page on.
    pub candidates: usize,
    /// The `after` of the next page, if there is more to see or to search.
    pub next: Option<String>,
    /// The time ran out before the page was full.
    pub timed_out: bool,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Count {
    pub files: usize,
    pub lines: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FolderHits {
    pub folder: String,
    pub files: Vec<FileHits>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FileHits {
    pub path: String,
    /// All its matching lines, shown or not.
    pub count: usize,
    pub lines: Vec<LineHit>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LineHit {
    /// From 1.
    pub line: usize,
    pub function: Option<String>,
    /// Together, the line. One of more than 500 bytes is cut around its first match.
    pub parts: Vec<Part>,
}

struct OutOfTime;

impl Results {
    fn push(&mut self, hits: FileHits) {
        let folder = split(&hits.path).0;
        match self.folders.last_mut() {
            Some(last) if last.folder == folder => last.files.push(hits),
            _ => self.folders.push(FolderHits { folder: folder.to_owned(), files: vec![hits] }),
        }
    }
}

impl Search {
    pub fn page(
        &self,
        library: &Library,
        workers: &Workers,
        paging: &Paging,
        time: Duration,
    ) -> Result<Results, SearchError> {
        let deadline = Instant::now() + time;
        while library.progress().phase == Phase::Listing {
            if Instant::now() > deadline {
                let next = Some(paging.after.clone());
                return Ok(Results { timed_out: true, next, ..Results::default() });
            }
            thread::sleep(Duration::from_millis(10));
        }

        let candidates = self.candidates(library, paging);
        let mut results = Results { candidates: candidates.len(), ..Results::default() };
        let (mut total, mut shown_lines) = (Count::default(), 0);
        // The last candidate that this page covers.
        let mut covered = None;
        for (place, (corpus, test)) in candidates.iter().enumerate() {
            let is_full = total.files >= paging.files.clamp(1, MOST_FILES_PER_PAGE)
                || shown_lines >= MOST_LINES_PER_PAGE;
            let shown = if is_full { 0 } else { paging.lines.min(MOST_LINES_PER_PAGE) };
            let Ok(hits) = self.in_file(corpus, test, workers, paging.skip, shown, deadline) else {
                let covered = covered.ok_or_else(|| SearchError::TooSlow(test.path.to_string()))?;
                return Ok(Results { timed_out: !is_full, next: Some(covered), ..results });
            };
            if !is_full {
                covered = Some(test.path.to_string());
            }
            let Some(hits) = hits else { continue };
            total.files += 1;
            total.lines += hits.count;
            if !is_full {
                shown_lines += hits.lines.len();
                results.push(hits);
                continue;
            }
            results.next.clone_from(&covered);
            if candidates.len() - place > MOST_FILES_TO_COUNT {
                return Ok(results);
            }
        }
        Ok(Results { total: Some(total), ..results })
    }

    fn candidates<'l>(
        &self,
        library: &'l Library,
        paging: &Paging,
    ) -> Vec<(&'l Corpus, Arc<Test>)> {
        let mut found = Vec::new();
        for corpus in library.corpora() {
            let (tests, candidates) = (corpus.tests(), corpus.candidates(&self.needs));
            let start = tests.partition_point(|test| path_order(&test.path, &paging.after).is_le());
            let tests = tests[start..].iter().filter(|test| {
                (paging.file.is_empty() || *test.path == paging.file)
                    && candidates.include(test)
                    && self.may_match(test)
            });
            found.extend(tests.map(|test| (&**corpus, test.clone())));
        }
        found
    }

    /// Counts the file's matching lines, and shows up to `shown` of them after the first `skip`.
    fn in_file(
        &self,
        corpus: &Corpus,
        test: &Test,
        workers: &Workers,
        skip: usize,
        shown: usize,
        deadline: Instant,
    ) -> Result<Option<FileHits>, OutOfTime> {
        let in_time = || if Instant::now() < deadline { Ok(()) } else { Err(OutOfTime) };
        in_time()?;
        let time_left = Allowance::Waiting(deadline.saturating_duration_since(Instant::now()));
        let describe =
            |text: &str| describe_in_worker(workers, test, text, time_left).ok_or(OutOfTime);
        let Some(text) = self.read(corpus, test, describe)? else { return Ok(None) };
        let mut hits = FileHits { path: test.path.to_string(), count: 0, lines: Vec::new() };
        if self.lists_files() {
            return Ok(Some(hits));
        }
        for line in lines(&text) {
            if line.number.is_multiple_of(64) {
                in_time()?;
            }
            if !self.matches(&line) {
                continue;
            }
            hits.count += 1;
            if hits.count > skip && hits.lines.len() < shown {
                hits.lines.push(LineHit {
                    line: line.number,
                    function: line.function.map(str::to_owned),
                    parts: excerpt::parts(line.text, &self.marks(&line)),
                });
            }
        }
        Ok((hits.count > 0).then_some(hits))
    }
}
