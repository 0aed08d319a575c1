//! The refresh grant: each token is spent once, and a replay ends the connection (RFC 9700 §4.14.2).
//!
//! A client may lose a reply, or refresh from several processes at once. So for a short grace a repeat gets the same
//! successor again. That is derived from the spent token, so the family never branches and nothing is stored in clear.

use super::denial::Denial;
use super::issue::{Outcome, issue};
use super::span::is_within;
use crate::context::Context;
use crate::domain::Scopes;
use crate::http::request::{ParamError, Params};
use crate::secrets::{Digest, Purpose, Secret};
use crate::store::{self, Db, RefreshToken, Selection, Tx};

pub struct Presented {
    client_id: String,
    token: Secret,
    scopes: Scopes,
}

impl Presented {
    pub fn read(client_id: String, form: &Params) -> Result<Self, ParamError> {
        let scopes = Scopes::named_in(form.optional("scope")?.unwrap_or_default());
        Ok(Self { client_id, token: form.required("refresh_token")?.into(), scopes })
    }

    pub fn digest(&self) -> Digest {
        self.token.digest()
    }

    /// The token, spent or not, if it is this client's and its connection is live.
    pub async fn look_up(&self, cx: &Context, db: &Db) -> store::Result<Option<RefreshToken>> {
        let token = db.refresh_token(self.digest()).await?;
        Ok(token.filter(|RefreshToken { connection, .. }| {
            connection.grant.client.client_id == self.client_id && connection.serves(&cx.settings.resource, cx.now())
        }))
    }
}

pub async fn rotate(cx: &Context, tx: &Tx, presented: Presented) -> store::Result<Outcome> {
    let digest = presented.digest();
    tx.lock(digest).await?;
    let now = cx.now();
    let Some(RefreshToken { spent_at, token_expires_at, connection }) = presented.look_up(cx, tx).await? else {
        return Ok(Err(Denial::DeadRefreshToken));
    };
    match spent_at {
        None if now >= token_expires_at => return Ok(Err(Denial::DeadRefreshToken)),
        Some(spent_at) if !is_within(cx.settings.lifetimes.refresh_grace, spent_at, now) => {
            tx.end_connections(&Selection::One(connection.grant.id), now).await?;
            return Ok(Err(Denial::RefreshReplayed));
        }
        _ => {}
    }
    let Some(scopes) = narrowed(connection.granted_scopes(cx.settings.enabled_scopes), presented.scopes) else {
        return Ok(Err(Denial::ScopeNotHeld));
    };
    let successor = cx.digests.derive(Purpose::RefreshSuccessor, &[presented.token.expose()]);
    // The connection's row before the token's, or a repeat and its successor's refresh would wait for each other.
    let tokens = issue(cx, tx, &connection, scopes, Some(successor), now).await?;
    tx.spend_refresh_token(digest, now).await?;
    Ok(Ok(tokens))
}

/// Clients repeat their first request, so scopes that are not held are dropped rather than refused.
fn narrowed(held: Scopes, asked: Scopes) -> Option<Scopes> {
    if asked.is_empty() { Some(held) } else { Some(held & asked).filter(|both| !both.is_empty()) }
}
