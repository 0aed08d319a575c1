//! Overviews of a HubID's actions, for the pages. With an `owner`, each has only what was done with that agent key.

use sqlx::FromRow;

use super::{Action, Db, Result};
use crate::domain::{HubId, Id, Time};
use crate::secrets::Digest;

/// A connection that actions came from. It may have ended since.
#[derive(FromRow)]
pub struct ActiveApp {
    pub connection_id: Id,
    pub client_name: String,
    pub client_claim: Option<String>,
    pub last_active_at: Time,
}

impl Db {
    /// The last twenty, the newest first.
    pub async fn recent_sends(&self, hubid: HubId, owner: Option<Digest>) -> Result<Vec<Action>> {
        let recent = select_actions!(
            "WHERE hubid = $1 AND ($2 = 0 OR owner = $3) AND amount IS NOT NULL ORDER BY id DESC LIMIT 20"
        );
        self.all(sql!(recent, hubid, i64::from(owner.is_some()), owner)).await
    }

    /// The latest first.
    pub async fn active_apps(&self, hubid: HubId, owner: Option<Digest>) -> Result<Vec<ActiveApp>> {
        self.all(sql!(
            "SELECT connection_id, client_name, client_claim, MAX(created_at) AS last_active_at FROM actions
             WHERE hubid = $1 AND ($2 = 0 OR owner = $3)
             GROUP BY connection_id, client_name, client_claim ORDER BY last_active_at DESC LIMIT 200",
            hubid,
            i64::from(owner.is_some()),
            owner,
        ))
        .await
    }
}
