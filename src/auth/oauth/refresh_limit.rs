//! Limits each connection's refreshes before any transaction, so that a client in a loop delays nobody else.

use std::sync::Arc;
use std::time::Duration;

use moka::future::Cache;
use moka::policy::EvictionPolicy;
use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::auth::limits::{Limit, Limited, Limiter, Meter};
use crate::domain::{Id, Time};
use crate::secrets::Digest;

const MAX_REMEMBERED: u64 = 1024;
/// A client that ignores `Retry-After` would fill a worker with refusals, if they came at once.
const REFUSAL_DELAY: Duration = Duration::from_millis(250);

#[derive(Clone)]
struct RecentToken {
    meter: Meter,
    turn: Arc<Mutex<()>>,
}

pub struct RefreshLimit {
    limiter: Arc<Limiter>,
    recent: Cache<Digest, RecentToken>,
}

impl RefreshLimit {
    pub fn new(limiter: Arc<Limiter>) -> Self {
        let recent = Cache::builder().max_capacity(MAX_REMEMBERED).eviction_policy(EvictionPolicy::lru()).build();
        Self { limiter, recent }
    }

    /// Turns away a token that was seen lately and is over its limit, without a word to the store.
    pub async fn check_repeat(&self, token: Digest) -> Result<(), Limited> {
        let checked = self.recent.get(&token).await.map_or(Ok(()), |recent| self.limiter.check(recent.meter));
        if checked.is_err() {
            tokio::time::sleep(REFUSAL_DELAY).await;
        }
        checked
    }

    /// Counts a refresh. Those of one token then take turns here, where waiting occupies no database connection.
    pub async fn take_turn(&self, token: Digest, connection: Id, now: Time) -> Result<OwnedMutexGuard<()>, Limited> {
        let meter = Limit::Refreshes.of_connection(connection);
        let recent = self.recent.get_with(token, async { RecentToken { meter, turn: Arc::default() } }).await;
        self.limiter.take(meter, now)?;
        Ok(recent.turn.lock_owned().await)
    }
}
