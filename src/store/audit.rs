//! The audit chain. A transaction's entries are appended just before it commits, and printed afterwards.
//!
//! Who and what appear only as keyed digests: member ids are so few that anyone could hash them all.

use std::io::Write as _;

use serde_json::{Value, json};
use sqlx::{AssertSqlSafe, FromRow};
use tokio::sync::Mutex;
use tracing_appender::non_blocking::NonBlocking;

use super::statement::{Statement, values_list};
use super::{AuditEntry, Db, Result, Tx};
use crate::domain::{Clock, Principal, Time};
use crate::secrets::{Digest, DigestKeys, Purpose};

/// What stands before the first record.
pub const CHAIN_ORIGIN: Digest = Digest([0; 32]);

const COLUMNS: &str = "seq, at, tool, outcome, principal, arguments, result, previous, digest";
const RECORDS_PER_INSERT: usize = 64;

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

    pub fn to_json(&self) -> Value {
        json!({
            "seq": self.seq,
            "at": self.at,
            "tool": self.tool,
            "outcome": self.outcome,
            "principal": hex::encode(&self.principal),
            "arguments": hex::encode(&self.arguments),
            "result": hex::encode(&self.result),
            "previous": hex::encode(&self.previous),
            "digest": hex::encode(&self.digest),
        })
    }

    /// One line of JSON, with its newline.
    pub fn line(&self) -> String {
        format!("{}\n", json!({ "audit": self.to_json() }))
    }
}

/// The number and digest of the last record.
#[derive(Clone, Copy, PartialEq)]
struct Head {
    seq: i64,
    digest: Digest,
}

impl From<(i64, Option<Digest>)> for Head {
    fn from((seq, digest): (i64, Option<Digest>)) -> Self {
        Self { seq, digest: digest.unwrap_or(CHAIN_ORIGIN) }
    }
}

/// What it takes to extend the chain.
pub struct AuditLog {
    keys: DigestKeys,
    clock: Clock,
    output: NonBlocking,
    /// Where this process last left the chain. It is only a guess, which saves a round trip when it is right.
    head: Mutex<Head>,
}

impl AuditLog {
    pub fn new(keys: DigestKeys, clock: Clock, output: NonBlocking) -> Self {
        Self { keys, clock, output, head: Mutex::new(Head { seq: 0, digest: CHAIN_ORIGIN }) }
    }

    /// The head of the chain stays locked until the commit, so this comes last in a transaction.
    pub(super) async fn append(&self, tx: &Tx, entries: &[AuditEntry]) -> Result<Vec<AuditRecord>> {
        let mut head = self.head.lock().await;
        let mut appended = Vec::new();
        for entries in entries.chunks(RECORDS_PER_INSERT) {
            // A wrong guess locks the head too, so the second try is right.
            loop {
                let mut next = *head;
                let records: Vec<_> = entries.iter().map(|entry| self.link(entry, &mut next)).collect();
                let found = tx.extend_chain(*head, &records, next).await?;
                if found == *head {
                    *head = next;
                    appended.extend(records);
                    break;
                }
                *head = found;
            }
        }
        Ok(appended)
    }

    /// The database has the record, so a line that cannot be printed loses nothing.
    pub(super) fn print(&self, record: &AuditRecord) {
        let _ = self.output.clone().write_all(record.line().as_bytes());
    }

    /// Makes the record that follows `head`, and moves `head` to it.
    fn link(&self, entry: &AuditEntry, head: &mut Head) -> AuditRecord {
        let record = AuditRecord {
            seq: head.seq + 1,
            at: self.clock.now(),
            tool: entry.tool.clone(),
            outcome: entry.outcome.into(),
            principal: AuditRecord::principal_digest(&self.keys, entry.principal).0.into(),
            arguments: entry.arguments.0.into(),
            result: self.keys.digest(Purpose::AuditField, &[&entry.result]).0.into(),
            previous: head.digest.0.into(),
            digest: Vec::new(),
        };
        *head = Head { seq: record.seq, digest: record.expected_digest(&self.keys) };
        AuditRecord { digest: head.digest.0.into(), ..record }
    }
}

impl Db {
    /// The number and digest of the last record written.
    pub async fn audit_head(&self) -> Result<(i64, Option<Digest>)> {
        self.one(sql!("SELECT seq, digest FROM heads WHERE name = 'audit'")).await
    }

    pub async fn audit_page(&self, after: i64) -> Result<Vec<AuditRecord>> {
        let page = format!("SELECT {COLUMNS} FROM audit WHERE seq > $1 ORDER BY seq LIMIT 2000");
        self.all(sql!(AssertSqlSafe(page), after)).await
    }

    /// The records in a stretch of the chain that are of either principal. No index has them, so keep it short.
    pub async fn audit_records_of(&self, principals: [Digest; 2], after: i64, last: i64) -> Result<Vec<AuditRecord>> {
        let stretch =
            format!("SELECT {COLUMNS} FROM audit WHERE seq > $1 AND seq <= $2 AND principal IN ($3, $4) ORDER BY seq");
        self.all(sql!(AssertSqlSafe(stretch), after, last, principals[0], principals[1])).await
    }
}

impl Tx {
    /// Locks the head and gives it. If it is `expected`, adds the records and moves it to `next`.
    async fn extend_chain(&self, expected: Head, records: &[AuditRecord], next: Head) -> Result<Head> {
        let columns = COLUMNS.split(',').count();
        let insert = format!("INSERT INTO audit ({COLUMNS}) SELECT * FROM ({}) r", values_list(records.len(), columns));
        let with_records = |text: String| records.iter().fold(sql!(AssertSqlSafe(text)), bind_record);
        if !self.dialect.is_remote {
            let found = self.audit_head().await?.into();
            if found == expected {
                self.run(with_records(insert)).await?;
                let advance = "UPDATE heads SET seq = $1, digest = $2 WHERE name = 'audit'";
                self.run(sql!(advance, next.seq, next.digest)).await?;
            }
            return Ok(found);
        }
        // The same three steps, in one round trip.
        let [seq, digest, next_seq, next_digest, origin] = [1, 2, 3, 4, 5].map(|n| records.len() * columns + n);
        let all = format!(
            "WITH found AS (SELECT seq, digest FROM heads WHERE name = 'audit' FOR UPDATE),
                  advanced AS (
                      UPDATE heads SET seq = ${next_seq}, digest = ${next_digest} FROM found
                      WHERE name = 'audit' AND found.seq = ${seq} AND COALESCE(found.digest, ${origin}) = ${digest}
                      RETURNING 1
                  ),
                  added AS ({insert} WHERE EXISTS (SELECT 1 FROM advanced))
             SELECT seq, digest FROM found"
        );
        let all = with_records(all).bind(expected.seq).bind(expected.digest).bind(next.seq).bind(next.digest);
        Ok(self.one::<(i64, Option<Digest>)>(all.bind(CHAIN_ORIGIN)).await?.into())
    }
}

fn bind_record(statement: Statement, record: &AuditRecord) -> Statement {
    let AuditRecord { seq, at, tool, outcome, principal, arguments, result, previous, digest } = record;
    let statement = statement.bind(seq).bind(at).bind(tool).bind(outcome);
    [principal, arguments, result, previous, digest].into_iter().fold(statement, Statement::bind)
}
