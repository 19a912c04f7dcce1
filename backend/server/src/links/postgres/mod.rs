//! Links in PostgreSQL, for replicas to share.

mod certificates;
mod connector;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::sync::Mutex;
use tokio::time::timeout;
use tokio_postgres::Client;
use tokio_postgres::error::SqlState;

use self::connector::Connector;
use super::{Record, full, schema, unavailable};
use crate::http::Problem;

const ANSWER_TIME: Duration = Duration::from_secs(10);
/// Replicas that start together take turns under this advisory lock.
const MIGRATION_LOCK: i64 = i64::from_be_bytes(*b"passlens");

pub struct Postgres {
    connector: Connector,
    /// One connection serves all requests, which it pipelines. After a failure a new one is made.
    client: Mutex<Option<Arc<Client>>>,
}

impl Postgres {
    pub async fn open(url: &str) -> anyhow::Result<Self> {
        let connector = Connector::new(url)?;
        let mut client = timeout(ANSWER_TIME, connector.connect()).await.context("no answer")??;
        migrate(&mut client).await?;
        Ok(Self { connector, client: Mutex::new(Some(client.into())) })
    }

    pub async fn insert(&self, record: Record, quota_bytes: i64) -> Result<bool, Problem> {
        let (bytes, Record { id, fragment, view, title, preview }) = (record.bytes(), &record);
        self.with_client(|client| async move {
            let values: [&(dyn tokio_postgres::types::ToSql + Sync); 7] =
                [id, fragment, view, title, preview, &bytes, &quota_bytes];
            Ok(client.execute(schema::INSERT_LINK, &values).await? > 0)
        })
        .await
    }

    pub async fn select(&self, id: &str) -> Result<Option<Record>, Problem> {
        self.with_client(|client| async move {
            let Some(row) = client.query_opt(schema::SELECT_LINK, &[&id]).await? else {
                return Ok(None);
            };
            let [id, fragment, view, title, preview] =
                [0, 1, 2, 3, 4].map(|column| row.get(column));
            Ok(Some(Record { id, fragment, view, title, preview }))
        })
        .await
    }

    async fn with_client<T, F>(&self, work: impl FnOnce(Arc<Client>) -> F) -> Result<T, Problem>
    where
        F: Future<Output = Result<T, tokio_postgres::Error>>,
    {
        match timeout(ANSWER_TIME, async { work(self.client().await?).await }).await {
            Ok(Ok(result)) => Ok(result),
            Ok(Err(error)) if error.code() == Some(&SqlState::DISK_FULL) => {
                tracing::error!(%error, "cannot write a link");
                Err(full("The database's disk is full."))
            }
            Ok(Err(error)) => Err(self.give_up_connection(error.into())),
            Err(elapsed) => Err(self.give_up_connection(elapsed.into())),
        }
    }

    async fn client(&self) -> Result<Arc<Client>, tokio_postgres::Error> {
        let mut slot = self.client.lock().await;
        match slot.as_ref().filter(|client| !client.is_closed()) {
            Some(client) => Ok(client.clone()),
            None => Ok(slot.insert(self.connector.connect().await?.into()).clone()),
        }
    }

    fn give_up_connection(&self, cause: anyhow::Error) -> Problem {
        // If the slot is held, a new connection is being made already.
        if let Ok(mut slot) = self.client.try_lock() {
            *slot = None;
        }
        unavailable(cause)
    }
}

async fn migrate(client: &mut Client) -> anyhow::Result<()> {
    let transaction = client.transaction().await?;
    transaction.execute("SELECT pg_advisory_xact_lock($1)", &[&MIGRATION_LOCK]).await?;
    transaction.batch_execute(schema::CREATE_VERSIONS).await?;
    let version = transaction.query_one(schema::SELECT_VERSION, &[]).await?.try_get(0)?;
    for (version, migration) in schema::pending(version)? {
        transaction.batch_execute(migration.postgres).await?;
        transaction.execute(schema::INSERT_VERSION, &[&version]).await?;
    }
    Ok(transaction.commit().await?)
}
