//! Runs a query, on the pool or inside a transaction.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::{Any, AnyConnection, AnyPool, FromRow};
use tokio::runtime::Handle;
use tokio::sync::{Mutex, mpsc};
use tokio::time::timeout;

use super::database::{ANSWER_TIMEOUT, Dialect};
use super::{AuditEntry, Result, StoreError};

const READ_TIMEOUT: Duration = Duration::from_secs(5);

type Query = sqlx::query::Query<'static, Any, AnyArguments>;

pub(super) trait Row: for<'r> FromRow<'r, AnyRow> {}
impl<T: for<'r> FromRow<'r, AnyRow>> Row for T {}

pub(super) type SharedConnection = Arc<Mutex<AnyConnection>>;

/// Something to read from.
pub struct Db(Source);

enum Source {
    /// A socket dies with the runtime that opened it, so the pool is used only on this one, and not on a worker's.
    Pool(AnyPool, Handle),
    Transaction(SharedConnection),
}

impl Db {
    pub(super) fn pooled(pool: AnyPool) -> Self {
        Self(Source::Pool(pool, Handle::current()))
    }

    pub(super) async fn all<T: Row>(&self, query: Query) -> Result<Vec<T>> {
        let rows = match &self.0 {
            Source::Pool(pool, runtime) => {
                runtime.spawn(read(pool.clone(), query)).await.or(Err(StoreError::Slow))??
            }
            Source::Transaction(connection) => query.fetch_all(&mut *connection.lock().await).await?,
        };
        Ok(rows.iter().map(T::from_row).collect::<sqlx::Result<_>>()?)
    }

    pub(super) async fn optional<T: Row>(&self, query: Query) -> Result<Option<T>> {
        Ok(self.all(query).await?.pop())
    }

    pub(super) async fn one<T: Row>(&self, query: Query) -> Result<T> {
        Ok(self.optional(query).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// The first column of every row.
    pub(super) async fn column<T>(&self, query: Query) -> Result<Vec<T>>
    where
        (T,): Row,
    {
        Ok(self.all::<(T,)>(query).await?.into_iter().map(|(value,)| value).collect())
    }

    pub(super) async fn exists(&self, query: Query) -> Result<bool> {
        Ok(self.optional::<()>(query).await?.is_some())
    }

    pub(super) async fn close(&self) {
        if let Source::Pool(pool, _) = &self.0 {
            let _ = timeout(READ_TIMEOUT, pool.close()).await;
        }
    }
}

async fn read(pool: AnyPool, query: Query) -> Result<Vec<AnyRow>> {
    let mut connection = pool.acquire().await?;
    let rows = timeout(READ_TIMEOUT, query.fetch_all(&mut *connection)).await;
    // Left to itself, sqlx pings a returned connection with no time limit, so one gone silent would keep its place.
    tokio::spawn(timeout(ANSWER_TIMEOUT, connection.return_to_pool()));
    Ok(rows.or(Err(StoreError::Slow))??)
}

/// An open transaction.
///
/// On PostgreSQL, several run at once. They cannot deadlock so long as each takes its locks in this order: one
/// named [`lock`](Self::lock), the authorization or device code being answered, its client, a connection's row, other
/// rows, and last the head of the audit chain or change feed.
pub struct Tx {
    db: Db,
    connection: SharedConnection,
    dialect: &'static Dialect,
    audited: mpsc::UnboundedSender<AuditEntry>,
}

impl Tx {
    pub(super) fn new(
        connection: &SharedConnection,
        dialect: &'static Dialect,
        audited: &mpsc::UnboundedSender<AuditEntry>,
    ) -> Self {
        Self {
            db: Db(Source::Transaction(connection.clone())),
            connection: connection.clone(),
            dialect,
            audited: audited.clone(),
        }
    }

    /// Adds a record to the audit chain, if and when this transaction commits.
    pub fn audit(&self, entry: AuditEntry) {
        let _ = self.audited.send(entry);
    }

    /// Waits for every other transaction that locked this subject, and keeps them out until this one ends.
    pub async fn lock(&self, subject: impl ToString) -> Result<()> {
        if let Some(lock) = self.dialect.lock {
            self.run(sql!(lock, subject.to_string())).await?;
        }
        Ok(())
    }

    /// Gives the number of rows changed.
    pub(super) async fn run(&self, query: Query) -> Result<u64> {
        Ok(query.execute(&mut *self.connection.lock().await).await?.rows_affected())
    }
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}
