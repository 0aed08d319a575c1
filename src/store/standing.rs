//! What the store itself says of the right to write, and the counts that limit writes.
//!
//! A replica whose clock is a little behind counts in the newer minute, or the two would keep resetting a count.

use sqlx::FromRow;

use super::{Connection, Result, Tx};
use crate::domain::{HubId, Id, Time};
use crate::secrets::Digest;

#[derive(FromRow)]
pub struct WriteStanding {
    #[sqlx(flatten)]
    pub connection: Connection,
    /// In this minute, with the one just counted.
    pub write_count: i64,
    pub tokens: i64,
    pub kill_switches: i64,
    pub agent_owner: Option<HubId>,
}

impl Tx {
    /// Until the commit, nothing else can take this HubID's keys, read the sums that its caps are checked against, or
    /// change its list.
    pub async fn lock_hubid(&self, hubid: HubId, now: Time) -> Result<()> {
        self.count_hubid_writes(hubid, 0, now).await.map(drop)
    }

    /// Locks a HubID, adds to its writes in this minute, and gives their number.
    pub async fn count_hubid_writes(&self, hubid: HubId, by: i64, now: Time) -> Result<i64> {
        let counted = self.one::<(i64,)>(
            sql!(
                "INSERT INTO write_counts (hubid, minute, count) VALUES ($1, $2, $3)
             ON CONFLICT (hubid) DO UPDATE
             SET count = $3 + CASE WHEN write_counts.minute IN ($2, $2 + 1) THEN write_counts.count ELSE 0 END,
                 minute = CASE WHEN write_counts.minute = $2 + 1 THEN write_counts.minute ELSE $2 END
             RETURNING count",
                hubid,
                now.minute(),
                by,
            )
            .shared(),
        );
        Ok(counted.await?.0)
    }

    /// Locks a connection's row. A call brings its `token`, and is counted; an approval has none, and is not.
    pub async fn write_standing(
        &self,
        connection: Id,
        token: Option<Digest>,
        tool: &str,
        now: Time,
    ) -> Result<Option<WriteStanding>> {
        self.optional(
            sql!(
                concat!(
                    "UPDATE connections
                 SET write_count = $5 + CASE WHEN write_minute IN ($1, $1 + 1) THEN write_count ELSE 0 END,
                     write_minute = CASE WHEN write_minute = $1 + 1 THEN write_minute ELSE $1 END
                 WHERE id = $2
                 RETURNING ",
                    connection_columns!(),
                    ", write_count, (SELECT COUNT(*) FROM access_tokens WHERE digest = $3) AS tokens,
                 (SELECT COUNT(*) FROM disabled_tools WHERE name = $4) AS kill_switches,
                 (SELECT owner_hubid FROM agents WHERE agents.hubid = connections.hubid) AS agent_owner"
                ),
                now.minute(),
                connection,
                token,
                tool,
                i64::from(token.is_some()),
            )
            .shared(),
        )
        .await
    }
}
