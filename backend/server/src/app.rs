//! What all requests share.

use std::num::NonZero;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use crate::ServeArgs;
use crate::corpus::{IndexerOptions, Library};
use crate::http::{Pool, Problem};
use crate::pages::Site;

pub type Shared = axum::extract::State<Arc<App>>;

pub struct App {
    pub site: Site,
    pub library: Library,
    light: Pool,
    heavy: Pool,
}

/// Work that blocks.
pub trait Job<T>: FnOnce(&App) -> Result<T, Problem> + Send + 'static {}
impl<T, F: FnOnce(&App) -> Result<T, Problem> + Send + 'static> Job<T> for F {}

impl App {
    pub fn start(args: &ServeArgs) -> anyhow::Result<Self> {
        let library = Library::new(&args.corpus, true)?;
        let data = args.data_folder()?;
        let rescan = Duration::from_millis(args.rescan_ms);
        library.watch(&IndexerOptions { data, rescan, runs_tests: !args.skip_runs })?;

        let cores = thread::available_parallelism().map_or(2, NonZero::get).max(2);
        Ok(Self {
            site: Site { root: args.base_path.clone() },
            library,
            light: Pool::new(2 * cores),
            heavy: Pool::new(cores),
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

    pub fn read(&self, path: &str) -> Result<String, Problem> {
        self.library.read(path).map_err(|error| Problem::unreadable(path, &error))
    }
}
