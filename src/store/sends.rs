//! The Ven ledger: the writes that have an amount.

use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use super::{Db, Result, Tx, Write};
use crate::domain::{DAY, HubId, Id, Time, Transfer, Ven};
use crate::secrets::Digest;

#[derive(Clone, Debug)]
pub struct LedgerEntry {
    pub transfer: Transfer,
    pub owner: Digest,
    pub client_name: String,
    /// Whether it was held for the member, whatever became of it.
    pub needs_approval: bool,
    /// The amount counts against the caps until then.
    pub counts_until: Time,
}

impl FromRow<'_, AnyRow> for LedgerEntry {
    fn from_row(row: &AnyRow) -> sqlx::Result<Self> {
        Ok(Self {
            transfer: Transfer {
                recipient: row.try_get("recipient")?,
                amount: row.try_get("amount")?,
                purpose: row.try_get("purpose")?,
                key: row.try_get("idempotency_key")?,
            },
            owner: row.try_get("owner")?,
            client_name: row.try_get("client_name")?,
            needs_approval: row.try_get::<i64, _>("needs_approval")? != 0,
            counts_until: row.try_get("counts_until")?,
        })
    }
}

/// The Ven that counts against the caps just now.
#[derive(Clone, Copy, Debug, Default, FromRow)]
pub struct Usage {
    pub by_hubid: Ven,
    pub by_connection: Ven,
    pub unapproved_by_hubid: Ven,
    pub unapproved_by_connection: Ven,
}

impl Db {
    pub async fn usage(&self, hubid: HubId, connection: Option<Id>, now: Time) -> Result<Usage> {
        self.one(sql!(
            "SELECT CAST(COALESCE(SUM(amount), 0) AS BIGINT) AS by_hubid,
                    CAST(COALESCE(SUM(amount) FILTER (WHERE connection_id = $2), 0) AS BIGINT) AS by_connection,
                    CAST(COALESCE(SUM(amount) FILTER (WHERE needs_approval = 0), 0) AS BIGINT) AS unapproved_by_hubid,
                    CAST(COALESCE(SUM(amount) FILTER (WHERE needs_approval = 0 AND connection_id = $2), 0) AS BIGINT)
                        AS unapproved_by_connection
             FROM writes WHERE hubid = $1 AND counts_until > $3 AND amount IS NOT NULL",
            hubid,
            connection,
            now,
        ))
        .await
    }

    /// The counted sends of this amount to this recipient, less finished ones that had another purpose.
    pub async fn sends_like(&self, hubid: HubId, transfer: &Transfer, now: Time) -> Result<Vec<Write>> {
        self.all(sql!(
            "SELECT * FROM writes
             WHERE hubid = $1 AND counts_until > $2 AND amount = $3 AND LOWER(recipient) = LOWER($4)
               AND (purpose = $5 OR state <> 'done')",
            hubid,
            now,
            transfer.amount,
            &transfer.recipient,
            &transfer.purpose,
        ))
        .await
    }

    /// An owner's latest sends, and any that still wait; the newest first.
    pub async fn recent_sends(&self, owner: Digest) -> Result<Vec<Write>> {
        self.all(sql!(
            "SELECT * FROM writes WHERE id IN (
                 SELECT id FROM (SELECT id FROM writes WHERE owner = $1 AND amount IS NOT NULL ORDER BY id DESC LIMIT 20) latest
                 UNION ALL SELECT id FROM writes WHERE state = 'awaiting_member' AND COALESCE(owner = $1, FALSE)
             ) ORDER BY id DESC",
            owner,
        ))
        .await
    }

    /// The next sends after one, the oldest first.
    pub async fn ledger_page(&self, after: Option<Id>) -> Result<Vec<Write>> {
        let after = after.map(|id| id.to_string()).unwrap_or_default();
        self.all(sql!("SELECT * FROM writes WHERE id > $1 AND amount IS NOT NULL ORDER BY id LIMIT 1000", after)).await
    }

    /// Those stored as unknown, and those in flight past their deadline.
    pub async fn unknown_sends(&self, now: Time) -> Result<Vec<Write>> {
        let either = "SELECT * FROM writes WHERE state = 'unknown'
                      UNION ALL SELECT * FROM writes
                      WHERE state IN ('in_flight', 'awaiting_member') AND ends_at <= $1 AND state <> 'awaiting_member'";
        let mut sends: Vec<Write> = self.all(sql!(either, now)).await?;
        sends.retain(|write| write.send.is_some());
        sends.sort_by_key(|write| write.id);
        Ok(sends)
    }
}

impl Tx {
    /// Frees the sends that wait for approval on a connection that has ended.
    pub(super) async fn cancel_orphaned_sends(&self, now: Time) -> Result<()> {
        self.run(sql!(
            "UPDATE writes SET state = 'cancelled', result = NULL, ends_at = $1, expires_at = $2, counts_until = 0
             WHERE state = 'awaiting_member' AND ends_at > $1
               AND (SELECT ended_at FROM connections c WHERE c.id = writes.connection_id) IS NOT NULL",
            now,
            now + DAY,
        ))
        .await
        .map(drop)
    }
}
