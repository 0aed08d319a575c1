//! Which HubID was given which of Zeke's threads, as a digest of the two.

use super::{Db, Result, Tx};
use crate::domain::Time;
use crate::secrets::Digest;

impl Db {
    pub async fn has_zeke_thread(&self, digest: Digest, now: Time) -> Result<bool> {
        self.exists(sql!("SELECT expires_at FROM zeke_threads WHERE digest = $1 AND expires_at > $2", digest, now))
            .await
    }
}

impl Tx {
    pub async fn keep_zeke_thread(&self, digest: Digest, until: Time) -> Result<()> {
        let keep = "INSERT INTO zeke_threads (digest, expires_at) VALUES ($1, $2)
                    ON CONFLICT (digest) DO UPDATE SET expires_at = $2";
        self.run(sql!(keep, digest, until)).await.map(drop)
    }
}
