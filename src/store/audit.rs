use sqlx::FromRow;

use super::{Db, Result, Tx};
use crate::domain::Time;
use crate::secrets::Digest;

/// Its digests are plain bytes, so that a record that was tampered with can still be read and reported.
#[derive(Clone, Debug, FromRow)]
pub struct AuditRecord {
    pub seq: i64,
    pub at: Time,
    pub tool: String,
    pub outcome: String,
    pub principal: Vec<u8>,
    pub arguments: Vec<u8>,
    pub result: Vec<u8>,
    pub previous: Vec<u8>,
    pub digest: Vec<u8>,
}

impl Db {
    /// The number and digest of the last record written.
    pub async fn audit_head(&self) -> Result<(i64, Option<Digest>)> {
        self.one(sql!("SELECT seq, digest FROM heads WHERE name = 'audit'")).await
    }

    pub async fn audit_page(&self, after: i64) -> Result<Vec<AuditRecord>> {
        self.all(sql!("SELECT * FROM audit WHERE seq > $1 ORDER BY seq LIMIT 2000", after)).await
    }
}

impl Tx {
    /// Locks the head of the chain, and gives the next number and the digest before it.
    pub async fn advance_audit_head(&self) -> Result<(i64, Option<Digest>)> {
        self.one(sql!("UPDATE heads SET seq = seq + 1 WHERE name = 'audit' RETURNING seq, digest")).await
    }

    pub async fn add_audit_record(&self, record: &AuditRecord) -> Result<()> {
        self.run(sql!(
            "INSERT INTO audit (seq, at, tool, outcome, principal, arguments, result, previous, digest)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
            record.seq,
            record.at,
            &record.tool,
            &record.outcome,
            &record.principal,
            &record.arguments,
            &record.result,
            &record.previous,
            &record.digest,
        ))
        .await?;
        self.run(sql!("UPDATE heads SET digest = $1 WHERE name = 'audit'", &record.digest)).await.map(drop)
    }
}
