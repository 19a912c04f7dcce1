//! The thread that runs a corpus on the server's LLVM, whenever no user is waiting for that.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{io, thread};

use passlens_engine::Engine;
use passlens_llvm::{Cancel, Origin};

use super::test::LlvmRun;
use super::{Corpus, CorpusFile, Files, Status, StatusKind, Test, split};
use crate::engines::{Compiler, Engines};
use crate::http::Problem;
use crate::jobs::{Job, Output};
use crate::workers::{Failure, Workers};

/// Between two looks at the listing, in which a changed test may have come up.
const ROUND: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(200);

struct LlvmRunner {
    corpus: Arc<Corpus>,
    workers: Arc<Workers>,
    engines: Arc<Engines>,
    lasting: Sender<Arc<Test>>,
}

/// Gives the tests whose new status would still hold after a restart.
pub fn start(
    corpus: Arc<Corpus>,
    workers: Arc<Workers>,
    engines: Arc<Engines>,
) -> io::Result<Receiver<Arc<Test>>> {
    let (lasting, receiver) = mpsc::channel();
    let runner = LlvmRunner { corpus, workers, engines, lasting };
    thread::Builder::new().name("tests on LLVM".into()).spawn(move || runner.watch())?;
    Ok(receiver)
}

impl LlvmRunner {
    fn watch(&self) {
        // The fixtures are the same on every server, and no LLVM's tests.
        let wants_all = !matches!(self.corpus.files, Files::Fixtures);
        loop {
            let (tests, started) = (self.corpus.tests(), Instant::now());
            let waiting = |kind| tests.iter().filter(move |test| test.awaits_llvm() == Some(kind));
            let others = wants_all.then(|| waiting(LlvmRun::Besides)).into_iter().flatten();
            let mut all = waiting(LlvmRun::Instead).chain(others);
            if all.all(|test| self.run(test).is_some() && started.elapsed() < ROUND) {
                // Looking through a large listing takes at most a hundredth of a core.
                thread::sleep(PAUSE.max(ROUND.min(started.elapsed() * 100)));
            }
        }
    }

    /// `None` if another try may do better.
    fn run(&self, test: &Arc<Test>) -> Option<()> {
        let engine = &test.llvm.as_ref()?.engine;
        let file = CorpusFile { corpus: self.corpus.clone(), path: test.path.to_string() };
        let outcome = self.engines.compiler(Some(engine), Origin::default()).map(|compiler| {
            let job = Job::RunTestOnLlvm(compiler, file);
            self.workers.run_behind_users(&job, self.workers.time + self.engines.request_time())
        });
        let (status, is_lasting) = match outcome {
            Ok(Ok(Output { bytes, is_repeatable })) => {
                test.reads_siblings.fetch_or(!is_repeatable, Relaxed);
                (serde_json::from_slice(&bytes).expect("the worker sends a status"), is_repeatable)
            }
            // An LLVM that has gone is about to be noticed.
            Err(_) | Ok(Err(Failure::Crowded | Failure::NotStarted(_))) => {
                thread::sleep(ROUND);
                return None;
            }
            Ok(Err(failure)) => {
                (Status::because(StatusKind::Unsupported, &failure.to_string()), false)
            }
        };
        test.on_llvm.get_or_init(|| status.on(engine));
        if is_lasting {
            self.lasting.send(test.clone()).ok();
        }
        Some(())
    }
}

/// The worker's part. The test has the rights of a browser's, so that the explorer agrees.
pub fn run_on_llvm(
    compiler: &Compiler,
    file: &CorpusFile,
    cancel: &Cancel,
) -> Result<Output, Problem> {
    let text = file.read()?;
    compiler.with_job(cancel, |job| {
        let result =
            <dyn Engine>::run_test(job, split(&file.path).1, &text, &|it| file.sibling(it));
        let is_repeatable = job.is_repeatable();
        Ok(Output { is_repeatable, ..Output::json(&Status::from(result.status))? })
    })?
}
