//! What is kept of a corpus between starts: descriptions, statuses and trigrams.
//!
//! It is only a cache. Without it, as on a full disk, a search reads every file.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Context;
use passlens_engine::Description;
use rusqlite::{Connection, OptionalExtension, params};

use super::test::Tried;
use super::{Needs, Status, Test};
use crate::digest::digest;

/// An index of another version lies in another folder.
const FOLDER: &str = "index-v1";

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA journal_size_limit = 16000000;
    CREATE TABLE IF NOT EXISTS files (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path TEXT NOT NULL,
        stamp INTEGER NOT NULL,
        description TEXT NOT NULL,
        status TEXT
    );
    CREATE TABLE IF NOT EXISTS on_llvm (
        id INTEGER PRIMARY KEY,
        build TEXT NOT NULL,
        status TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS files_by_stamp ON files (stamp);
    CREATE VIRTUAL TABLE IF NOT EXISTS trigrams
        USING fts5(words, tokenize = ascii, detail = none, content = '', contentless_delete = 1);
";

pub struct Writer {
    connection: Connection,
    /// Another process would delete rows that this one relies on.
    _lock: File,
}

pub struct Reader(Mutex<Connection>);

pub struct Row {
    pub id: i64,
    pub description: Description,
    pub built_in: Option<Tried>,
    /// On the very build that the test is for.
    pub on_llvm: Option<Status>,
}

pub fn open(data: &Path, root: &Path) -> anyhow::Result<(Writer, Reader)> {
    let folder = data.join(FOLDER);
    fs::create_dir_all(&folder)?;
    let path = folder.join(digest(&[root.as_os_str().as_encoded_bytes()]));
    let lock = File::create(path.with_extension("lock"))?;
    lock.try_lock().context("another passlens has this corpus and this data folder")?;

    let path = path.with_extension("sqlite");
    let connect = || -> rusqlite::Result<Connection> {
        let connection = Connection::open(&path)?;
        connection.execute_batch(SCHEMA)?;
        Ok(connection)
    };
    let connection = connect().or_else(|error| {
        tracing::warn!(%error, path = %path.display(), "starting the index afresh");
        fs::remove_file(&path)?;
        anyhow::Ok(connect()?)
    })?;
    Ok((Writer { connection, _lock: lock }, Reader(Mutex::new(Connection::open(&path)?))))
}

impl Writer {
    /// Does `work` in one transaction.
    pub fn batch<T>(&self, work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
        let transaction = self.connection.unchecked_transaction()?;
        let result = work()?;
        transaction.commit()?;
        Ok(result)
    }

    pub fn find(&self, test: &Test) -> anyhow::Result<Option<Row>> {
        let sql = "SELECT id, description, files.status,
                       (SELECT status FROM on_llvm WHERE on_llvm.id = files.id AND build = ?)
                   FROM files WHERE stamp = ? AND path = ?";
        let mut select = self.connection.prepare_cached(sql)?;
        let build = test.llvm.as_ref().map(|llvm| &llvm.stamp);
        let row = select.query_row(params![build, test.stamp, test.path], |row| row.try_into());
        let row: Option<(i64, String, Option<String>, Option<String>)> = row.optional()?;
        let Some((id, description, built_in, on_llvm)) = row else { return Ok(None) };
        Ok(Some(Row {
            id,
            description: serde_json::from_str(&description)?,
            built_in: built_in.as_deref().map(serde_json::from_str).transpose()?,
            on_llvm: on_llvm.as_deref().map(serde_json::from_str).transpose()?,
        }))
    }

    pub fn insert(
        &self,
        test: &Test,
        description: &Description,
        words: &str,
    ) -> anyhow::Result<i64> {
        let id = self
            .connection
            .prepare_cached("INSERT INTO files (path, stamp, description) VALUES (?, ?, ?)")?
            .insert(params![test.path, test.stamp, serde_json::to_string(description)?])?;
        self.connection
            .prepare_cached("INSERT INTO trigrams (rowid, words) VALUES (?, ?)")?
            .execute(params![id, words])?;
        Ok(id)
    }

    pub fn set_status(&self, id: i64, status: &Tried) -> anyhow::Result<()> {
        let mut update =
            self.connection.prepare_cached("UPDATE files SET status = ? WHERE id = ?")?;
        update.execute(params![serde_json::to_string(status)?, id])?;
        Ok(())
    }

    pub fn keep_status_on_llvm(&self, test: &Test) -> anyhow::Result<()> {
        if let (Some(id), Some(llvm), Some(status)) =
            (test.row.get(), &test.llvm, test.on_llvm.get())
        {
            let sql = "INSERT OR REPLACE INTO on_llvm VALUES (?, ?, ?)";
            let status = serde_json::to_string(status)?;
            self.connection.prepare_cached(sql)?.execute(params![id, llvm.stamp, status])?;
        }
        Ok(())
    }

    pub fn keep_only(&self, live: &HashSet<i64>) -> anyhow::Result<()> {
        let mut select = self.connection.prepare("SELECT id FROM files ORDER BY id")?;
        let ids: Vec<i64> = select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        for id in ids.into_iter().filter(|id| !live.contains(id)) {
            for table in ["files", "on_llvm", "trigrams"] {
                self.connection
                    .prepare_cached(&format!("DELETE FROM {table} WHERE rowid = ?"))?
                    .execute([id])?;
            }
        }
        Ok(())
    }
}

/// The default rules out no test.
#[derive(Default)]
pub struct Candidates {
    /// Of later rows, the index knew nothing when it was asked.
    last_row: i64,
    /// Sorted.
    rows: Vec<i64>,
}

impl Candidates {
    pub fn include(&self, test: &Test) -> bool {
        test.row
            .get()
            .is_none_or(|row| *row > self.last_row || self.rows.binary_search(row).is_ok())
    }
}

impl Reader {
    pub fn candidates(&self, needs: &Needs) -> Candidates {
        let Some(query) = needs.query() else { return Candidates::default() };
        self.select(&query).unwrap_or_else(|error| {
            tracing::warn!(%error, "searching without the index");
            Candidates::default()
        })
    }

    fn select(&self, query: &str) -> rusqlite::Result<Candidates> {
        let connection = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let last_row =
            connection.query_row("SELECT coalesce(max(id), 0) FROM files", [], |row| row.get(0))?;
        let sql = "SELECT rowid FROM trigrams WHERE trigrams MATCH ? ORDER BY rowid";
        let mut select = connection.prepare_cached(sql)?;
        let rows = select.query_map([query], |row| row.get(0))?.collect::<Result<_, _>>()?;
        Ok(Candidates { last_row, rows })
    }
}
