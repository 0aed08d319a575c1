//! The audit chain. A record is committed with the change that it tells of, and printed afterwards.
//!
//! Who and what appear only as keyed digests: member ids are so few that anyone could hash them all.

use std::io::Write as _;
use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::json;

use crate::context::Context;
use crate::domain::{Principal, WriteState};
use crate::secrets::{Digest, Purpose};
use crate::store::{self, AuditRecord, Tx, Write};

/// What stands before the first record.
const ORIGIN: Digest = Digest([0; 32]);

#[derive(Clone)]
pub struct AuditEntry {
    tool: String,
    outcome: &'static str,
    principal: Principal,
    arguments: Digest,
    result: String,
}

impl AuditEntry {
    pub(super) fn of(write: &Write, outcome: &'static str, result: &str) -> Self {
        Self {
            tool: write.tool.clone(),
            outcome,
            principal: write.principal,
            arguments: write.arguments,
            result: result.into(),
        }
    }

    pub(super) fn of_state(write: &Write) -> Self {
        Self::of(write, write.state.name(), write.result.as_deref().unwrap_or_default())
    }
}

/// Commits a change together with the entry that it gives, if any.
pub(super) async fn commit<T, F>(cx: &Arc<Context>, change: F) -> store::Result<T>
where
    T: Send + 'static,
    F: for<'a> FnOnce(&'a Context, &'a Tx) -> BoxFuture<'a, store::Result<(T, Option<AuditEntry>)>> + Send + 'static,
{
    let shared = cx.clone();
    let transaction = cx.store.write(move |tx| async move {
        Ok(match change(&shared, &tx).await? {
            (value, Some(entry)) => (value, Some(append(&shared, &tx, entry).await?)),
            (value, None) => (value, None),
        })
    });
    let (value, record) = transaction.await?;
    if let Some(record) = record {
        // The database has the record, so a line that cannot be printed loses nothing.
        let _ = cx.audit_output.clone().write_all(line(&record).as_bytes());
    }
    Ok(value)
}

/// Stores a write's new state and audits it, if the write is still in one of the states `from`.
pub(super) async fn transition(
    cx: &Arc<Context>,
    write: Write,
    from: &'static [WriteState],
    entry: AuditEntry,
) -> store::Result<bool> {
    commit(cx, move |_, tx| {
        Box::pin(async move {
            let moved = tx.move_write(&write, from).await?;
            Ok((moved, moved.then_some(entry)))
        })
    })
    .await
}

async fn append(cx: &Context, tx: &Tx, entry: AuditEntry) -> store::Result<AuditRecord> {
    let field = |parts: &[&str]| cx.digests.digest(Purpose::AuditField, parts).0.to_vec();
    let (seq, previous) = tx.advance_audit_head().await?;
    let mut record = AuditRecord {
        seq,
        at: cx.now(),
        tool: entry.tool,
        outcome: entry.outcome.into(),
        principal: field(&[entry.principal.kind.into(), &entry.principal.hubid.to_string()]),
        arguments: entry.arguments.0.into(),
        result: field(&[&entry.result]),
        previous: previous.unwrap_or(ORIGIN).0.into(),
        digest: Vec::new(),
    };
    record.digest = digest_of(cx, &record).0.into();
    tx.add_audit_record(&record).await?;
    Ok(record)
}

fn digest_of(cx: &Context, record: &AuditRecord) -> Digest {
    let [principal, arguments, result, previous] =
        [&record.principal, &record.arguments, &record.result, &record.previous].map(hex::encode);
    let (seq, at) = (record.seq.to_string(), record.at.millis().to_string());
    let parts = [&seq, &at, &record.tool, &record.outcome, &principal, &arguments, &result, &previous];
    cx.digests.digest(Purpose::AuditChain, &parts.map(String::as_str))
}

/// One line of JSON, with its newline.
pub fn line(record: &AuditRecord) -> String {
    let fields = json!({
        "seq": record.seq,
        "at": record.at,
        "tool": record.tool,
        "outcome": record.outcome,
        "principal": hex::encode(&record.principal),
        "arguments": hex::encode(&record.arguments),
        "result": hex::encode(&record.result),
        "previous": hex::encode(&record.previous),
        "digest": hex::encode(&record.digest),
    });
    format!("{{\"audit\":{fields}}}\n")
}

#[derive(Debug, thiserror::Error)]
pub enum Break {
    #[error("record {0} has been removed")]
    Removed(i64),
    #[error("record {0} has been edited, or moved from another place")]
    Edited(i64),
    #[error("record {0} does not follow the record before it")]
    Unlinked(i64),
}

/// Walks the chain from its first record.
pub struct Verifier {
    pub seq: i64,
    pub digest: Digest,
}

impl Default for Verifier {
    fn default() -> Self {
        Self { seq: 0, digest: ORIGIN }
    }
}

impl Verifier {
    pub fn step(&mut self, cx: &Context, record: &AuditRecord) -> Result<(), Break> {
        let (seq, digest) = (self.seq + 1, digest_of(cx, record));
        if record.seq != seq {
            return Err(Break::Removed(seq));
        }
        if record.digest != digest.0 {
            return Err(Break::Edited(seq));
        }
        if record.previous != self.digest.0 {
            return Err(Break::Unlinked(seq));
        }
        *self = Self { seq, digest };
        Ok(())
    }

    /// `head` is the number of the last record written, as read before the walk.
    pub fn reached(&self, head: i64) -> Result<(), Break> {
        if self.seq < head { Err(Break::Removed(self.seq + 1)) } else { Ok(()) }
    }
}
