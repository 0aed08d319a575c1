//! The only SQL. One set of queries serves SQLite and PostgreSQL.
//!
//! A query that reads is a method of [`Db`]. One that writes is a method of [`Tx`], which exists only inside
//! [`Store::write`], so a state change is always one transaction. No transaction spans a network call.

/// A query with its `$1`, `$2`… bound.
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => { $crate::store::statement::Statement::new($text)$(.bind($value))* };
}

/// What a [`Connection`] is read from, in a query on `connections`.
macro_rules! connection_columns {
    () => {
        "id, principal, hubid, owner, client_id, client_name, client_claim, audience, scopes, per_send, per_24h,
         approve_above, ask_first, idle_expires_at, absolute_expires_at, sealed, credential_version, started_at,
         last_used_at, ended_at, (SELECT scopes FROM agents WHERE agents.hubid = connections.hubid) AS agent_scopes"
    };
}

/// What an [`Action`] is read from, in the order in which it is inserted.
macro_rules! action_columns {
    () => {
        "id, tool, scopes, principal, hubid, connection_id, owner, client_name, client_claim, key_digest, arguments,
         fingerprint, sealed, state, hold_reason, cancellation, created_at, approved_at, ends_at, amount, recipient,
         address, counts_until, settled_at, next_check_at"
    };
}

macro_rules! select_actions {
    ($rest:literal) => {
        concat!("SELECT ", action_columns!(), " FROM actions ", $rest)
    };
}

mod actions;
mod activity;
mod agents;
mod allowed;
mod audit;
mod audit_entry;
mod authorizations;
mod changes;
mod cleanup;
mod clients;
mod columns;
mod connections;
mod copy;
mod database;
mod devices;
mod driver;
mod error;
mod lane;
mod legacy_writes;
mod lifecycle;
mod members;
mod merge;
mod page_sessions;
mod postgres;
mod query;
mod rate_counters;
mod readers;
mod round;
mod schema;
mod scrub;
mod sealed;
mod sends;
mod standing;
mod statement;
mod tokens;
mod turnstile;
mod writer;
mod zeke_threads;

use std::ops::Deref;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use actions::{Action, ActionFilter, KeyHolder, LedgerEntry};
pub use agents::Agent;
pub use allowed::AllowedEntry;
pub use audit::{AuditLog, AuditRecord, CHAIN_ORIGIN};
pub use audit_entry::AuditEntry;
pub use authorizations::{Authorization, Decision, HubidLogin};
pub use changes::Changes;
pub use clients::{Client, ClientOrigin};
pub use connections::{Choices, ClientLabel, Connection, Grant, Selection};
pub use database::Database;
pub use devices::{DeviceCode, DeviceState};
pub use error::{Result, StoreError};
pub use legacy_writes::LegacyWrite;
pub use lifecycle::{Change, Report};
pub use members::Erased;
pub use page_sessions::PageSession;
pub use query::{Db, Tx};
pub use schema::Schema;
pub use sealed::SealedTable;
pub use sends::Usage;
pub use standing::WriteStanding;
pub use tokens::RefreshToken;

use crate::domain::HubId;
use readers::Readers;
use writer::Writer;

pub struct Store {
    database: Database,
    db: Db,
    readers: Arc<Readers>,
    writer: Writer,
}

impl Store {
    /// Connects on first use. The runtime that calls this runs every query, so it must be the last to stop.
    pub fn new(database: Database) -> Self {
        let readers = Readers::new(database.clone());
        Self { db: Db::pooled(readers.clone()), readers, writer: Writer::start(database.clone()), database }
    }

    /// Runs `change` in a transaction, and gives its result once that is durable. It runs to its end even if the
    /// caller stops waiting. After an error, it may or may not have been committed.
    pub async fn write<T, F>(&self, change: impl FnOnce(Tx) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.writer.submit(None, change).await
    }

    /// As [`write`](Self::write), for a frequent change that writes only this HubID's rows. On PostgreSQL it runs in
    /// step with the same change for other HubIDs, in one transaction, so a lock does not keep those out.
    pub async fn write_for<T, F>(&self, hubid: HubId, change: impl FnOnce(Tx) -> F + Send + 'static) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        self.writer.submit(Some(hubid), change).await
    }

    /// The chain's keys are themselves in the store. Until it is given them, a change that is audited fails.
    pub fn keep_audit_log(&self, log: AuditLog) {
        let _ = self.writer.audit_log.set(log);
    }

    pub async fn ping(&self) -> Result<()> {
        self.changes_head().await.map(drop)
    }

    /// Closes every connection, which lets SQLite fold its log into the database file.
    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

impl Deref for Store {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

/// Tries a write again while the store is down, for something that has already happened elsewhere.
/// The write must do no harm if an earlier try was committed after all.
pub async fn retry<T, F: Future<Output = Result<T>>>(patience: Duration, write: impl Fn() -> F) -> Result<T> {
    let give_up_at = Instant::now() + patience;
    loop {
        match write().await {
            Err(error) if Instant::now() < give_up_at => tracing::warn!(%error, "cannot store an outcome yet"),
            outcome => return outcome,
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}
