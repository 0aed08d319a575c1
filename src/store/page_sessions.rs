use sqlx::FromRow;

use super::{Db, Result, Tx};
use crate::domain::{Principal, Time};
use crate::secrets::{Digest, Sealed};

/// A browser that has signed in to the pages.
#[derive(Clone, Debug, FromRow)]
pub struct PageSession {
    pub id: String,
    #[sqlx(flatten)]
    pub principal: Principal,
    pub owner: Digest,
    pub name: Option<String>,
    pub sealed: Option<Sealed>,
    pub expires_at: Time,
}

impl Db {
    pub async fn page_session(&self, id: &str, now: Time) -> Result<Option<PageSession>> {
        let select = "SELECT id, principal, hubid, owner, name, sealed, expires_at FROM page_sessions
                      WHERE id = $1 AND expires_at > $2";
        self.optional(sql!(select, id, now)).await
    }
}

impl Tx {
    pub async fn add_page_session(&self, session: &PageSession) -> Result<()> {
        self.run(sql!(
            "INSERT INTO page_sessions (id, principal, hubid, owner, name, sealed, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7)",
            &session.id,
            session.principal.kind,
            session.principal.hubid,
            session.owner,
            &session.name,
            &session.sealed,
            session.expires_at,
        ))
        .await
        .map(drop)
    }

    /// False if it was already given up.
    pub async fn give_up_page_credential(&self, id: &str) -> Result<bool> {
        let give_up = "UPDATE page_sessions SET sealed = NULL WHERE id = $1 AND sealed IS NOT NULL";
        Ok(self.run(sql!(give_up, id)).await? == 1)
    }

    pub async fn end_page_session(&self, id: &str) -> Result<()> {
        self.run(sql!("DELETE FROM page_sessions WHERE id = $1", id)).await.map(drop)
    }
}
