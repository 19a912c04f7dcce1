//! Short links. Each pins a text and a view, is named by its content, and never changes.

mod postgres;
mod record;
mod schema;
mod sqlite;

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use axum::http::StatusCode;

pub use record::{Link, NewLink, Record, SecondFile, inputs_in};

use crate::digest::is_digest;
use crate::http::Problem;

pub struct Links {
    store: Store,
    quota_bytes: i64,
}

enum Store {
    Sqlite(sqlite::Sqlite),
    Postgres(Box<postgres::Postgres>),
}

impl Links {
    /// Opens the database, and brings its schema up to date.
    pub async fn open(url: Option<&str>, data: &Path, quota_mb: u32) -> anyhow::Result<Self> {
        let open_file = |path: PathBuf| {
            let context = format!("cannot keep links in {} (see --data)", path.display());
            sqlite::Sqlite::open(&path).map(Store::Sqlite).context(context)
        };
        let store = match url.map(|url| (url, url.split_once(':').unwrap_or_default())) {
            None | Some(("", _)) => open_file(data.join("links.sqlite"))?,
            Some((_, ("sqlite", path))) => {
                open_file(path.strip_prefix("//").unwrap_or(path).into())?
            }
            Some((url, ("postgres" | "postgresql", _))) => {
                let postgres = postgres::Postgres::open(url).await;
                Store::Postgres(postgres.context("cannot keep links in PostgreSQL")?.into())
            }
            Some(_) => bail!("--database takes postgres://USER:PASSWORD@HOST/NAME or sqlite:FILE"),
        };
        Ok(Self { store, quota_bytes: i64::from(quota_mb) << 20 })
    }

    /// When this returns, the link is on disk.
    pub async fn save(&self, record: Record) -> Result<(), Problem> {
        let id = record.id.clone();
        let is_new = match &self.store {
            Store::Sqlite(store) => store.insert(record, self.quota_bytes).await?,
            Store::Postgres(store) => store.insert(record, self.quota_bytes).await?,
        };
        if is_new || self.select(&id).await?.is_some() {
            return Ok(());
        }
        let megabytes = self.quota_bytes >> 20;
        Err(full(&format!(
            "Short links have used up the {megabytes} MB that this server gives them."
        )))
    }

    pub async fn find(&self, id: &str) -> Result<Record, Problem> {
        let record = if is_digest(id) { self.select(id).await? } else { None };
        record.ok_or_else(|| {
            Problem::not_found(
                "This server has no such link. It may have been cut short, or made on another server.",
            )
        })
    }

    async fn select(&self, id: &str) -> Result<Option<Record>, Problem> {
        match &self.store {
            Store::Sqlite(store) => store.select(id.to_owned()).await,
            Store::Postgres(store) => store.select(id).await,
        }
    }
}

fn full(cause: &str) -> Problem {
    let message = format!("{cause} Earlier links are kept, and a self-contained link still works.");
    Problem::new(StatusCode::INSUFFICIENT_STORAGE, "storage-full", message)
}

fn unavailable(cause: impl Into<anyhow::Error>) -> Problem {
    tracing::error!(cause = format!("{:#}", cause.into()), "the database failed");
    let message = "The database of short links does not answer. Try again later.";
    Problem::new(StatusCode::SERVICE_UNAVAILABLE, "database-unavailable", message)
}
