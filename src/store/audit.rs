//! The audit chain. A transaction's entries are appended just before it commits, and printed afterwards.
//!
//! Who and what appear only as keyed digests: member ids are so few that anyone could hash them all.

use std::io::Write as _;

use serde_json::json;
use sqlx::FromRow;
use tracing_appender::non_blocking::NonBlocking;

use super::{AuditEntry, Db, Result, Tx};
use crate::domain::{Clock, Principal, Time};
use crate::secrets::{Digest, DigestKeys, Purpose};

/// What stands before the first record.
pub const CHAIN_ORIGIN: Digest = Digest([0; 32]);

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

impl AuditRecord {
    /// What stands in the `principal` field for this one.
    pub fn principal_digest(keys: &DigestKeys, principal: Principal) -> Digest {
        keys.digest(Purpose::AuditField, &[principal.kind.into(), &principal.hubid.to_string()])
    }

    /// What its `digest` must be.
    pub fn expected_digest(&self, keys: &DigestKeys) -> Digest {
        let [principal, arguments, result, previous] =
            [&self.principal, &self.arguments, &self.result, &self.previous].map(hex::encode);
        let seq = self.seq.to_string();
        let at = self.at.millis().to_string();
        let parts = [&seq, &at, &self.tool, &self.outcome, &principal, &arguments, &result, &previous];
        keys.digest(Purpose::AuditChain, &parts.map(String::as_str))
    }

    /// One line of JSON, with its newline.
    pub fn line(&self) -> String {
        let fields = json!({
            "seq": self.seq,
            "at": self.at,
            "tool": self.tool,
            "outcome": self.outcome,
            "principal": hex::encode(&self.principal),
            "arguments": hex::encode(&self.arguments),
            "result": hex::encode(&self.result),
            "previous": hex::encode(&self.previous),
            "digest": hex::encode(&self.digest),
        });
        format!("{}\n", json!({ "audit": fields }))
    }
}

/// What it takes to extend the chain.
pub struct AuditLog {
    pub keys: DigestKeys,
    pub clock: Clock,
    pub output: NonBlocking,
}

impl AuditLog {
    /// The head of the chain stays locked until the commit, so this comes last in a transaction.
    pub(super) async fn append(&self, tx: &Tx, entries: Vec<AuditEntry>) -> Result<Vec<AuditRecord>> {
        let count = entries.len() as i64;
        let advance = "UPDATE heads SET seq = seq + $1 WHERE name = 'audit' RETURNING seq, digest";
        let (last, previous): (i64, Option<Digest>) = tx.one(sql!(advance, count)).await?;
        let mut previous = previous.unwrap_or(CHAIN_ORIGIN);
        let mut records = Vec::new();
        for (seq, entry) in (last - count + 1..).zip(entries) {
            let mut record = self.record(seq, entry, previous);
            previous = record.expected_digest(&self.keys);
            record.digest = previous.0.into();
            tx.add_audit_record(&record).await?;
            records.push(record);
        }
        tx.run(sql!("UPDATE heads SET digest = $1 WHERE name = 'audit'", previous)).await?;
        Ok(records)
    }

    /// The database has the record, so a line that cannot be printed loses nothing.
    pub(super) fn print(&self, record: &AuditRecord) {
        let _ = self.output.clone().write_all(record.line().as_bytes());
    }

    fn record(&self, seq: i64, entry: AuditEntry, previous: Digest) -> AuditRecord {
        AuditRecord {
            seq,
            at: self.clock.now(),
            tool: entry.tool,
            outcome: entry.outcome.into(),
            principal: AuditRecord::principal_digest(&self.keys, entry.principal).0.into(),
            arguments: entry.arguments.0.into(),
            result: self.keys.digest(Purpose::AuditField, &[&entry.result]).0.into(),
            previous: previous.0.into(),
            digest: Vec::new(),
        }
    }
}

impl Db {
    /// The number and digest of the last record written.
    pub async fn audit_head(&self) -> Result<(i64, Option<Digest>)> {
        self.one(sql!("SELECT seq, digest FROM heads WHERE name = 'audit'")).await
    }

    pub async fn audit_page(&self, after: i64) -> Result<Vec<AuditRecord>> {
        self.all(sql!(
            "SELECT seq, at, tool, outcome, principal, arguments, result, previous, digest
             FROM audit WHERE seq > $1 ORDER BY seq LIMIT 2000",
            after
        ))
        .await
    }
}

impl Tx {
    async fn add_audit_record(&self, record: &AuditRecord) -> Result<()> {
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
        .await
        .map(drop)
    }
}
