//! Links in one SQLite file.

use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, params};

use super::{Record, full, schema, unavailable};
use crate::http::{Pool, Problem};

pub struct Sqlite {
    connection: Arc<Mutex<Connection>>,
    thread: Pool,
}

impl Sqlite {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        path.parent().map(fs::create_dir_all).transpose()?;
        let mut connection = Connection::open(path)?;
        // With a rollback journal and no write-ahead log, the one file is the whole database, and
        // reading it needs no free space.
        connection.pragma_update(None, "synchronous", "EXTRA")?;
        migrate(&mut connection)?;
        Ok(Self { connection: Arc::new(Mutex::new(connection)), thread: Pool::new(1) })
    }

    pub async fn insert(&self, record: Record, quota_bytes: i64) -> Result<bool, Problem> {
        self.with_connection(move |connection| {
            let Record { id, fragment, view, title, preview } = &record;
            let values = params![id, fragment, view, title, preview, record.bytes(), quota_bytes];
            let rows = connection.execute(schema::INSERT_LINK, values);
            rows.map(|rows| rows > 0).map_err(write_problem)
        })
        .await
    }

    pub async fn select(&self, id: String) -> Result<Option<Record>, Problem> {
        self.with_connection(move |connection| {
            let record = connection.query_row(schema::SELECT_LINK, [id], |row| {
                let (id, fragment, view, title, preview) = row.try_into()?;
                Ok(Record { id, fragment, view, title, preview })
            });
            record.optional().map_err(unavailable)
        })
        .await
    }

    async fn with_connection<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let connection = self.connection.clone();
        self.thread
            .run(move || work(&connection.lock().unwrap_or_else(PoisonError::into_inner)))
            .await
    }
}

fn migrate(connection: &mut Connection) -> anyhow::Result<()> {
    connection.execute(schema::CREATE_VERSIONS, [])?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version = transaction.query_row(schema::SELECT_VERSION, [], |row| row.get(0))?;
    for (version, migration) in schema::pending(version)? {
        transaction.execute_batch(migration.sqlite)?;
        transaction.execute(schema::INSERT_VERSION, [version])?;
    }
    Ok(transaction.commit()?)
}

fn write_problem(error: rusqlite::Error) -> Problem {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure | ErrorCode::CannotOpen) => {
            tracing::error!(%error, "cannot write a link");
            full("The server's disk is full, or cannot be written.")
        }
        _ => unavailable(error),
    }
}
