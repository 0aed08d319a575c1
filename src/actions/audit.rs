//! Checks the audit chain.

use std::sync::Arc;

use futures_util::future::BoxFuture;

use crate::context::Context;
use crate::domain::WriteState;
use crate::secrets::Digest;
pub use crate::store::AuditEntry;
use crate::store::{self, AuditRecord, CHAIN_ORIGIN, Tx, Write};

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
        let (value, entry) = change(&shared, &tx).await?;
        entry.into_iter().for_each(|entry| tx.audit(entry));
        Ok(value)
    });
    transaction.await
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
        Self { seq: 0, digest: CHAIN_ORIGIN }
    }
}

impl Verifier {
    pub fn step(&mut self, cx: &Context, record: &AuditRecord) -> Result<(), Break> {
        let (seq, digest) = (self.seq + 1, record.expected_digest(&cx.digests));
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
