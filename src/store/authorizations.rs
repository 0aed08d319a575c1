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
    /// Rises whenever the decision or its choices change.
    pub revision: i64,
    /// When the latest sign-in under this revision reached us.
    pub signed_in_at: Option<Time>,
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
    /// That of the authorization, when the browser left.
    pub revision: i64,
    pub return_to: Option<String>,
    pub expires_at: Time,
}

macro_rules! authorization_columns {
    () => {
        "id, browser, client_id, client_name, client_claim, redirect_uri, state, code_challenge, offered, decision,
         scopes, per_send, per_24h, approve_above, ask_first, revision, signed_in_at, connection_id, code_spent_at,
         expires_at"
    };
}

impl Db {
    pub async fn authorization_by_code(&self, code: Digest) -> Result<Option<Authorization>> {
        let select = concat!("SELECT ", authorization_columns!(), " FROM authorizations WHERE code = $1");
        self.optional(sql!(select, code)).await
    }

    pub async fn authorization(&self, id: Id) -> Result<Option<Authorization>> {
        self.optional(sql!(concat!("SELECT ", authorization_columns!(), " FROM authorizations WHERE id = $1"), id))
            .await
    }

    pub async fn hubid_login(&self, state: Digest) -> Result<Option<HubidLogin>> {
        let select =
            "SELECT browser, authorization_id, revision, return_to, expires_at FROM hubid_logins WHERE state = $1";
        self.optional(sql!(select, state)).await
    }
}

impl Tx {
    /// Adds a request, and gives it. If one with this fingerprint is stored, gives that instead, with its time renewed
    /// unless it has been denied or collected.
    pub async fn open_authorization(&self, request: &Authorization, fingerprint: Digest) -> Result<Authorization> {
        self.one(sql!(
            concat!(
                "INSERT INTO authorizations (id, fingerprint, browser, client_id, client_name, client_claim,
                                             redirect_uri, state, code_challenge, offered, expires_at)
                 VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
                 ON CONFLICT (fingerprint) DO UPDATE SET expires_at =
                     CASE WHEN authorizations.decision = $12 OR authorizations.code_spent_at IS NOT NULL
                          THEN authorizations.expires_at ELSE excluded.expires_at END
                 RETURNING ",
                authorization_columns!()
            ),
            request.id,
            fingerprint,
            request.browser,
            &request.client.client_id,
            &request.client.client_name,
            &request.client.client_claim,
            &request.redirect_uri,
            &request.state,
            &request.code_challenge,
            request.offered,
            request.expires_at,
            Decision::Deny,
        ))
        .await
    }

    pub async fn lock_authorization(&self, id: Id) -> Result<Option<Authorization>> {
        let lock =
            concat!("UPDATE authorizations SET offered = offered WHERE id = $1 RETURNING ", authorization_columns!());
        self.optional(sql!(lock, id)).await
    }

    /// Puts a new decision in place of the earlier, whose code and connection go.
    pub async fn revise_decision(
        &self,
        request: &Authorization,
        decision: Decision,
        choices: Choices,
    ) -> Result<Authorization> {
        self.discard_uncollected(request.connection_id).await?;
        self.one(sql!(
            concat!(
                "UPDATE authorizations
                 SET decision = $1, scopes = $2, per_send = $3, per_24h = $4, approve_above = $5, ask_first = $6,
                     revision = revision + 1, signed_in_at = NULL, code = NULL, connection_id = NULL
                 WHERE id = $7 RETURNING ",
                authorization_columns!()
            ),
            decision,
            choices.scopes,
            choices.limits.per_send,
            choices.limits.per_24h,
            choices.limits.approve_above,
            choices.ask_first,
            request.id,
        ))
        .await
    }

    /// Puts a sign-in's code and connection, or with a failed one nothing, in place of an earlier sign-in's.
    pub async fn replace_code(&self, request: &Authorization, code: Option<(Digest, Id)>, at: Time) -> Result<()> {
        self.discard_uncollected(request.connection_id).await?;
        let (code, connection) = code.unzip();
        let replace = "UPDATE authorizations SET code = $1, connection_id = $2, signed_in_at = $3 WHERE id = $4";
        self.run(sql!(replace, code, connection, at, request.id)).await.map(drop)
    }

    /// Removes a connection whose client has not collected a token.
    pub async fn discard_uncollected(&self, connection: Option<Id>) -> Result<()> {
        let Some(id) = connection else { return Ok(()) };
        self.run(sql!("DELETE FROM connections WHERE id = $1 AND started_at IS NULL", id)).await.map(drop)
    }

    /// Reads the request that a code belongs to, and locks its row.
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
            "INSERT INTO hubid_logins (state, browser, authorization_id, revision, return_to, expires_at)
             VALUES ($1, $2, $3, $4, $5, $6)",
            state,
            login.browser,
            login.authorization_id,
            login.revision,
            &login.return_to,
            login.expires_at,
        ))
        .await
        .map(drop)
    }
}
