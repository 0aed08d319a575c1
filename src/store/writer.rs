//! Owns the connections that write.
//!
//! A change runs here and not in its caller's future, so a client that hangs up cannot leave a transaction half
//! done. On SQLite, changes that arrive together share one commit, and so one flush to disk.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use sqlx::{Connection as _, Executor};
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::database::ANSWER_TIMEOUT;
use super::query::SharedConnection;
use super::{AuditLog, Database, Result, StoreError, Tx};

const QUEUE_LENGTH: usize = 4096;
/// A change that has waited this long is dropped, so that an outage builds no backlog.
const QUEUE_TIMEOUT: Duration = Duration::from_secs(5);
const TRANSACTION_TIMEOUT: Duration = Duration::from_secs(15);

type Change = Box<dyn FnOnce(Tx) -> BoxFuture<'static, Result<()>> + Send>;

struct Job {
    queued_at: Instant,
    change: Change,
    committed: oneshot::Sender<Result<()>>,
}

pub(super) struct Writer {
    queue: mpsc::Sender<Job>,
    closing: CancellationToken,
    lanes: TaskTracker,
    pub audit_log: Arc<OnceLock<AuditLog>>,
}

impl Writer {
    pub fn start(database: Database) -> Self {
        let (queue, jobs) = mpsc::channel(QUEUE_LENGTH);
        let jobs = Arc::new(Mutex::new(jobs));
        let (closing, lanes) = (CancellationToken::new(), TaskTracker::new());
        let audit_log = Arc::new(OnceLock::new());
        for _ in 0..database.dialect.writers {
            let lane = Lane { database: database.clone(), connection: None, audit_log: audit_log.clone() };
            lanes.spawn(lane.serve(jobs.clone(), closing.clone()));
        }
        lanes.close();
        Self { queue, closing, lanes, audit_log }
    }

    pub async fn submit<T, F>(&self, change: impl FnOnce(Tx) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let (give, given) = oneshot::channel();
        let (committed, commit) = oneshot::channel();
        let change = Box::new(|tx| -> BoxFuture<_> {
            Box::pin(async move {
                let _ = give.send(change(tx).await?);
                Ok(())
            })
        });
        self.queue.send(Job { queued_at: Instant::now(), change, committed }).await.or(Err(StoreError::Slow))?;
        commit.await.or(Err(StoreError::Slow))??;
        given.await.or(Err(StoreError::Slow))
    }

    pub async fn close(&self) {
        self.closing.cancel();
        let _ = timeout(TRANSACTION_TIMEOUT, self.lanes.wait()).await;
    }
}

/// One connection, and the transactions that it runs one after another.
struct Lane {
    database: Database,
    connection: Option<SharedConnection>,
    audit_log: Arc<OnceLock<AuditLog>>,
}

impl Lane {
    async fn serve(mut self, jobs: Arc<Mutex<mpsc::Receiver<Job>>>, closing: CancellationToken) {
        let most = self.database.dialect.max_per_commit;
        let mut batch = Vec::new();
        while let Some(1..) =
            closing.run_until_cancelled(async { jobs.lock().await.recv_many(&mut batch, most).await }).await
        {
            batch.retain(|job: &Job| job.queued_at.elapsed() < QUEUE_TIMEOUT);
            let (changes, waiting): (Vec<_>, Vec<_>) = batch.drain(..).map(|job| (job.change, job.committed)).unzip();
            let transaction = self.transact(changes);
            // A panic fails its transaction alone: on SQLite, this is the only lane.
            let ended = timeout(TRANSACTION_TIMEOUT, AssertUnwindSafe(transaction).catch_unwind()).await;
            let outcome = if let Ok(Ok(outcome)) = ended { outcome } else { Err(StoreError::Slow) };
            for caller in waiting {
                let _ = caller.send(outcome.clone());
            }
        }
        if let Some(connection) = self.connection.and_then(Arc::into_inner) {
            let _ = connection.into_inner().close().await;
        }
    }

    async fn transact(&mut self, changes: Vec<Change>) -> Result<()> {
        let connection = self.begin().await?;
        let (audited, mut entries) = mpsc::unbounded_channel();
        let tx = || Tx::new(&connection, self.database.dialect, &audited);
        for change in changes {
            change(tx()).await?;
        }
        let entries: Vec<_> = std::iter::from_fn(|| entries.try_recv().ok()).collect();
        let log = self.audit_log.get();
        let records = match entries.is_empty() {
            true => Vec::new(),
            false => log.ok_or(StoreError::NoAuditLog)?.append(&tx(), entries).await?,
        };
        connection.lock().await.execute("COMMIT").await?;
        log.inspect(|log| records.iter().for_each(|record| log.print(record)));
        // Kept only now. After any failure it is dropped, which rolls the transaction back.
        self.connection = Some(connection);
        Ok(())
    }

    async fn begin(&mut self) -> Result<SharedConnection> {
        let begin = self.database.dialect.begin;
        if let Some(connection) = self.connection.take() {
            let begun = async { connection.lock().await.execute(begin).await };
            if self.database.file().is_some() {
                return Ok(begun.await.map(|_| connection.clone())?);
            }
            // PostgreSQL's BEGIN waits for no lock, so silence means that a firewall or a failover lost the connection.
            if let Ok(Ok(_)) = timeout(ANSWER_TIMEOUT, begun).await {
                return Ok(connection);
            }
            tracing::debug!("an idle database connection was lost");
        }
        let mut connection = self.database.connect().await?;
        connection.execute(begin).await?;
        Ok(Arc::new(Mutex::new(connection)))
    }
}
