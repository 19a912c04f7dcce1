//! Finds the loops of all of the project's sources, in the background, once somebody asks.
//!
//! Workers keep each result on disk, so a further round compiles only what has changed.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use passlens_engine::Notice;
use passlens_llvm::{Cancel, Error};
use passlens_loops::{Cache, Options, Row, Verdict, Width};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Project;
use crate::ServeArgs;
use crate::app::App;
use crate::corpus::{CorpusFile, split};
use crate::engines::Compiler;
use crate::http::Problem;
use crate::jobs::Job;
use crate::workers::{Failure, lock};

/// For this long after a round, a visit starts no other.
const REST: Duration = Duration::from_secs(20);
const PAUSE_WHEN_CROWDED: Duration = Duration::from_secs(1);

/// One copy of one loop, as `passlens loops` gives it, without its fixes and its assembly.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProjectLoop {
    /// The path of the source that was compiled.
    pub test: String,
    pub file: String,
    pub line: u32,
    pub source: String,
    pub function: String,
    pub readable_name: String,
    /// Which of the function's loops on this line it is, from 0.
    pub copy: usize,
    pub serves: Option<String>,
    pub verdict: Verdict,
    pub width: Option<Width>,
    pub missed: bool,
    pub rule: String,
    pub reason: String,
    pub instructions: usize,
}

#[derive(Serialize, Deserialize)]
pub struct FileLoops {
    pub loops: Vec<ProjectLoop>,
    pub notices: Vec<Notice>,
}

/// The loops of a source, or why it has none to give.
pub type Outcome = Result<FileLoops, String>;

#[derive(Clone, Default)]
pub struct Findings {
    /// By each source's path.
    pub files: BTreeMap<String, Arc<Outcome>>,
    /// The files of the round that is under way: those done, and all.
    pub round: Option<(usize, usize)>,
    ended: Option<Instant>,
}

pub struct Survey {
    findings: Mutex<Findings>,
    cache: PathBuf,
    threads: usize,
}

/// What a worker gets.
#[derive(Serialize, Deserialize)]
pub struct SurveyOrder {
    compiler: Compiler,
    file: CorpusFile,
    root: PathBuf,
    cache: PathBuf,
}

impl Survey {
    pub fn new(args: &ServeArgs, data: &Path) -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let threads = cores.min(args.llvm.llvm_jobs as usize);
        Self { findings: Mutex::default(), cache: data.join("loops"), threads }
    }
}

impl App {
    /// What is known so far. It also starts a round, unless one has just run.
    pub fn loops_of_project(self: &Arc<Self>) -> Result<Findings, Problem> {
        let missing =
            || Problem::not_found("This server has no project; `--project DIR` gives it one.");
        let project = self.project.as_ref().ok_or_else(missing)?;
        self.engines.compiler(None, self.origin(None))?;
        let mut findings = lock(&project.survey.findings);
        if findings.round.is_none() && findings.ended.is_none_or(|ended| ended.elapsed() > REST) {
            let app = self.clone();
            let work = move || app.project.iter().for_each(|project| round(&app, project));
            thread::Builder::new().name("loops".into()).spawn(work).map_err(Problem::internal)?;
            findings.round = Some((0, project.database().commands().len()));
        }
        Ok(findings.clone())
    }
}

fn round(app: &App, project: &Project) {
    let Survey { findings, threads, .. } = &project.survey;
    let (database, name) = (project.database(), app.site.project.as_deref().unwrap_or_default());
    let inside = database.files().filter_map(|(file, _)| project.sources.path_of(file));
    let mut paths: Vec<String> = inside.map(|path| format!("{name}/{path}")).collect();
    paths.sort();
    {
        let mut findings = lock(findings);
        findings.files.retain(|path, _| paths.binary_search(path).is_ok());
        findings.round = Some((0, paths.len()));
    }
    let waiting = Mutex::new(paths.into_iter());
    let next = || lock(&waiting).next();
    let work = || {
        while let Some(path) = next() {
            let outcome = survey(app, project, &path);
            let mut findings = lock(findings);
            findings.files.insert(path, outcome.into());
            findings.round = findings.round.map(|(done, all)| (done + 1, all));
        }
    };
    thread::scope(|scope| (0..*threads).for_each(|_| _ = scope.spawn(work)));
    let mut findings = lock(findings);
    (findings.round, findings.ended) = (None, Some(Instant::now()));
}

fn survey(app: &App, project: &Project, path: &str) -> Outcome {
    let job = Job::SurveyFile(SurveyOrder {
        compiler: app
            .engines
            .compiler(None, app.origin(Some(path)))
            .map_err(|it| it.to_string())?,
        file: app.file(path).map_err(|problem| problem.message)?,
        root: project.sources.root.clone(),
        cache: project.survey.cache.clone(),
    });
    loop {
        match app.work_in_background(&job, &Cancel::default()) {
            Ok(output) => {
                return serde_json::from_slice(&output.bytes).map_err(|it| it.to_string())?;
            }
            Err(Failure::Crowded) => thread::sleep(PAUSE_WHEN_CROWDED),
            Err(failure) => return Err(failure.to_string()),
        }
    }
}

impl SurveyOrder {
    /// The worker's part.
    pub fn perform(&self, cancel: &Cancel) -> Result<Outcome, Problem> {
        let (text, test) = (self.file.read()?, &self.file.path);
        let Compiler { version, .. } = &self.compiler;
        let cache = Cache::open(Some(self.cache.clone()), &*self.compiler.engine()?, Some(version));
        let options = Options { root: Some(&self.root), ..Options::default() };
        let outcome: Result<Outcome, Error> = self.compiler.with_job(cancel, |job| {
            let unit = job.compilation(split(test).1, &text, None)?;
            let fresh = || passlens_loops::survey(job, &unit, &options);
            let survey = match &cache {
                Some(cache) => cache.get_or(&unit, &options, fresh),
                None => fresh().map(|surveyed| surveyed.survey),
            };
            let survey = survey.map_err(|failure| {
                let error = failure.messages.lines().find(|line| line.contains("error: "));
                error.map_or(failure.cause.clone(), String::from)
            })?;
            Ok(FileLoops { loops: entries(test, survey.loops), notices: survey.notices })
        });
        Ok(outcome?)
    }
}

fn entries(test: &str, rows: Vec<Row>) -> Vec<ProjectLoop> {
    let mut copies = BTreeMap::new();
    let entry = |row: Row| ProjectLoop {
        test: test.into(),
        copy: *copies
            .entry((row.function.clone(), row.line))
            .and_modify(|it| *it += 1)
            .or_default(),
        readable_name: passlens_demangle::display(&row.function).into(),
        instructions: row.assembly.iter().filter(|line| !line.ends_with(':')).count(),
        file: row.file,
        line: row.line,
        source: row.source.trim().into(),
        function: row.function,
        serves: row.serves,
        verdict: row.verdict,
        width: row.width,
        missed: row.missed,
        rule: row.cause.rule,
        reason: row.cause.reason,
    };
    rows.into_iter().map(entry).collect()
}
