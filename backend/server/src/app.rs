//! What all requests share.

use std::net::IpAddr;
use std::num::NonZero;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crate::ServeArgs;
use crate::corpus::{Browse, Filter, IndexerOptions, Library};
use crate::engines::Engines;
use crate::http::{Pool, Problem};
use crate::links::Links;
use crate::pages::Site;
use crate::search::{Paging, Query, Results, Search, SearchError};

pub type Shared = axum::extract::State<Arc<App>>;

pub struct App {
    pub site: Site,
    pub library: Library,
    pub links: Links,
    pub engines: Arc<Engines>,
    search_time: Duration,
    light: Pool,
    heavy: Pool,
    llvm: Pool,
}

/// Work that blocks.
pub trait Job<T>: FnOnce(&App) -> Result<T, Problem> + Send + 'static {}
impl<T, F: FnOnce(&App) -> Result<T, Problem> + Send + 'static> Job<T> for F {}

impl App {
    pub async fn start(args: &ServeArgs, listens_on: IpAddr) -> anyhow::Result<Self> {
        let library = Library::new(&args.corpus, true)?;
        let data = args.data_folder()?;
        let links = Links::open(args.database.as_deref(), &data, args.link_storage_mb).await?;
        let engines = Engines::new(args, listens_on)?;
        let rescan = Duration::from_millis(args.rescan_ms.into());
        library.watch(&IndexerOptions { data, rescan, runs_tests: !args.skip_runs })?;

        let cores = thread::available_parallelism().map_or(2, NonZero::get).max(2);
        Ok(Self {
            site: Site { root: args.base_path.clone() },
            library,
            links,
            engines,
            search_time: Duration::from_millis(args.search_time_ms.into()),
            light: Pool::new(2 * cores),
            heavy: Pool::new(cores),
            // One more than the engine admits, so that its own queue is the one that refuses.
            llvm: Pool::new(args.llvm.llvm_jobs as usize + args.llvm.llvm_queue as usize + 1),
        })
    }

    /// For short work: reading a file, listing a folder, parsing a body.
    pub async fn light<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl Job<T>,
    ) -> Result<T, Problem> {
        let app = self.clone();
        self.light.run(move || job(&app)).await
    }

    /// For searches and the built-in engine, so that pages never wait behind them.
    pub async fn heavy<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl Job<T>,
    ) -> Result<T, Problem> {
        let app = self.clone();
        self.heavy.run(move || job(&app)).await
    }

    /// For work that mostly waits for an LLVM process.
    pub async fn with_llvm<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl Job<T>,
    ) -> Result<T, Problem> {
        let app = self.clone();
        self.llvm.run(move || job(&app)).await
    }

    pub fn browse(&self, filter: &Filter) -> Result<Browse, Problem> {
        let missing =
            || Problem::not_found(format!("This server has no folder `{}`.", filter.folder));
        self.library.browse(filter).ok_or_else(missing)
    }

    pub fn search(&self, query: &Query, paging: &Paging) -> Result<Results, SearchError> {
        Search::new(query)?.page(&self.library, paging, self.search_time)
    }

    pub fn read(&self, path: &str) -> Result<String, Problem> {
        self.library.read(path).map_err(|error| Problem::unreadable(path, &error))
    }
}
