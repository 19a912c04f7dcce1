//! Comparisons of two builds over a folder, which run in the background, one at a time.
//!
//! Workers keep each side's results on disk, so a comparison that is started again runs only what
//! has changed.

use std::collections::{BTreeSet, VecDeque};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use passlens_compare::{Build, Checkout, Comparer, EFFORT, Input, Outcome, Patch, Report};
use passlens_llvm::Cancel;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::ServeArgs;
use crate::app::App;
use crate::corpus::{CorpusFile, Phase};
use crate::digest::digest;
use crate::engines::Compiler;
use crate::http::Problem;
use crate::jobs::{Job, Output};
use crate::workers::{Failure, lock};

const MOST_KEPT: usize = 4;
/// Of the outcomes of one comparison, as JSON.
const MOST_BYTES: usize = 64 << 20;
const LONGEST_FLAGS: usize = 2000;
const PAUSE_WHEN_CROWDED: Duration = Duration::from_secs(1);

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct ComparisonRequest {
    /// A folder or a file of a corpus, or of the project.
    pub path: String,
    /// The ids of two LLVM engines, or the same one twice.
    pub old: String,
    pub new: String,
    /// Flags that only the new side gets.
    #[serde(default)]
    pub flags: String,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Comparison {
    id: String,
    request: ComparisonRequest,
    /// Files.
    total: usize,
    done: usize,
    changed: usize,
    /// Once it has ended.
    report: Option<Arc<Report>>,
    summary: String,
    markdown: String,
}

struct Entry {
    state: Mutex<Comparison>,
    cancel: Cancel,
}

pub struct Comparisons {
    /// The latest is first.
    kept: Mutex<VecDeque<Arc<Entry>>>,
    checkout: Option<Checkout>,
    cache: PathBuf,
    threads: usize,
    /// Patches are made one at a time too.
    patching: Mutex<()>,
}

/// What a worker gets.
#[derive(Serialize, Deserialize)]
pub struct CompareOrder {
    compilers: [Compiler; 2],
    flags: Vec<String>,
    file: CorpusFile,
    cache: PathBuf,
    /// To update the test instead: the checkout, the test's path in the patch, and the accepted ids.
    update: Option<(Checkout, String, BTreeSet<String>)>,
}

impl Comparisons {
    pub fn new(args: &ServeArgs, data: &Path) -> anyhow::Result<Self> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let checkout = args.checkout.as_deref().map(Checkout::open).transpose();
        Ok(Self {
            kept: Mutex::default(),
            checkout: checkout.map_err(anyhow::Error::msg)?,
            cache: data.join("compare"),
            threads: cores.min(args.llvm.llvm_jobs as usize),
            patching: Mutex::default(),
        })
    }

    fn find(&self, id: &str) -> Result<Arc<Entry>, Problem> {
        let entry = lock(&self.kept).iter().find(|entry| lock(&entry.state).id == id).cloned();
        let message =
            "The server no longer has this comparison. Start it again: what you accepted is kept.";
        entry.ok_or_else(|| Problem::not_found(message))
    }

    pub fn state(&self, id: &str) -> Result<Comparison, Problem> {
        Ok(lock(&self.find(id)?.state).clone())
    }

    /// Its report is then of the files that were done.
    pub fn stop(&self, id: &str) -> Result<Comparison, Problem> {
        self.find(id)?.cancel.set();
        self.state(id)
    }

    /// Calls `work` for each item, on several threads.
    fn for_each<T: Send>(&self, items: Vec<T>, work: impl Fn(T) + Sync) {
        let waiting = Mutex::new(items.into_iter());
        let next = || lock(&waiting).next();
        let drain = || std::iter::from_fn(next).for_each(&work);
        thread::scope(|scope| (0..self.threads).for_each(|_| _ = scope.spawn(drain)));
    }
}

