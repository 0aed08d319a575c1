//! Runs a query, on a reader or inside a transaction.

use std::ops::Deref;
use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use super::database::Dialect;
use super::driver::{Answer, Row};
use super::readers::Readers;
use super::round::{Request, Wanted};
use super::statement::Statement;
use super::{AuditEntry, Result, StoreError};

/// Two transactions that each lock the rows of many HubIDs, in no fixed order, would deadlock. So such a one locks this
/// first. Batches keep to one order, and share it.
pub(super) const MANY_HUBIDS: &str = "many connections";

/// Something to read from.
pub struct Db(Source);

enum Source {
    Readers(Arc<Readers>),
    Transaction(mpsc::UnboundedSender<Request>),
}

impl Db {
    pub(super) fn pooled(readers: Arc<Readers>) -> Self {
        Self(Source::Readers(readers))
    }

    pub(super) async fn all<T: Row>(&self, query: Statement) -> Result<Vec<T>> {
        self.ask(query, Wanted::Rows).await?.parse()
    }

    pub(super) async fn optional<T: Row>(&self, query: Statement) -> Result<Option<T>> {
        Ok(self.all(query).await?.pop())
    }

    pub(super) async fn one<T: Row>(&self, query: Statement) -> Result<T> {
        Ok(self.optional(query).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    /// The first column of every row.
    pub(super) async fn column<T>(&self, query: Statement) -> Result<Vec<T>>
    where
        (T,): Row,
    {
        Ok(self.all::<(T,)>(query).await?.into_iter().map(|(value,)| value).collect())
    }

    pub(super) async fn exists(&self, query: Statement) -> Result<bool> {
        Ok(self.optional::<()>(query).await?.is_some())
    }

    async fn ask(&self, statement: Statement, wanted: Wanted) -> Result<Answer> {
        match &self.0 {
            Source::Readers(readers) => readers.read(statement).await,
            Source::Transaction(requests) => {
                let (reply, answer) = oneshot::channel();
                let _ = requests.send(Request { statement, wanted, reply });
                answer.await.map_err(|_| StoreError::Abandoned)
            }
        }
    }
}

/// An open transaction. A statement that fails ends it.
///
/// On PostgreSQL, several run at once. They cannot deadlock so long as each takes its locks in this order: one
/// named [`lock`](Self::lock), the authorization or device code being answered, its client, a HubID, a connection's
/// row, other rows, and last the head of the audit chain or change feed.
pub struct Tx {
    db: Db,
    pub(super) dialect: &'static Dialect,
    audited: mpsc::UnboundedSender<AuditEntry>,
}

impl Tx {
    pub(super) fn new(
        requests: &mpsc::UnboundedSender<Request>,
        dialect: &'static Dialect,
        audited: &mpsc::UnboundedSender<AuditEntry>,
    ) -> Self {
        Self { db: Db(Source::Transaction(requests.clone())), dialect, audited: audited.clone() }
    }

    /// Adds a record to the audit chain, if and when this transaction commits.
    pub fn audit(&self, entry: AuditEntry) {
        let _ = self.audited.send(entry);
    }

    /// Waits for every other transaction that locked this subject, and keeps them out until this one ends.
    pub async fn lock(&self, subject: impl ToString) -> Result<()> {
        if let Some(lock) = self.dialect.lock {
            self.exists(sql!(lock, subject.to_string()).shared()).await?;
        }
        Ok(())
    }

    /// For a transaction that goes on to lock the rows of many HubIDs.
    pub async fn lock_many_hubids(&self) -> Result<()> {
        self.lock(MANY_HUBIDS).await
    }

    /// On PostgreSQL, keeps out only those that call [`lock`](Self::lock).
    pub(super) async fn lock_shared(&self, subject: &str) -> Result<()> {
        self.run(sql!("SELECT 1 FROM pg_advisory_xact_lock_shared(hashtextextended($1, 0))", subject)).await.map(drop)
    }

    /// Gives the number of rows changed.
    pub(super) async fn run(&self, statement: Statement) -> Result<u64> {
        Ok(self.ask(statement, Wanted::Count).await?.changed)
    }
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}
