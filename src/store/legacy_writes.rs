//! The writes that 0.1.0 stored, until each has been made an action.

use std::collections::HashSet;

use futures_util::future::try_join_all;
use sqlx::FromRow;

use super::{Action, Db, Result, Tx};
use crate::domain::{ActionState, Id, Principal, Time, Ven};
use crate::secrets::Digest;

/// Statements that wait together share a round trip to PostgreSQL.
const ROWS_PER_TRIP: usize = 16;

#[derive(FromRow)]
pub struct LegacyWrite {
    pub id: Id,
    pub tool: String,
    #[sqlx(flatten)]
    pub principal: Principal,
    pub connection_id: Id,
    pub key_digest: Option<Digest>,
    pub arguments: Digest,
    pub state: ActionState,
    /// The result as JSON, or the text of an error.
    pub result: Option<String>,
    pub created_at: Time,
    pub ends_at: Time,
    pub owner: Option<Digest>,
    pub client_name: Option<String>,
    pub client_claim: Option<String>,
    // The rest are a send's.
    pub amount: Option<Ven>,
    /// A HubID or an email address.
    pub recipient: Option<String>,
    pub purpose: Option<String>,
    pub idempotency_key: Option<String>,
    pub needs_approval: Option<i64>,
    pub counts_until: Option<Time>,
}

impl Db {
    /// The newest first.
    pub async fn legacy_writes(&self, limit: i64) -> Result<Vec<LegacyWrite>> {
        self.all(sql!(
            "SELECT w.id, w.tool, w.principal, w.hubid, w.connection_id, w.key_digest, w.arguments, w.state, w.result,
                    w.created_at, w.ends_at, COALESCE(w.owner, c.owner) AS owner,
                    COALESCE(w.client_name, c.client_name) AS client_name, c.client_claim, w.amount, w.recipient,
                    w.purpose, w.idempotency_key, w.needs_approval, w.counts_until
             FROM legacy_writes w LEFT JOIN connections c ON c.id = w.connection_id
             ORDER BY w.id DESC LIMIT $1",
            limit,
        ))
        .await
    }
}

impl Tx {
    /// Puts actions in place of the newest writes, from which they were made in that order. A key stays with the
    /// latest action that has it.
    pub async fn adopt_legacy_writes(&self, mut actions: Vec<Action>) -> Result<()> {
        let mut keys = HashSet::new();
        for action in &mut actions {
            action.key_digest.take_if(|key| !keys.insert(*key));
        }
        for together in actions.chunks_mut(ROWS_PER_TRIP) {
            try_join_all(together.iter_mut().map(|action| self.adopt(action))).await?;
        }
        let oldest = actions.last().map(|action| action.id);
        self.run(sql!("DELETE FROM legacy_writes WHERE id >= $1", oldest)).await.map(drop)
    }

    async fn adopt(&self, action: &mut Action) -> Result<()> {
        if let Some(key) = action.key_digest
            && self.key_holder(key).await?.is_some()
        {
            action.key_digest = None;
        }
        self.insert_action(action).await
    }
}
