//! One connection that writes, and the transactions that it runs one after another.

use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join_all};
use tokio::sync::mpsc;
use tokio::task::coop::unconstrained;
use tokio::time::{Instant, timeout};

use super::database::ANSWER_TIMEOUT;
use super::driver::{Answer, DbConnection};
use super::query::MANY_HUBIDS;
use super::round::{Request, Trip};
use super::statement::Statement;
use super::turnstile::Turnstile;
use super::{AuditLog, Database, Result, StoreError, Tx};

pub(super) const TRANSACTION_TIMEOUT: Duration = Duration::from_secs(15);
/// How long the transaction that a commit began waits to be used.
const LINGER: Duration = Duration::from_secs(2);

pub(super) type Change = Box<dyn FnOnce(Tx) -> BoxFuture<'static, Result<()>> + Send>;

pub(super) struct Lane {
    database: Database,
    audit_log: Arc<OnceLock<AuditLog>>,
    connection: Option<DbConnection>,
    turnstile: Option<Turnstile>,
    /// Set while the connection is in a transaction that has not been used yet: when that should be given up.
    pub begun_until: Option<Instant>,
}

impl Lane {
    pub fn new(database: Database, audit_log: Arc<OnceLock<AuditLog>>) -> Self {
        Self { database, audit_log, connection: None, turnstile: None, begun_until: None }
    }

    /// The greatest is the quickest to use.
    pub fn readiness(&self) -> (Option<Instant>, bool) {
        (self.begun_until, self.connection.is_some())
    }

    /// Commits all of the changes, or none.
    pub async fn transact(&mut self, changes: Vec<Change>) -> Result<()> {
        // A panic fails its transaction alone: on SQLite, this is the only lane.
        let transaction = AssertUnwindSafe(self.commit(changes)).catch_unwind();
        let outcome = async { timeout(TRANSACTION_TIMEOUT, transaction).await?.unwrap_or(Err(StoreError::Abandoned)) };
        outcome.await.inspect_err(|_| self.disconnect())
    }

    /// Ends the transaction that was never used.
    pub async fn rest(&mut self) {
        self.begun_until = None;
        if !matches!(timeout(ANSWER_TIMEOUT, self.run(&sql!("ROLLBACK"))).await, Ok(Ok(_))) {
            self.disconnect();
        }
    }

    pub async fn close(self) {
        if let Some(connection) = self.connection {
            let _ = connection.close().await;
        }
    }

    async fn commit(&mut self, changes: Vec<Change>) -> Result<()> {
        if self.begun_until.is_none() {
            self.begin().await?;
        }
        let dialect = self.database.dialect;
        let log = self.audit_log.clone();
        let (requester, requests) = mpsc::unbounded_channel();
        let (audited, mut entries) = mpsc::unbounded_channel();
        let tx = || Tx::new(&requester, dialect, &audited);
        let work = async {
            if dialect.is_remote {
                if changes.len() > 1 {
                    tx().lock_shared(MANY_HUBIDS).await?;
                }
                try_join_all(changes.into_iter().map(|change| change(tx()))).await?;
            } else {
                for change in changes {
                    change(tx()).await?;
                }
            }
            let entries: Vec<_> = std::iter::from_fn(|| entries.try_recv().ok()).collect();
            if entries.is_empty() {
                return Ok(Vec::new());
            }
            log.get().ok_or(StoreError::NoAuditLog)?.append(&tx(), &entries).await
        };
        let records = self.serve(work, requests).await?;
        self.run(&sql!(dialect.commit)).await?;
        self.begun_until = dialect.is_remote.then(|| Instant::now() + LINGER);
        log.get().inspect(|log| records.iter().for_each(|record| log.print(record)));
        Ok(())
    }

    /// Lets `work` go as far as it can, runs the statements that it then waits for, and so on to its end.
    async fn serve<T>(
        &mut self,
        work: impl Future<Output = Result<T>>,
        mut requests: mpsc::UnboundedReceiver<Request>,
    ) -> Result<T> {
        // If tokio made it yield halfway, the changes would fall out of step and share less.
        let mut work = pin!(unconstrained(work));
        loop {
            let mut round = Vec::new();
            tokio::select! {
                biased;
                outcome = &mut work => return outcome,
                _ = requests.recv_many(&mut round, usize::MAX) => {}
            }
            for trip in Trip::all_in(round, self.database.dialect.is_remote) {
                let answer = self.run_or_reconnect(&trip.statement).await?;
                trip.reply(answer)?;
            }
        }
    }

    /// The server may have closed a connection since its last commit. Nothing is lost by beginning again.
    async fn run_or_reconnect(&mut self, statement: &Statement) -> Result<Answer> {
        let is_first = self.begun_until.take().is_some();
        match self.run(statement).await {
            Err(error) if is_first => {
                tracing::debug!(%error, "beginning again, on a new connection");
                self.disconnect();
                self.begin().await?;
                self.run(statement).await
            }
            outcome => outcome,
        }
    }

    async fn begin(&mut self) -> Result<()> {
        let begin = sql!(self.database.dialect.begin);
        if self.database.dialect.is_remote && self.connection.is_some() {
            // PostgreSQL's BEGIN waits for no lock, so silence means that a firewall or a failover lost the connection.
            if let Ok(Ok(_)) = timeout(ANSWER_TIMEOUT, self.run(&begin)).await {
                return Ok(());
            }
            tracing::debug!("an idle database connection was lost");
            self.disconnect();
        }
        let connection = match &mut self.connection {
            Some(connection) => connection,
            none => {
                self.turnstile = self.database.file().and_then(Turnstile::beside);
                let mut connection = self.database.connect().await?;
                connection.run(&sql!(self.database.dialect.set_up_writer)).await?;
                none.insert(connection)
            }
        };
        let _turn = match &self.turnstile {
            Some(turnstile) => Some(turnstile.wait().await),
            None => None,
        };
        connection.run(&begin).await.map(drop)
    }

    async fn run(&mut self, statement: &Statement) -> Result<Answer> {
        self.connection.as_mut().ok_or(StoreError::Abandoned)?.run(statement).await
    }

    /// Rolls back whatever was begun.
    fn disconnect(&mut self) {
        self.connection = None;
        self.begun_until = None;
    }
}
