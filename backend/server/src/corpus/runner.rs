//! Has workers describe and run the tests of a corpus.
//!
//! A test first gets a short time. One that needs more steps aside. Once all others have been
//! tried, a thread of its own gives it the full time, while the indexer goes on with new files.

use std::cell::{Cell, RefCell};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Weak};
use std::time::Duration;
use std::{io, thread};

use passlens_engine::{Description, try_test};
use passlens_lit::Config;
use passlens_llvm::Cancel;

use super::test::{LlvmRun, Tried};
use super::{Corpus, CorpusFile, Status, StatusKind, Test, split};
use crate::engines::BUILT_IN;
use crate::jobs::{Job, Output};
use crate::limits;
use crate::workers::{Allowance, Failure, Workers};

const PAUSE_WHEN_CROWDED: Duration = Duration::from_secs(1);

pub struct Runner {
    corpus: Arc<Corpus>,
    workers: Arc<Workers>,
    /// Weak, since nobody wants the status of a file that has changed.
    aside: RefCell<Vec<Weak<Test>>>,
    to_retry: Sender<Weak<Test>>,
    retried: Receiver<Verdict>,
}

pub struct Verdict {
    pub test: Arc<Test>,
    pub tried: Tried,
    /// It depends on the file alone, so it still holds after a restart.
    pub is_lasting: bool,
}

impl Runner {
    pub fn start(corpus: Arc<Corpus>, workers: Arc<Workers>) -> io::Result<Self> {
        let ((to_retry, slow), (verdicts, retried)) = (mpsc::channel(), mpsc::channel());
        let shared = (corpus.clone(), workers.clone());
        let retry = move || retry(&shared.0, &shared.1, slow, &verdicts);
        thread::Builder::new().name("slow tests".into()).spawn(retry)?;
        Ok(Self { corpus, workers, aside: RefCell::default(), to_retry, retried })
    }

    /// `None` if the test steps aside.
    pub fn describe_briefly(&self, test: &Arc<Test>, text: &str) -> Option<Description> {
        self.briefly(test, |time| describe_in_worker(&self.workers, test, text, time))
    }

    /// `None` if the test steps aside.
    pub fn run_briefly(&self, test: &Arc<Test>) -> Option<Verdict> {
        self.briefly(test, |time| judge(&self.corpus, &self.workers, test, time))
    }

    fn briefly<T>(&self, test: &Arc<Test>, work: impl FnOnce(Allowance) -> Option<T>) -> Option<T> {
        let result = work(Allowance::Background(limits::FIRST_TRY_TIME.min(self.workers.time / 2)));
        if result.is_none() {
            test.has_stepped_aside.store(true, Relaxed);
            self.aside.borrow_mut().push(Arc::downgrade(test));
        }
        result
    }

    pub fn retry_slow_tests(&self) {
        self.aside.take().into_iter().for_each(|test| _ = self.to_retry.send(test));
    }

    /// Those of the slow tests that have ended since the last call.
    pub fn late_verdicts(&self) -> Vec<Verdict> {
        self.retried.try_iter().collect()
    }
}

fn retry(
    corpus: &Arc<Corpus>,
    workers: &Workers,
    slow: Receiver<Weak<Test>>,
    verdicts: &Sender<Verdict>,
) {
    let time = Allowance::Background(workers.time);
    for test in slow {
        while let Some(test) = test.upgrade() {
            if test.description().is_none() {
                let text = corpus.read_text(&test.path).unwrap_or_default();
                if let Some(description) = describe_in_worker(workers, &test, &text, time) {
                    test.description.get_or_init(|| description);
                    // Its run is still to come, like any other's.
                    test.has_stepped_aside.store(false, Relaxed);
                    break;
                }
            } else if let Some(verdict) = judge(corpus, workers, &test, time) {
                verdicts.send(verdict).ok();
                break;
            }
            thread::sleep(PAUSE_WHEN_CROWDED);
        }
    }
}

fn may_do_better(failure: &Failure, workers: &Workers) -> bool {
    match failure {
        Failure::OutOfTime(time) => *time < workers.time,
        Failure::Crowded | Failure::NotStarted(_) => true,
        _ => false,
    }
}

/// `None` if another try may do better. A test that is past the limits has an empty description.
pub fn describe_in_worker(
    workers: &Workers,
    test: &Test,
    text: &str,
    time: Allowance,
) -> Option<Description> {
    let job = Job::Describe(test.path.to_string());
    match workers.run(&job, text.as_bytes(), time, &Cancel::default()) {
        Ok(output) => serde_json::from_slice(&output.bytes).expect("the worker sends one"),
        Err(failure) => (!may_do_better(&failure, workers)).then(Description::default),
    }
}

/// `None` if another try may do better.
fn judge(
    corpus: &Arc<Corpus>,
    workers: &Workers,
    test: &Arc<Test>,
    time: Allowance,
) -> Option<Verdict> {
    let job = Job::RunTest(CorpusFile { corpus: corpus.clone(), path: test.path.to_string() });
    let stopped = |kind, cause: &str| Tried {
        status: Status::because(kind, cause).on(BUILT_IN),
        on_llvm: Some(LlvmRun::Besides),
    };
    let (tried, is_lasting) = match workers.run(&job, &[], time, &Cancel::default()) {
        Ok(Output { bytes, is_repeatable }) => {
            test.reads_siblings.store(!is_repeatable, Relaxed);
            let tried: Tried = serde_json::from_slice(&bytes).expect("the worker sends a status");
            let is_lasting = is_repeatable && tried.status.kind != StatusKind::Unreadable;
            (tried, is_lasting)
        }
        Err(failure) if may_do_better(&failure, workers) => return None,
        Err(failure @ Failure::Crashed(_)) => {
            tracing::error!(test = test.path, %failure, "a test crashed");
            (stopped(StatusKind::Fail, "passlens crashed on this test"), true)
        }
        Err(limit) => (stopped(StatusKind::Unsupported, &limit.to_string()), false),
    };
    Some(Verdict { test: test.clone(), tried, is_lasting })
}

/// The worker's part: the test's status, and whether that depends on no other file.
pub fn run(file: &CorpusFile) -> (Tried, bool) {
    let text = match file.corpus.read_text(&file.path) {
        Ok(text) => text,
        Err(error) => {
            return (Status::because(StatusKind::Unreadable, &error.to_string()).into(), true);
        }
    };
    let is_alone = Cell::new(true);
    let siblings = |path: &str| {
        // A change of the configuration is in the test's stamp.
        is_alone.set(is_alone.get() && Config::is_read_from(path));
        file.sibling(path)
    };
    let (result, needs_llvm) = try_test(split(&file.path).1, &text, &siblings);
    let on_llvm = if needs_llvm { LlvmRun::Instead } else { LlvmRun::Besides };
    let on_llvm = (!result.runs.is_empty()).then_some(on_llvm);
    (Tried { status: Status::from(result.status).on(BUILT_IN), on_llvm }, is_alone.get())
}
