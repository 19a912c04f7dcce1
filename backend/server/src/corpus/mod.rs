//! The tests that the server knows: the built-in fixtures, and the folders that it was given.
//!
//! Each corpus has a sorted listing in memory, which its [indexer] keeps current. Requests take
//! the listing as it is at that moment, so none of them waits for the indexer.

mod browse;
mod files;
mod index;
mod indexer;
mod library;
mod on_llvm;
mod runner;
mod sources;
mod test;
mod trigrams;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use passlens_base::source::tidy;
use passlens_engine::{Description, Sibling, describe};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use browse::{Browse, Filter, Group};
use files::Files;
pub use files::ReadError;
pub use index::Candidates;
pub use indexer::IndexerOptions;
pub use library::{FIXTURES, Library};
pub use on_llvm::run_on_llvm;
pub use runner::{describe_in_worker, run};
pub use sources::Sources;
pub use test::{Status, StatusKind, Test, TestInfo, Totals, path_order, split};
pub use trigrams::Needs;

use crate::http::Problem;

/// Sorted by [`path_order`].
pub type Listing = Arc<[Arc<Test>]>;

/// A worker is sent only what it needs to read the files.
#[derive(Serialize, Deserialize)]
pub struct Corpus {
    pub name: String,
    /// The folder, as the user spelled it.
    #[serde(skip)]
    given: PathBuf,
    files: Files,
    #[serde(skip)]
    state: RwLock<(Listing, Progress)>,
    #[serde(skip)]
    index: OnceLock<index::Reader>,
}

/// A file for a worker to read.
#[derive(Serialize, Deserialize)]
pub struct CorpusFile {
    corpus: Arc<Corpus>,
    pub path: String,
}

impl CorpusFile {
    pub fn read(&self) -> Result<String, Problem> {
        self.corpus.read_text(&self.path).map_err(|error| Problem::unreadable(&self.path, &error))
    }

    /// Looks up what this test calls `%S/relative`, anywhere in its corpus.
    pub fn sibling(&self, relative: &str) -> Option<Sibling> {
        let mut names: Vec<_> = self.corpus.inside(&self.path)?.split('/').collect();
        names.pop();
        for name in relative.split('/') {
            match name {
                "" | "." => {}
                ".." => drop(names.pop()?),
                _ => names.push(name),
            }
        }
        self.corpus.files.look_up(&names.join("/"))
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, JsonSchema)]
pub struct Progress {
    pub phase: Phase,
    pub indexed: usize,
    pub totals: Totals,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    #[default]
    Listing,
    Indexing,
    Running,
    Done,
}

pub fn describe_file(path: &str, text: &str) -> Description {
    describe(split(path).1, &tidy(text).text)
}

impl Corpus {
    fn new(name: String, given: &Path, files: Files) -> Self {
        Self {
            name,
            given: given.to_owned(),
            files,
            state: RwLock::default(),
            index: OnceLock::new(),
        }
    }

    pub fn is_project(&self) -> bool {
        matches!(self.files, Files::Project(_))
    }

    pub fn tests(&self) -> Listing {
        self.state.read().unwrap_or_else(PoisonError::into_inner).0.clone()
    }

    pub fn progress(&self) -> Progress {
        self.state.read().unwrap_or_else(PoisonError::into_inner).1
    }

    /// Reads a file that has no NUL in it, by a path that starts with the corpus's name.
    pub fn read_text(&self, path: &str) -> Result<String, ReadError> {
        let bytes = self.files.read(self.inside(path).ok_or(ReadError::Missing)?)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let is_binary = memchr::memchr(0, text.as_bytes()).is_some();
        if is_binary { Err(ReadError::Binary) } else { Ok(text.into_owned()) }
    }

    pub fn path_as_given(&self, path: &str) -> PathBuf {
        self.given.join(self.inside(path).unwrap_or(path))
    }

    /// The tests that may hold what a pattern needs.
    pub fn candidates(&self, needs: &Needs) -> Candidates {
        self.index.get().map(|index| index.candidates(needs)).unwrap_or_default()
    }

    pub fn inside<'a>(&self, path: &'a str) -> Option<&'a str> {
        path.strip_prefix(&self.name)?.strip_prefix('/')
    }

    fn publish(&self, tests: &Listing, runs_tests: bool) {
        let mut progress = Progress::default();
        for test in tests.iter() {
            progress.indexed += usize::from(test.description().is_some());
            progress.totals.add(test.status().kind, 1);
        }
        progress.phase = match progress {
            _ if progress.indexed < tests.len() => Phase::Indexing,
            _ if runs_tests && progress.totals.pending > 0 => Phase::Running,
            _ => Phase::Done,
        };
        *self.state.write().unwrap_or_else(PoisonError::into_inner) = (tests.clone(), progress);
    }
}
