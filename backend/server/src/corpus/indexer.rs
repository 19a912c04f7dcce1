//! The thread that lists, indexes and runs one corpus, and notices its changes.
//!
//! It polls, because change notifications do not cross network file systems or all mounts.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};
use std::{env, io, thread};

use passlens_engine::Description;
use passlens_lit::Config;

use super::runner::{Runner, Verdict};
use super::trigrams::Words;
use super::{
    Corpus, Files, Listing, Status, StatusKind, Test, describe_file, files, index, on_llvm,
    path_order, split,
};
use crate::engines::{Build, Engines};
use crate::workers::Workers;

const FILES_PER_BATCH: usize = 1000;
const RUNS_PER_BATCH: usize = 100;
/// Looking for changes takes at most one part in this many of a core's time.
const REST_FACTOR: u32 = 10;

#[derive(Clone, Default)]
pub struct IndexerOptions {
    pub data: PathBuf,
    pub rescan: Duration,
    pub runs_tests: bool,
}

pub(super) struct Indexer {
    corpus: Arc<Corpus>,
    options: IndexerOptions,
    tests: Listing,
    index: Option<index::Writer>,
    /// Part of every stamp: another build of passlens may judge the same file otherwise.
    build: i64,
    llvm: Option<Arc<Build>>,
}

impl Indexer {
    pub fn new(corpus: Arc<Corpus>, options: IndexerOptions) -> Self {
        let program = env::current_exe().and_then(|path| path.metadata());
        let build = program.map_or(0, |data| files::stamp(&data));
        Self { corpus, options, tests: Listing::default(), index: None, build, llvm: None }
    }

    pub fn start(mut self, workers: &Arc<Workers>, engines: &Arc<Engines>) -> io::Result<()> {
        let runner = Runner::start(self.corpus.clone(), workers.clone())?;
        if matches!(self.corpus.files, Files::Fixtures) {
            self.relist();
            for test in self.tests.iter() {
                let text = self.read(test).unwrap_or_default();
                test.description.get_or_init(|| describe_file(&test.path, &text));
            }
            self.publish();
        }
        let start = || on_llvm::start(self.corpus.clone(), workers.clone(), engines.clone());
        let (on_llvm, engines) =
            (self.options.runs_tests.then(start).transpose()?, engines.clone());
        let watch = move || self.watch(&runner, &engines, on_llvm.as_ref());
        thread::Builder::new().name("indexer".into()).spawn(watch).map(drop)
    }

    fn watch(mut self, runner: &Runner, engines: &Engines, on_llvm: Option<&Receiver<Arc<Test>>>) {
        // Elsewhere this would slow the whole process down, and not only this thread.
        if cfg!(target_os = "linux") {
            rustix::process::nice(10).ok();
        }
        self.open_index();
        loop {
            self.follow(engines.default_build());
            let started = Instant::now();
            let changed = self.relist();
            let rest = self.options.rescan.max(started.elapsed() * REST_FACTOR);
            let next_look = Instant::now() + rest;
            if changed {
                self.index_new_tests(runner);
                let (files, ms) = (self.tests.len(), started.elapsed().as_millis() as u64);
                tracing::info!(corpus = self.corpus.name, files, ms, "indexed");
            }
            self.record(runner.late_verdicts());
            let lasting: Vec<_> = on_llvm.into_iter().flat_map(Receiver::try_iter).collect();
            if !lasting.is_empty() {
                self.write(|index| lasting.iter().try_for_each(|it| index.keep_status_on_llvm(it)));
            }
            if !self.options.runs_tests || self.run_pending_tests(runner, next_look) {
                runner.retry_slow_tests();
            }
            thread::sleep(next_look.saturating_duration_since(Instant::now()));
        }
    }

    /// What ran on another LLVM, or on an earlier build of this one, has to run again.
    fn follow(&mut self, llvm: Option<Build>) {
        if llvm.as_ref() != self.llvm.as_deref() {
            self.llvm = llvm.map(Arc::new);
            self.tests =
                self.tests.iter().map(|it| it.for_llvm(self.llvm.clone()).into()).collect();
        }
    }

    fn open_index(&mut self) {
        let key = match &self.corpus.files {
            Files::Fixtures => return,
            Files::Folder(root) => root.into(),
            // The same folder may also be a corpus, with other files.
            Files::Project(sources) => sources.root.join(".sources"),
        };
        match index::open(&self.options.data, &key) {
            Ok((writer, reader)) => {
                self.index = Some(writer);
                self.corpus.index.get_or_init(|| reader);
            }
            Err(error) => self.do_without_index(&error),
        }
    }

    fn do_without_index(&self, error: &anyhow::Error) {
        let error = format!("{error:#}");
        tracing::warn!(corpus = self.corpus.name, error, "cannot index; searches will be slower");
    }

    /// One transaction, if there is an index. A failure is logged, and loses only speed.
    fn write<T>(&self, work: impl FnOnce(&index::Writer) -> anyhow::Result<T>) -> Option<T> {
        let index = self.index.as_ref()?;
        index.batch(|| work(index)).inspect_err(|error| self.do_without_index(error)).ok()
    }

    fn publish(&self) {
        self.corpus.publish(&self.tests, self.options.runs_tests);
    }

