//! All that is stored about one HubID, for handing over and for erasing.

use sqlx::FromRow;

use super::{Connection, Db, Result, Selection, Tx};
use crate::domain::{ActionState, Cancellation, HubId, Id, Time};

/// A device's code is tied to a person by their decision on it.
macro_rules! of_hubid {
    ($action:literal) => {
        concat!(
            $action,
            " FROM device_codes WHERE decided_by IN (SELECT owner FROM connections WHERE hubid = $1
                                                     UNION SELECT owner FROM page_sessions WHERE hubid = $1)"
        )
    };
}

#[derive(FromRow, serde::Serialize)]
pub struct PageSignIn {
    pub name: Option<String>,
    pub expires_at: Time,
}

#[derive(FromRow, serde::Serialize)]
pub struct DecidedDevice {
    pub client_id: String,
    /// Where the device asked from.
    pub address: String,
    pub state: String,
    pub created_at: Time,
}

/// What an erasure removed or ended.
#[derive(Default, serde::Serialize)]
pub struct Erased {
    pub connections: usize,
    pub cancelled: usize,
    pub allowed: u64,
    pub actions: u64,
}

impl Db {
    /// Those that have ended too; the oldest first.
    pub async fn all_connections(&self, hubid: HubId) -> Result<Vec<Connection>> {
        let all = concat!("SELECT ", connection_columns!(), " FROM connections WHERE hubid = $1 ORDER BY id");
        self.all(sql!(all, hubid)).await
    }

    pub async fn page_sign_ins(&self, hubid: HubId) -> Result<Vec<PageSignIn>> {
        self.all(sql!("SELECT name, expires_at FROM page_sessions WHERE hubid = $1 ORDER BY expires_at", hubid)).await
    }

    pub async fn decided_devices(&self, hubid: HubId) -> Result<Vec<DecidedDevice>> {
        self.all(sql!(of_hubid!("SELECT client_id, address, state, created_at"), hubid)).await
    }
}

impl Tx {
    /// Takes the locks for an erasure, and gives the sends that stand in its way: those in flight or unknown.
    pub async fn lock_for_erasure(&self, hubid: HubId, now: Time) -> Result<Vec<Id>> {
        self.lock_many_hubids().await?;
        self.lock_hubid(hubid, now).await?;
        let mut sends = self.open_actions(hubid).await?;
        sends.extend(self.watched_sends(hubid).await?);
        sends.retain(|it| it.send.is_some() && matches!(it.state, ActionState::InFlight | ActionState::Unknown));
        Ok(sends.iter().map(|send| send.id).collect())
    }

    /// Ends and removes all but the details of its actions, of which there may be too many for one transaction.
    pub async fn erase_member(&self, hubid: HubId, now: Time) -> Result<Erased> {
        let mut erased = Erased::default();
        let agents = self.agents_owned_by(hubid).await?;
        let all_guarded: Vec<_> = agents.iter().map(|agent| agent.hubid).chain([hubid]).collect();
        for &guarded in &all_guarded {
            self.lock_hubid(guarded, now).await?;
            erased.allowed += self.empty_allowed_list(guarded).await?;
        }
        self.run(sql!(of_hubid!("DELETE"), hubid)).await?;
        // The row stays, or an agent could sign in as a member.
        self.run(sql!("UPDATE agents SET name = NULL WHERE hubid = $1", hubid)).await?;
        self.run(sql!("UPDATE connections SET client_claim = NULL WHERE hubid = $1", hubid)).await?;
        for guarded in all_guarded {
            erased.cancelled += self.cancel_waiting(guarded, Cancellation::ByOperator, now, |_| true).await?;
        }
        erased.connections = self.end_connections(&Selection::Hubid(hubid), now).await?;
        Ok(erased)
    }

    /// Removes the texts, names and addresses of a HubID's actions in a range of ids. Their keys and amounts stay.
    pub async fn erase_details(&self, hubid: HubId, first: Id, last: Id) -> Result<u64> {
        let erase = "UPDATE actions SET sealed = NULL, address = NULL, client_claim = NULL
                     WHERE hubid = $1 AND id BETWEEN $2 AND $3 AND sealed IS NOT NULL";
        self.run(sql!(erase, hubid, first, last)).await
    }
}
