//! Queues changes, and hands them in batches to the connections that write.
//!
//! A change runs here and not in its caller's future, so a client that hangs up cannot leave a transaction half
//! done. A batch shares one commit, and so one flush to disk. On SQLite it is whatever waits, run in order. On
//! PostgreSQL it is one kind of change for different HubIDs, run in step, so that it shares its round trips too.

use std::any::TypeId;
use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::database::Dialect;
use super::lane::{Change, Lane, TRANSACTION_TIMEOUT};
use super::{AuditLog, Database, Result, StoreError, Tx};
use crate::domain::HubId;

const QUEUE_LENGTH: usize = 4096;
/// A change that has waited this long is dropped, so that an outage builds no backlog.
const QUEUE_TIMEOUT: Duration = Duration::from_secs(5);

struct Job {
    queued_at: Instant,
    /// The same for all changes that one piece of code makes.
    kind: TypeId,
    hubid: Option<HubId>,
    change: Change,
    committed: oneshot::Sender<Result<()>>,
}

pub(super) struct Writer {
    queue: mpsc::Sender<Job>,
    closing: CancellationToken,
    dispatcher: TaskTracker,
    pub audit_log: Arc<OnceLock<AuditLog>>,
}

impl Writer {
    pub fn start(database: Database) -> Self {
        let (queue, jobs) = mpsc::channel(QUEUE_LENGTH);
        let writer = Self {
            queue,
            closing: CancellationToken::new(),
            dispatcher: TaskTracker::new(),
            audit_log: Arc::default(),
        };
        let lanes = (0..database.dialect.writers).map(|_| Lane::new(database.clone(), writer.audit_log.clone()));
        let dispatcher = Dispatcher {
            dialect: database.dialect,
            waiting: Vec::new(),
            busy: HashSet::new(),
            idle: lanes.collect(),
            running: JoinSet::new(),
        };
        writer.dispatcher.spawn(dispatcher.serve(jobs, writer.closing.clone()));
        writer.dispatcher.close();
        writer
    }

    pub async fn submit<T, F>(&self, hubid: Option<HubId>, change: impl FnOnce(Tx) -> F + Send + 'static) -> Result<T>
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
        let job = Job { queued_at: Instant::now(), kind: TypeId::of::<F>(), hubid, change, committed };
        self.queue.send(job).await.map_err(|_| StoreError::Abandoned)?;
        commit.await.map_err(|_| StoreError::Abandoned)??;
        given.await.map_err(|_| StoreError::Abandoned)
    }

    pub async fn close(&self) {
        self.closing.cancel();
        let _ = timeout(TRANSACTION_TIMEOUT, self.dispatcher.wait()).await;
    }
}

struct Dispatcher {
    dialect: &'static Dialect,
    /// The oldest first.
    waiting: Vec<Job>,
    /// The HubIDs that have a change under way. Their next waits here, where it keeps nobody else from a lane.
    busy: HashSet<HubId>,
    idle: Vec<Lane>,
    /// Each gives back its lane, and the HubIDs that it kept busy.
    running: JoinSet<(Lane, Vec<HubId>)>,
}

impl Dispatcher {
    async fn serve(mut self, mut jobs: mpsc::Receiver<Job>, closing: CancellationToken) {
        loop {
            self.drop_stale_jobs();
            self.start_batches();
            let room = QUEUE_LENGTH - self.waiting.len();
            let next_rest = self.idle.iter().filter_map(|lane| lane.begun_until).min();
            tokio::select! {
                biased;
                () = closing.cancelled() => break,
                Some(Ok((lane, hubids))) = self.running.join_next() => {
                    self.idle.push(lane);
                    self.busy.retain(|hubid| !hubids.contains(hubid));
                }
                received = jobs.recv_many(&mut self.waiting, room), if room > 0 => if received == 0 { break },
                () = sleep_until(next_rest.unwrap_or_else(Instant::now)), if next_rest.is_some() => self.rest_lanes(),
            }
        }
        let ended = self.running.join_all().await;
        for lane in ended.into_iter().map(|(lane, _)| lane).chain(self.idle) {
            lane.close().await;
        }
    }

    fn drop_stale_jobs(&mut self) {
        let stale = self.waiting.iter().take_while(|job| job.queued_at.elapsed() >= QUEUE_TIMEOUT).count();
        for job in self.waiting.drain(..stale) {
            let _ = job.committed.send(Err(StoreError::Slow));
        }
    }

    fn start_batches(&mut self) {
        self.idle.sort_by_key(Lane::readiness);
        while !self.idle.is_empty()
            && let Some(batch) = self.next_batch()
            && let Some(mut lane) = self.idle.pop()
        {
            self.running.spawn(async move {
                let hubids = batch.iter().filter_map(|job| job.hubid).collect();
                let (changes, callers): (Vec<_>, Vec<_>) =
                    batch.into_iter().map(|it| (it.change, it.committed)).unzip();
                let outcome = lane.transact(changes).await;
                for caller in callers {
                    let _ = caller.send(outcome.clone());
                }
                (lane, hubids)
            });
        }
    }

    fn next_batch(&mut self) -> Option<Vec<Job>> {
        let Self { dialect, waiting, busy, .. } = self;
        let is_free = |job: &Job| job.hubid.is_none_or(|hubid| !busy.contains(&hubid));
        let first = waiting.iter().position(is_free)?;
        if !dialect.is_remote {
            return Some(waiting.drain(..waiting.len().min(dialect.max_per_commit)).collect());
        }
        if waiting[first].hubid.is_none() {
            return Some(vec![waiting.remove(first)]);
        }
        let kind = waiting[first].kind;
        let alike = waiting.iter().filter(|job| job.kind == kind && is_free(job));
        let hubids: HashSet<_> = alike.filter_map(|job| job.hubid).collect();
        // PostgreSQL plans and keeps a merged statement for each size of batch, so sizes are powers of two.
        let size = 1 << hubids.len().min(dialect.max_per_commit).ilog2();
        let joins = |job: &mut Job| job.kind == kind && job.hubid.is_some_and(|hubid| busy.insert(hubid));
        let mut batch: Vec<_> = waiting.extract_if(.., joins).take(size).collect();
        // Every batch, on every replica, then takes its locks in the same order.
        batch.sort_by_key(|job| job.hubid);
        Some(batch)
    }

    fn rest_lanes(&mut self) {
        let now = Instant::now();
        for mut lane in self.idle.extract_if(.., |lane| lane.begun_until.is_some_and(|until| until <= now)) {
            self.running.spawn(async move {
                lane.rest().await;
                (lane, Vec::new())
            });
        }
    }
}
