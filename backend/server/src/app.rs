//! What all requests share.

use std::net::IpAddr;
use std::num::NonZero;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use axum::body::Bytes;
use passlens_llvm::{Cancel, Origin};

use crate::comparisons::Comparisons;
use crate::corpus::{Browse, CorpusFile, Filter, IndexerOptions, Library, ReadError, Status};
use crate::engines::Engines;
use crate::http::{Pool, Problem};
use crate::jobs::{Job, Output};
use crate::links::Links;
use crate::pages::Site;
use crate::project::Project;
use crate::search::{Paging, Query, Results, Search, SearchError};
use crate::workers::{Allowance, Failure, Workers};
use crate::{ServeArgs, limits};

pub type Shared = axum::extract::State<Arc<App>>;

pub struct App {
    pub site: Site,
    pub library: Library,
    pub project: Option<Project>,
    pub comparisons: Comparisons,
    pub links: Links,
    pub engines: Arc<Engines>,
    workers: Arc<Workers>,
    search_time: Duration,
    // Each kind of work has its pool, so that none waits behind another.
    light: Pool,
    searches: Pool,
    built_in: Pool,
    llvm: Pool,
}

/// Work that blocks.
pub trait Task<T>: FnOnce(&App) -> Result<T, Problem> + Send + 'static {}
impl<T, F: FnOnce(&App) -> Result<T, Problem> + Send + 'static> Task<T> for F {}

impl App {
    pub async fn start(args: &ServeArgs, listens_on: IpAddr) -> anyhow::Result<Self> {
        let project = args.project.as_ref().map(|it| Project::open(it, args));
        let project = project.transpose()?;
        let mut library = Library::new(&args.corpus, true)?;
        if let Some(project) = &project {
            library = library.with_project(&project.sources);
        }
        let data = args.data_folder()?;
        let links = Links::open(args.database.as_deref(), &data, args.link_storage_mb).await?;
        let comparisons = Comparisons::new(args, &data)?;
        let engines = Engines::new(args, listens_on)?;
        let workers = Arc::new(Workers::new(args));
        let rescan = Duration::from_millis(args.rescan_ms.into());
        library.watch(
            &IndexerOptions { data, rescan, runs_tests: !args.skip_runs },
            &workers,
            &engines,
        )?;

        let cores = thread::available_parallelism().map_or(2, NonZero::get).max(2);
        let threads = (2 * cores).min(limits::POOL_THREADS);
        let (llvm_jobs, llvm_queue) = (args.llvm.llvm_jobs as usize, args.llvm.llvm_queue as usize);
        Ok(Self {
            site: Site {
                root: args.base_path.clone(),
                project: library.project().map(|it| it.name.clone()),
                is_exported: args.is_export,
            },
            library,
            project,
            comparisons,
            links,
            engines,
            search_time: Duration::from_millis(args.search_time_ms.into()),
            light: Pool::new(threads),
            searches: Pool::new(cores),
            // More than there are cores, so that a few slow jobs leave room for quick ones.
            built_in: Pool::with_queue(threads, limits::QUEUED_JOBS, workers.time),
            llvm: Pool::with_queue(llvm_jobs, llvm_queue, Duration::MAX),
            workers,
        })
    }

    /// For short work, such as listing a folder.
    pub async fn light<T: Send + 'static>(
        self: &Arc<Self>,
        task: impl Task<T>,
    ) -> Result<T, Problem> {
        let app = self.clone();
        self.light.run(move || task(&app)).await
    }

    pub async fn searching<T: Send + 'static>(
        self: &Arc<Self>,
        task: impl Task<T>,
    ) -> Result<T, Problem> {
        let app = self.clone();
        self.searches.run(move || task(&app)).await
    }

    pub async fn work(&self, job: Job, input: Bytes) -> Result<Output<Bytes>, Problem> {
        let time = self.workers.time;
        let (pool, time) = match &job {
            _ if job.uses_llvm() => (&self.llvm, self.engines.request_time() + time),
            Job::OpenRecord(_) | Job::ReadText(_) | Job::ReadTest(..) => (&self.light, time),
            _ => (&self.built_in, time),
        };
        let (workers, cancel) = (self.workers.clone(), Cancel::default());
        // This future is dropped when the client goes away.
        let _guard = cancel.on_drop();
        pool.run(move || Ok(workers.run(&job, &input, Allowance::Waiting(time), &cancel)?)).await
    }

    /// At a low priority, and outside the pools: it holds up no request. It blocks.
    pub fn work_in_background(&self, job: &Job, cancel: &Cancel) -> Result<Output<Bytes>, Failure> {
        let time = Allowance::Background(self.engines.request_time());
        self.workers.run(job, &[], time, cancel)
    }

    pub fn browse(&self, filter: &Filter) -> Result<Browse, Problem> {
        let missing =
            || Problem::not_found(format!("This server has no folder `{}`.", filter.folder));
        self.library.browse(filter).ok_or_else(missing)
    }

    pub fn search(&self, query: &Query, paging: &Paging) -> Result<Results, SearchError> {
        Search::new(query)?.page(&self.library, &self.workers, paging, self.search_time)
    }

    pub fn file(&self, path: &str) -> Result<CorpusFile, Problem> {
        self.library.file(path).ok_or_else(|| Problem::unreadable(path, &ReadError::Missing))
    }

    /// Who a browser's text and command count as. `test` is the path of the file that it opened.
    pub fn origin(&self, test: Option<&str>) -> Origin {
        let opened = test.and_then(|path| self.library.project()?.inside(path));
        self.project.as_ref().map(|project| project.origin(opened)).unwrap_or_default()
    }

    pub fn status_of(&self, path: &str) -> Status {
        if self.library.corpus(path).is_some_and(|corpus| corpus.is_project()) {
            return Status::SOURCE;
        }
        self.library.test(path).map(|test| test.status().clone()).unwrap_or_default()
    }
}