impl App {
    /// One that is under way with the same request is joined. Any other is run anew.
    pub fn start_comparison(
        self: &Arc<Self>,
        mut request: ComparisonRequest,
    ) -> Result<Comparison, Problem> {
        request.path = request.path.trim().trim_matches('/').to_owned();
        let paths = self.files_to_compare(&request.path)?;
        let CompareOrder { compilers: [old, new], flags, .. } =
            self.compare_order(&request, &paths[0])?;
        if old.version == new.version && flags.is_empty() {
            return Err(Problem::bad_request("Choose two builds, or give the new side flags."));
        }
        let report =
            Report::new([self.engines.title(&old)?, self.engines.title(&new)?], flags, None);
        let id = digest(&[&serde_json::to_vec(&request).map_err(Problem::internal)?]);

        let mut kept = lock(&self.comparisons.kept);
        if let Some(running) =
            kept.front().map(|it| lock(&it.state).clone()).filter(|it| it.report.is_none())
        {
            let Comparison { request: ComparisonRequest { path, .. }, done, total, .. } = &running;
            let message = format!(
                "A comparison of `{path}` is under way, with {done} of {total} files done."
            );
            return if running.id == id {
                Ok(running)
            } else {
                Err(Problem { message, ..Problem::busy() })
            };
        }
        let (report_so_far, summary, markdown) = Default::default();
        let state = Comparison {
            id,
            request,
            total: paths.len(),
            done: 0,
            changed: 0,
            report: report_so_far,
            summary,
            markdown,
        };
        let entry = Arc::new(Entry { state: state.clone().into(), cancel: Cancel::default() });
        let (app, started) = (self.clone(), entry.clone());
        let work = move || app.compare_all(&started, paths, report);
        thread::Builder::new().name("compare".into()).spawn(work).map_err(Problem::internal)?;
        kept.retain(|earlier| lock(&earlier.state).id != state.id);
        kept.truncate(MOST_KEPT - 1);
        kept.push_front(entry);
        Ok(state)
    }

