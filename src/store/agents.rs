//! Every HubID that has signed in with an agent key, and what Mandala last said of it.

use sqlx::FromRow;

use super::{Action, Db, Result, Selection, Tx};
use crate::domain::{AgentReport, Cancellation, HubId, Scopes, Time};

#[derive(Clone, Debug, PartialEq, Eq, FromRow)]
pub struct Agent {
    pub hubid: HubId,
    pub name: Option<String>,
    /// The scopes of ours that Mandala leaves to it. `None` until it has been read.
    pub scopes: Option<Scopes>,
    /// Its guardian. `None` if it has no owner, and until it has been read.
    pub owner_hubid: Option<HubId>,
}

impl Agent {
    /// Whether its scopes and its owner are known.
    pub fn is_read(&self) -> bool {
        self.scopes.is_some()
    }

    /// What a report lacks stays as it was last known. So a first reading counts only if it is whole.
    fn updated_by(&self, report: AgentReport) -> Self {
        if !self.is_read() && !report.is_whole() {
            return self.clone();
        }
        Self {
            hubid: self.hubid,
            name: report.name.or_else(|| self.name.clone()),
            scopes: report.scopes.or(self.scopes),
            owner_hubid: report.owner_hubid.unwrap_or(self.owner_hubid),
        }
    }
}

impl Db {
    pub async fn agent(&self, hubid: HubId) -> Result<Option<Agent>> {
        self.optional(sql!("SELECT hubid, name, scopes, owner_hubid FROM agents WHERE hubid = $1", hubid)).await
    }

    pub async fn agents_owned_by(&self, owner: HubId) -> Result<Vec<Agent>> {
        self.all(sql!(
            "SELECT hubid, name, scopes, owner_hubid FROM agents WHERE owner_hubid = $1 ORDER BY hubid",
            owner
        ))
        .await
    }
}

impl Tx {
    /// Stores a reading of an agent, and gives the agent as it then stands. Nothing else changes an agent's owner or
    /// scopes.
    pub async fn record_agent(&self, hubid: HubId, report: AgentReport, now: Time) -> Result<Agent> {
        // A new agent's earlier connections end below, and that lock comes before any HubID's.
        if self.agent(hubid).await?.is_none() {
            self.lock_many_hubids().await?;
        }
        // A write takes the same lock, so it is judged wholly before this change or wholly after.
        self.lock_hubid(hubid, now).await?;
        if self.run(sql!("INSERT INTO agents (hubid) VALUES ($1) ON CONFLICT DO NOTHING", hubid)).await? == 1 {
            // HubID does not mark every agent, so this one may have passed as a member, and as its own guardian.
            self.end_connections(&Selection::Hubid(hubid), now).await?;
            self.empty_allowed_list(hubid).await?;
        }
        let before = self.agent(hubid).await?.ok_or(sqlx::Error::RowNotFound)?;
        let after = before.updated_by(report);
        if after == before {
            return Ok(after);
        }
        let update = "UPDATE agents SET name = $1, scopes = $2, owner_hubid = $3 WHERE hubid = $4";
        self.run(sql!(update, &after.name, after.scopes, after.owner_hubid, hubid)).await?;
        // What one owner allowed or was asked is no business of the next.
        if before.is_read() && after.owner_hubid != before.owner_hubid {
            self.empty_allowed_list(hubid).await?;
            self.cancel_waiting(hubid, Cancellation::OwnerChanged, now, |_| true).await?;
        }
        if let Some(scopes) = after.scopes {
            let has_lost_scope = |action: &Action| (action.scopes & scopes).is_empty();
            self.cancel_waiting(hubid, Cancellation::ScopeLost, now, has_lost_scope).await?;
        }
        if before.is_read() && after.scopes != before.scopes {
            self.announce(None, now).await?;
        }
        Ok(after)
    }
}
