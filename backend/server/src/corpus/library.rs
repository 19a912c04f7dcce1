//! All corpora, as one tree whose top folders are their names.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use anyhow::Context;

use super::indexer::{Indexer, IndexerOptions};
use super::{Corpus, CorpusFile, Files, Phase, Progress, ReadError, Sources, Test, path_order};
use crate::engines::Engines;
use crate::workers::Workers;

/// The name of the built-in corpus.
pub const FIXTURES: &str = "fixtures";

/// Sorted by name.
pub struct Library(Vec<Arc<Corpus>>);

impl Library {
    pub fn new(folders: &[PathBuf], with_fixtures: bool) -> anyhow::Result<Self> {
        let mut corpora = Vec::new();
        if with_fixtures {
            corpora.push(Corpus::new(FIXTURES.to_owned(), Path::new(FIXTURES), Files::Fixtures));
        }
        for folder in folders {
            let root = fs::read_dir(folder)
                .and_then(|_| folder.canonicalize())
                .with_context(|| format!("cannot read the corpus {}", folder.display()))?;
            let is_known = |c: &Corpus| matches!(&c.files, Files::Folder(known) if *known == root);
            if !corpora.iter().any(is_known) {
                corpora.push(Corpus::new(
                    free_name(&root, corpora.iter()),
                    folder,
                    Files::Folder(root.into()),
                ));
            }
        }
        corpora.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self(corpora.into_iter().map(Arc::new).collect()))
    }

    pub fn with_project(mut self, sources: &Sources) -> Self {
        let name = free_name(&sources.root, self.0.iter().map(|corpus| &**corpus));
        self.0.push(Corpus::new(name, &sources.root, Files::Project(sources.clone())).into());
        self.0.sort_by(|a, b| a.name.cmp(&b.name));
        self
    }

    pub fn project(&self) -> Option<&Arc<Corpus>> {
        self.0.iter().find(|corpus| corpus.is_project())
    }

    /// Lists every file once, and indexes nothing.
    pub fn list(&self) {
        for corpus in &self.0 {
            Indexer::new(corpus.clone(), IndexerOptions::default()).relist();
        }
    }

    /// Starts the indexers. The fixtures are described before this returns, for the home page.
    pub fn watch(
        &self,
        options: &IndexerOptions,
        workers: &Arc<Workers>,
        engines: &Arc<Engines>,
    ) -> io::Result<()> {
        self.0.iter().try_for_each(|corpus| {
            Indexer::new(corpus.clone(), options.clone()).start(workers, engines)
        })
    }

    pub fn corpora(&self) -> &[Arc<Corpus>] {
        &self.0
    }

    /// The corpus that a path lies in.
    pub fn corpus(&self, path: &str) -> Option<&Arc<Corpus>> {
        self.0.iter().find(|corpus| path.split('/').next() == Some(&corpus.name))
    }

    pub fn test(&self, path: &str) -> Option<Arc<Test>> {
        let tests = self.corpus(path)?.tests();
        let position = tests.binary_search_by(|test| path_order(&test.path, path)).ok()?;
        Some(tests[position].clone())
    }

    /// The file need not exist, but its corpus must.
    pub fn file(&self, path: &str) -> Option<CorpusFile> {
        Some(CorpusFile { corpus: self.corpus(path)?.clone(), path: path.to_owned() })
    }

    /// Reads a file as it is now, whether or not it has been listed.
    pub fn read(&self, path: &str) -> Result<String, ReadError> {
        self.corpus(path).ok_or(ReadError::Missing)?.read_text(path)
    }

    /// The sums over all corpora, in the phase of the one that is furthest behind.
    pub fn progress(&self) -> Progress {
        let mut sum = Progress { phase: Phase::Done, ..Progress::default() };
        for progress in self.0.iter().map(|corpus| corpus.progress()) {
            sum.phase = sum.phase.min(progress.phase);
            sum.indexed += progress.indexed;
            for (kind, count) in progress.totals.parts() {
                sum.totals.add(kind, count);
            }
        }
        sum
    }
}

/// The folder's own name, with a number if another corpus has it.
fn free_name<'c>(root: &Path, corpora: impl Iterator<Item = &'c Corpus> + Clone) -> String {
    let base = root.file_name().map_or("corpus".into(), |name| name.to_string_lossy());
    let mut name = base.to_string();
    for number in 2.. {
        if corpora.clone().all(|corpus| corpus.name != name) {
            break;
        }
        name = format!("{base}-{number}");
    }
    name
}
