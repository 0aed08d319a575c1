//! The connections that read outside a transaction. A read costs one round trip: no connection is tested first.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::{Mutex, Semaphore};
use tokio::time::timeout;

use super::database::ANSWER_TIMEOUT;
use super::driver::{Answer, DbConnection};
use super::statement::Statement;
use super::{Database, Result, StoreError};

const READERS: u32 = 4;
const READ_TIMEOUT: Duration = Duration::from_secs(5);
/// A firewall forgets a connection that is silent for some minutes, and tells neither end.
const MAX_IDLE: Duration = Duration::from_secs(60);

pub(super) struct Readers {
    database: Database,
    /// A socket dies with the runtime that opened it, so every read runs on this one, and not on a worker's.
    runtime: Handle,
    permits: Semaphore,
    /// Each with the time of its last use; the latest last.
    idle: Mutex<Vec<(DbConnection, Instant)>>,
}

impl Readers {
    pub fn new(database: Database) -> Arc<Self> {
        let permits = Semaphore::new(READERS as usize);
        Arc::new(Self { database, runtime: Handle::current(), permits, idle: Mutex::default() })
    }

    pub async fn read(self: &Arc<Self>, statement: Statement) -> Result<Answer> {
        let readers = self.clone();
        let reading = self.runtime.spawn(async move { readers.run(&statement).await });
        reading.await.map_err(|_| StoreError::Abandoned)?
    }

    pub async fn close(&self) {
        let _all = timeout(READ_TIMEOUT, self.permits.acquire_many(READERS)).await;
        self.permits.close();
        for (connection, _) in self.idle.lock().await.drain(..) {
            let _ = timeout(ANSWER_TIMEOUT, connection.close()).await;
        }
    }

    async fn run(&self, statement: &Statement) -> Result<Answer> {
        let _permit = timeout(ANSWER_TIMEOUT, self.permits.acquire()).await?.map_err(|_| StoreError::Abandoned)?;
        let idle = self.idle.lock().await.pop().filter(|(_, used_at)| used_at.elapsed() < MAX_IDLE);
        if let Some((connection, _)) = idle {
            match self.run_on(connection, statement).await {
                // The server may have closed it meanwhile, and a read is safe to repeat.
                Err(StoreError::Sql(error)) => tracing::debug!(%error, "reading again, on a new connection"),
                outcome => return outcome,
            }
        }
        self.run_on(timeout(ANSWER_TIMEOUT, self.database.connect()).await??, statement).await
    }

    /// Keeps the connection only if it worked.
    async fn run_on(&self, mut connection: DbConnection, statement: &Statement) -> Result<Answer> {
        let answer = timeout(READ_TIMEOUT, connection.run(statement)).await??;
        self.idle.lock().await.push((connection, Instant::now()));
        Ok(answer)
    }
}