    /// There is at least one. Of the project, they are the files that its build compiles.
    fn files_to_compare(&self, path: &str) -> Result<Vec<String>, Problem> {
        let corpus = self.library.corpus(path);
        if corpus.is_some_and(|corpus| corpus.progress().phase == Phase::Listing) {
            let message = "The server is still listing that folder. Try again in a moment.".into();
            return Err(Problem { message, ..Problem::busy() });
        }
        let mut paths: Vec<String> = match (corpus, &self.project) {
            (Some(corpus), Some(project)) if corpus.is_project() => {
                let database = project.database();
                let inside = database.files().filter_map(|(file, _)| project.sources.path_of(file));
                inside.map(|inside| format!("{}/{inside}", corpus.name)).collect()
            }
            (Some(corpus), _) => {
                let is_test =
                    |path: &&str| !path.contains("/Inputs/") && !path.ends_with("lit.local.cfg");
                corpus
                    .tests()
                    .iter()
                    .map(|test| &*test.path)
                    .filter(is_test)
                    .map(String::from)
                    .collect()
            }
            (None, _) => vec![],
        };
        paths.retain(|it| {
            it.strip_prefix(path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        });
        let lack =
            || Problem::not_found(format!("This server has no tests or sources in `{path}`."));
        Some(paths).filter(|paths| !paths.is_empty()).ok_or_else(lack)
    }

    fn compare_order(
        &self,
        request: &ComparisonRequest,
        path: &str,
    ) -> Result<CompareOrder, Problem> {
        if request.flags.len() > LONGEST_FLAGS {
            return Err(Problem::too_large(format!(
                "The flags may have {LONGEST_FLAGS} characters."
            )));
        }
        let flags = passlens_lit::split_words(&request.flags);
        let compiler = |id: &str| self.engines.compiler(Some(id), self.origin(Some(path)));
        Ok(CompareOrder {
            compilers: [compiler(&request.old)?, compiler(&request.new)?],
            flags: flags.map_err(|cause| {
                Problem::bad_request(format!("The flags cannot be read: {cause}."))
            })?,
            file: self.file(path)?,
            cache: self.comparisons.cache.clone(),
            update: None,
        })
    }

    /// Also gives the length of the answer.
    fn perform<T: DeserializeOwned>(
        &self,
        order: Result<CompareOrder, Problem>,
        cancel: &Cancel,
    ) -> Result<(T, usize), String> {
        let job = Job::Compare(order.map_err(|problem| problem.message)?.into());
        loop {
            match self.work_in_background(&job, cancel) {
                Ok(Output { bytes, .. }) => {
                    return serde_json::from_slice(&bytes)
                        .map(|it| (it, bytes.len()))
                        .map_err(|it| it.to_string());
                }
                Err(Failure::Crowded) if !cancel.is_set() => thread::sleep(PAUSE_WHEN_CROWDED),
                Err(failure) => return Err(failure.to_string()),
            }
        }
    }

    fn compare_all(&self, Entry { state, cancel }: &Entry, paths: Vec<String>, report: Report) {
        let request = lock(state).request.clone();
        let gathered = Mutex::new((report, 0));
        self.comparisons.for_each(paths, |path| {
            if cancel.is_set() {
                return;
            }
            let failed = |cause| (Outcome { obstacle: Some(cause), ..Outcome::default() }, 0);
            let (outcome, length) =
                self.perform(self.compare_order(&request, &path), cancel).unwrap_or_else(failed);
            if cancel.is_set() {
                return;
            }
            let (mut gathered, mut state) = (lock(&gathered), lock(state));
            state.done += 1;
            state.changed += usize::from(!outcome.changes.is_empty());
            gathered.0.add(&path, outcome);
            gathered.1 += length;
            if gathered.1 > MOST_BYTES {
                cancel.set();
            }
        });
        let (mut report, bytes) = lock(&gathered).clone();
        report.finish();
        let mut state = lock(state);
        let (done, total) = (state.done, state.total);
        let why = if bytes > MOST_BYTES {
            ", as the report is full: choose a smaller folder"
        } else {
            ""
        };
        let stopped =
            (done < total).then(|| format!(" It was stopped after {done} of {total} files{why}."));
        let stopped = stopped.unwrap_or_default();
        (state.summary, state.markdown) =
            (report.summary() + &stopped, report.to_markdown() + &stopped);
        state.report = Some(report.into());
    }

    /// It blocks. The browser says only which changes it accepts.
    pub fn patch(
        &self,
        id: &str,
        accepted: &BTreeSet<String>,
        cancel: &Cancel,
    ) -> Result<Patch, Problem> {
        let checkout = self.comparisons.checkout.as_ref().ok_or_else(|| {
            Problem::not_found(
                "A patch is made by the scripts of your LLVM checkout. Start the server with \
                 `--checkout path/to/llvm-project`, and compare again: what you accepted is kept.",
            )
        })?;
        let Comparison { request, report, .. } = self.comparisons.state(id)?;
        let report =
            report.ok_or_else(|| Problem::bad_request("The comparison has not ended yet."))?;
        let _turn = self.comparisons.patching.try_lock().map_err(|_| Problem::busy())?;
        let mut tests = std::collections::BTreeMap::<&str, BTreeSet<String>>::new();
        for change in report.changes.iter().filter(|change| accepted.contains(&change.id)) {
            tests.entry(&change.test).or_default().insert(change.id.clone());
        }
        let updates = Mutex::new(vec![]);
        self.comparisons.for_each(tests.into_iter().collect(), |(test, ids)| {
            let order = self.compare_order(&request, test).map(|order| {
                let corpus = self.library.corpus(test);
                let file = corpus.map(|corpus| corpus.path_as_given(test)).unwrap_or_default();
                let inside = corpus.and_then(|corpus| corpus.inside(test)).unwrap_or(test);
                let path = checkout.path_of(&file, inside);
                CompareOrder { update: Some((checkout.clone(), path, ids)), ..order }
            });
            if !cancel.is_set() {
                let update = self.perform(order, cancel).and_then(|(update, _)| update);
                lock(&updates).push((test, update));
            }
        });
        let (mut patch, mut updates) = (Patch::default(), lock(&updates).split_off(0));
        updates.sort();
        updates.into_iter().for_each(|(test, update)| patch.add(test, update));
        Ok(patch)
    }
}

impl CompareOrder {
    /// The worker's part.
    pub fn perform(&self, cancel: &Cancel) -> Result<Output, Problem> {
        let [old, new] = &self.compilers;
        let (engine, text) = (old.engine()?, self.file.read()?);
        let open = |compiler: &Compiler, flags: &[String]| {
            Build::open(&engine, &compiler.version, flags.into(), Some(&self.cache), cancel)
        };
        let comparer = Comparer::new([open(old, &[])?, open(new, &self.flags)?], Some(EFFORT));
        let input = Input {
            name: &self.file.path,
            bytes: text.as_bytes(),
            origin: &old.origin,
            siblings: &|relative| self.file.sibling(relative),
            command: None,
        };
        match &self.update {
            None => Output::json(&comparer.compare(&input)),
            Some((checkout, path, ids)) => {
                Output::json(&comparer.update(&input, checkout, path, |it| ids.contains(&it.id)))
            }
        }
    }
}
