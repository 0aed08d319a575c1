//! A sign-in in progress: the request at `/authorize`, and a browser's trip to HubID.

use sqlx::FromRow;

use super::{Choices, ClientLabel, Db, Result, Tx};
use crate::domain::{Id, RedirectUri, Scopes, Time};
use crate::secrets::Digest;

#[derive(Clone, Debug, FromRow)]
pub struct Authorization {
    pub id: Id,
    pub browser: Digest,
    #[sqlx(flatten)]
    pub client: ClientLabel,
    pub redirect_uri: RedirectUri,
    pub state: Option<String>,
    pub code_challenge: String,
    pub offered: Scopes,
    pub decision: Option<Decision>,
    #[sqlx(flatten)]
    pub choices: Choices,
    pub connection_id: Option<Id>,
    pub code_spent_at: Option<Time>,
    pub expires_at: Time,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Decision {
    Member,
    Agent,
    Deny,
}

/// What to go on with when the browser comes back: an authorization, or else a page.
#[derive(Clone, Debug, FromRow)]
pub struct HubidLogin {
    pub browser: Digest,
    pub authorization_id: Option<Id>,
    pub return_to: Option<String>,
    pub expires_at: Time,
}

macro_rules! authorization_columns {
    () => {
        "id, browser, client_id, client_name, client_claim, redirect_uri, state, code_challenge, offered, decision,
         scopes, per_send, per_24h, approve_above, ask_first, connection_id, code_spent_at, expires_at"
    };
}

impl Db {
    pub async fn authorization(&self, id: Id) -> Result<Option<Authorization>> {
        self.optional(sql!(concat!("SELECT ", authorization_columns!(), " FROM authorizations WHERE id = $1"), id))
            .await
    }

    pub async fn hubid_login(&self, state: Digest) -> Result<Option<HubidLogin>> {
        let select = "SELECT browser, authorization_id, return_to, expires_at FROM hubid_logins WHERE state = $1";
        self.optional(sql!(select, state)).await
    }
}

impl Tx {
    pub async fn add_authorization(&self, request: &Authorization) -> Result<()> {
        self.run(sql!(
            "INSERT INTO authorizations (id, browser, client_id, client_name, client_claim, redirect_uri, state,
                                         code_challenge, offered, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)",
            request.id,
            request.browser,
            &request.client.client_id,
            &request.client.client_name,
            &request.client.client_claim,
            &request.redirect_uri,
            &request.state,
            &request.code_challenge,
            request.offered,
            request.expires_at,
        ))
        .await
        .map(drop)
    }

    /// Records a decision, and holds the row. Gives nothing if the request is over or was decided otherwise.
    pub async fn decide(&self, id: Id, decision: Decision, choices: Choices) -> Result<Option<Authorization>> {
        self.optional(sql!(
            concat!(
                "UPDATE authorizations
                 SET decision = $1, scopes = $2, per_send = $3, per_24h = $4, approve_above = $5, ask_first = $6
                 WHERE id = $7 AND code_spent_at IS NULL AND (decision IS NULL OR decision = $1) RETURNING ",
                authorization_columns!()
            ),
            decision,
            choices.scopes,
            choices.limits.per_send,
            choices.limits.per_24h,
            choices.limits.approve_above,
            choices.ask_first,
            id,
        ))
        .await
    }

    /// Points the request's code at a new connection, in place of the one that an earlier click made.
    pub async fn attach_code(&self, request: &Authorization, code: Digest, connection: Id) -> Result<()> {
        if let Some(earlier) = request.connection_id {
            self.run(sql!("DELETE FROM connections WHERE id = $1 AND started_at IS NULL", earlier)).await?;
        }
        let attach = "UPDATE authorizations SET code = $1, connection_id = $2 WHERE id = $3";
        self.run(sql!(attach, code, connection, request.id)).await.map(drop)
    }

    /// Reads the request that a code belongs to, and holds its row.
    pub async fn lock_code(&self, code: Digest) -> Result<Option<Authorization>> {
        let lock =
            concat!("UPDATE authorizations SET offered = offered WHERE code = $1 RETURNING ", authorization_columns!());
        self.optional(sql!(lock, code)).await
    }

    pub async fn spend_code(&self, id: Id, now: Time) -> Result<()> {
        self.run(sql!("UPDATE authorizations SET code_spent_at = $1 WHERE id = $2", now, id)).await.map(drop)
    }

    pub async fn add_hubid_login(&self, state: Digest, login: &HubidLogin) -> Result<()> {
        self.run(sql!(
            "INSERT INTO hubid_logins (state, browser, authorization_id, return_to, expires_at)
             VALUES ($1, $2, $3, $4, $5)",
            state,
            login.browser,
            login.authorization_id,
            &login.return_to,
            login.expires_at,
        ))
        .await
        .map(drop)
    }

    /// False if it was already spent.
    pub async fn spend_hubid_login(&self, state: Digest) -> Result<bool> {
        Ok(self.run(sql!("DELETE FROM hubid_logins WHERE state = $1", state)).await? == 1)
    }
}
