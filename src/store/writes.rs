//! Write calls, and the idempotency keys that they hold.

use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use super::{Connection, Db, LedgerEntry, Result, Tx};
use crate::domain::{Id, Principal, Time, WriteState};
use crate::secrets::Digest;

#[derive(Clone, Debug)]
pub struct Write {
    pub id: Id,
    pub tool: String,
    pub principal: Principal,
    pub connection_id: Id,
    pub key_digest: Option<Digest>,
    pub arguments: Digest,
    pub state: WriteState,
    pub result: Option<String>,
    pub created_at: Time,
    /// When it ended. While it is in flight or waits for the member: when it lapses.
    pub ends_at: Time,
    /// When its key is free again.
    pub expires_at: Option<Time>,
    pub send: Option<LedgerEntry>,
}

impl FromRow<'_, AnyRow> for Write {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        let amount: Option<i64> = row.try_get("amount")?;
        Ok(Self {
            id: row.try_get("id")?,
            tool: row.try_get("tool")?,
            principal: Principal::from_row(row)?,
            connection_id: row.try_get("connection_id")?,
            key_digest: row.try_get("key_digest")?,
            arguments: row.try_get("arguments")?,
            state: row.try_get("state")?,
            result: row.try_get("result")?,
            created_at: row.try_get("created_at")?,
            ends_at: row.try_get("ends_at")?,
            expires_at: row.try_get("expires_at")?,
            send: amount.map(|_| LedgerEntry::from_row(row)).transpose()?,
        })
    }
}

/// What the store itself says of a caller's right to write.
#[derive(FromRow)]
pub struct WriteStanding {
    #[sqlx(flatten)]
    pub connection: Connection,
    /// In this minute, this call included.
    pub write_count: i64,
    pub tokens: i64,
    pub kill_switches: i64,
}

impl Db {
    pub async fn write_by_id(&self, id: Id) -> Result<Option<Write>> {
        self.optional(sql!("SELECT * FROM writes WHERE id = $1", id)).await
    }

    pub async fn write_by_key(&self, key: Digest) -> Result<Option<Write>> {
        self.optional(sql!("SELECT * FROM writes WHERE key_digest = $1", key)).await
    }

    /// Writes that are still stored as open, though their time has passed.
    pub async fn lapsed_writes(&self, now: Time) -> Result<Vec<Write>> {
        let lapsed = "SELECT * FROM writes WHERE state IN ('in_flight', 'awaiting_member') AND ends_at <= $1 LIMIT 500";
        self.all(sql!(lapsed, now)).await
    }
}

impl Tx {
    /// Counts a write against its connection's limit, and holds that connection's row.
    ///
    /// A replica whose clock is a little behind counts in the newer minute, or the two would keep resetting the count.
    pub async fn count_write(&self, id: Id, token: Digest, tool: &str, now: Time) -> Result<Option<WriteStanding>> {
        self.optional(sql!(
            concat!(
                "UPDATE connections
             SET write_count = CASE WHEN write_minute IN ($1, $1 + 1) THEN write_count + 1 ELSE 1 END,
                 write_minute = CASE WHEN write_minute = $1 + 1 THEN write_minute ELSE $1 END
             WHERE id = $2
             RETURNING write_count, (SELECT COUNT(*) FROM access_tokens WHERE digest = $3) AS tokens,
                       (SELECT COUNT(*) FROM disabled_tools WHERE name = $4) AS kill_switches, ",
                connection_columns!()
            ),
            now.minute(),
            id,
            token,
            tool,
        ))
        .await
    }

    pub async fn add_write(&self, write: &Write) -> Result<()> {
        let send = write.send.as_ref();
        self.run(sql!(
            "INSERT INTO writes (id, tool, principal, hubid, connection_id, key_digest, arguments, state, result,
                                 created_at, ends_at, expires_at, amount, recipient, purpose, idempotency_key, owner,
                                 client_name, needs_approval, counts_until)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)",
            write.id,
            &write.tool,
            write.principal.kind,
            write.principal.hubid,
            write.connection_id,
            write.key_digest,
            write.arguments,
            write.state,
            &write.result,
            write.created_at,
            write.ends_at,
            write.expires_at,
            send.map(|send| send.transfer.amount),
            send.map(|send| &send.transfer.recipient),
            send.map(|send| &send.transfer.purpose),
            send.map(|send| &send.transfer.key),
            send.map(|send| send.owner),
            send.map(|send| &send.client_name),
            send.map(|send| i64::from(send.needs_approval)),
            send.map(|send| send.counts_until),
        ))
        .await
        .map(drop)
    }

    /// Stores a write's new state, if it is still in one of the (at most three) states `from`. That decides every
    /// race. It can free the write's key, but never takes back one that has been freed.
    pub async fn move_write(&self, write: &Write, from: &[WriteState]) -> Result<bool> {
        let moved = self.run(sql!(
            "UPDATE writes SET state = $1, result = $2, key_digest = CASE WHEN key_digest = $3 THEN key_digest END,
                               ends_at = $4, expires_at = $5, counts_until = $6
             WHERE id = $7 AND state IN ($8, $9, $10)",
            write.state,
            &write.result,
            write.key_digest,
            write.ends_at,
            write.expires_at,
            write.send.as_ref().map(|send| send.counts_until),
            write.id,
            from.first(),
            from.get(1),
            from.get(2),
        ));
        Ok(moved.await? == 1)
    }

    pub async fn free_key(&self, write: Id) -> Result<()> {
        self.run(sql!("UPDATE writes SET key_digest = NULL WHERE id = $1", write)).await.map(drop)
    }
}