    /// Brings the listing up to date, and says whether that changed it.
    pub fn relist(&mut self) -> bool {
        let known: HashMap<_, _> = self.tests.iter().map(|test| (&*test.path, test)).collect();
        let (mut tests, mut kept) = (Vec::with_capacity(known.len()), 0);
        let unread = |path: &str, stamp| {
            Arc::new(Test { path: path.into(), stamp, llvm: self.llvm.clone(), ..Test::default() })
        };
        for (path, stamp) in self.stamped_files() {
            let old = known.get(&*path).filter(|test| test.stamp == stamp);
            kept += usize::from(old.is_some());
            tests.push(old.map_or_else(|| unread(&path, stamp), |test| Arc::clone(test)));
        }
        let changed = kept != tests.len() || kept != self.tests.len();
        if changed {
            for test in tests.iter_mut().filter(|test| test.reads_siblings.load(Relaxed)) {
                *test = unread(&test.path, test.stamp);
            }
            tests.sort_unstable_by(|a, b| path_order(&a.path, &b.path));
            self.tests = tests.into();
        }
        self.publish();
        changed
    }

    /// A file counts as changed when a `lit.local.cfg` above it has.
    fn stamped_files(&self) -> Vec<(String, i64)> {
        let (mut files, mut configs) = (Vec::new(), HashMap::<String, i64>::new());
        self.corpus.files.list(|path, stamp| {
            let path = format!("{}/{path}", self.corpus.name);
            let (folder, name) = split(&path);
            if Config::is_read_from(name) {
                let sum = configs.entry(folder.to_owned()).or_default();
                *sum = sum.wrapping_add(stamp);
            }
            files.push((path, stamp ^ self.build));
        });
        for (path, stamp) in files.iter_mut().filter(|_| !configs.is_empty()) {
            let above = path.match_indices('/').filter_map(|(end, _)| configs.get(&path[..end]));
            *stamp = above.fold(*stamp, |sum, config| sum.rotate_left(1).wrapping_add(*config));
        }
        files
    }

    fn index_new_tests(&self, runner: &Runner) {
        let is_new = |test: &&Arc<Test>| {
            test.description().is_none() && !test.has_stepped_aside.load(Relaxed)
        };
        let new: Vec<_> = self.tests.iter().filter(is_new).collect();
        let mut words = Words::new();
        for batch in new.chunks(FILES_PER_BATCH) {
            let rows = self.write(|index| {
                let rows =
                    batch.iter().map(|test| self.index_test(test, runner, index, &mut words));
                rows.collect::<anyhow::Result<Vec<_>>>()
            });
            for (test, row) in batch.iter().zip(rows.unwrap_or_default()) {
                row.map(|row| test.row.set(row));
            }
            for test in batch.iter().copied().filter(is_new) {
                self.read_and_describe(test, runner);
            }
            for source in batch.iter().filter(|_| self.corpus.is_project()) {
                source.mark(Status::SOURCE);
            }
            self.publish();
        }
        let live = self.tests.iter().filter_map(|test| test.row.get().copied()).collect();
        self.write(|index| index.keep_only(&live));
    }

    /// Gives the test's row. An unreadable or slow file gets none, so each start tries it again.
    fn index_test(
        &self,
        test: &Arc<Test>,
        runner: &Runner,
        index: &index::Writer,
        words: &mut Words,
    ) -> anyhow::Result<Option<i64>> {
        if let Some(row) = index.find(test)? {
            row.on_llvm.map(|status| test.on_llvm.set(status));
            row.built_in.map(|tried| test.built_in.set(tried));
            test.description.get_or_init(|| row.description);
            return Ok(Some(row.id));
        }
        let Some((text, description)) = self.read_and_describe(test, runner) else {
            return Ok(None);
        };
        index.insert(test, description, &words.of(text.as_bytes())).map(Some)
    }

    fn read_and_describe<'t>(
        &self,
        test: &'t Arc<Test>,
        runner: &Runner,
    ) -> Option<(String, &'t Description)> {
        let Some(text) = self.read(test) else {
            test.description.get_or_init(Description::default);
            return None;
        };
        let description = runner.describe_briefly(test, &text)?;
        Some((text, test.description.get_or_init(|| description)))
    }

    /// Marks the test if it cannot be read.
    fn read(&self, test: &Test) -> Option<String> {
        let mark = |error: &files::ReadError| {
            test.mark(Status::because(StatusKind::Unreadable, &error.to_string()));
        };
        self.corpus.read_text(&test.path).inspect_err(mark).ok()
    }

    /// Runs at least one batch, and stops when it is time to look for changes again. True if it
    /// has tried every test.
    fn run_pending_tests(&self, runner: &Runner, until: Instant) -> bool {
        let is_pending = |test: &&Arc<Test>| {
            test.built_in.get().is_none() && !test.has_stepped_aside.load(Relaxed)
        };
        let pending: Vec<_> = self.tests.iter().filter(is_pending).collect();
        for batch in pending.chunks(RUNS_PER_BATCH) {
            self.record(batch.iter().filter_map(|test| runner.run_briefly(test)).collect());
            if Instant::now() > until {
                return false;
            }
        }
        true
    }

    fn record(&self, verdicts: Vec<Verdict>) {
        if verdicts.is_empty() {
            return;
        }
        self.write(|index| {
            let lasting = verdicts.iter().filter(|verdict| verdict.is_lasting);
            let mut rows = lasting.filter_map(|it| Some((*it.test.row.get()?, &it.tried)));
            rows.try_for_each(|(row, status)| index.set_status(row, status))
        });
        for Verdict { test, tried, .. } in verdicts {
            test.built_in.get_or_init(|| tried);
        }
        self.publish();
    }
}
