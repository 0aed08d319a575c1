use std::sync::Arc;

use moka::future::Cache;
use tokio::sync::Semaphore;

use crate::auth::limits::Limited;
use crate::secrets::{Digest, Secret, SecretHash};

/// Each hash takes a thread and 19 MiB for some tens of milliseconds.
const MAX_HASHING: usize = 2;
const MAX_WAITING: usize = 256;

/// Checks Argon2 hashes, off the request threads and a few at a time.
pub struct SlowSecrets {
    /// Those already found right, so that a valid client neither waits for the queue nor meets the limit.
    verified: Cache<Digest, ()>,
    hashing: Arc<Semaphore>,
    waiting: Semaphore,
}

impl Default for SlowSecrets {
    fn default() -> Self {
        Self {
            verified: Cache::new(10_000),
            hashing: Semaphore::new(MAX_HASHING).into(),
            waiting: Semaphore::new(MAX_WAITING),
        }
    }
}

/// Why a secret was not found right.
#[derive(Clone)]
enum Unproven {
    Wrong,
    Limited(Limited),
}

impl SlowSecrets {
    /// Calls that bring the same secret together share one hash, so a client may start with a burst.
    pub async fn accepts(
        &self,
        hash: &SecretHash,
        secret: Secret,
        may_try: impl Fn() -> Result<(), Limited>,
    ) -> Result<bool, Limited> {
        let pair = Digest::of([&hash.0, " ", secret.expose()].concat());
        let check = async {
            may_try().map_err(Unproven::Limited)?;
            let busy = || Unproven::Limited(Limited { seconds: 1 });
            let _place = self.waiting.try_acquire().map_err(|_| busy())?;
            let permit = self.hashing.clone().acquire_owned().await.map_err(|_| busy())?;
            let hash = hash.clone();
            let right = tokio::task::spawn_blocking(move || {
                // Held until the hash is done, even if the caller has gone.
                let _permit = permit;
                hash.accepts(&secret)
            });
            right.await.map_err(|_| busy())?.then_some(()).ok_or(Unproven::Wrong)
        };
        match self.verified.try_get_with(pair, check).await.map_err(Arc::unwrap_or_clone) {
            Ok(()) => Ok(true),
            Err(Unproven::Wrong) => Ok(false),
            Err(Unproven::Limited(limit)) => Err(limit),
        }
    }
}
