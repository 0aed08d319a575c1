use serde_json::{Value, json};

use super::denial::Denial;
use crate::context::Context;
use crate::domain::{Scopes, Time};
use crate::secrets::Secret;
use crate::store::{self, Connection, Tx};

pub type Outcome = Result<Tokens, Denial>;

pub struct Tokens {
    access: Secret,
    refresh: Option<Secret>,
    expires_in: u64,
    scopes: Scopes,
}

/// The tokens that start a connection.
pub async fn first(cx: &Context, tx: &Tx, connection: &Connection, now: Time) -> store::Result<Tokens> {
    let refresh = cx.settings.features.refresh_tokens.then(Secret::random);
    issue(cx, tx, connection, connection.granted_scopes(cx.settings.enabled_scopes), refresh, now).await
}

/// No token outlives its connection's latest end, and the connection lives as long as its newest token.
pub async fn issue(
    cx: &Context,
    tx: &Tx,
    connection: &Connection,
    scopes: Scopes,
    refresh: Option<Secret>,
    now: Time,
) -> store::Result<Tokens> {
    let grant = &connection.grant;
    let lifetimes = &cx.settings.lifetimes;
    let access = Secret::random();
    let access_until = (now + lifetimes.access_token).min(grant.absolute_expires_at);
    let refresh_until = (now + lifetimes.refresh_idle).min(grant.absolute_expires_at);
    let alive_until = if refresh.is_some() { access_until.max(refresh_until) } else { access_until };
    tx.prolong_connection(connection, alive_until, now).await?;
    tx.add_access_token(access.digest(), grant.id, scopes, access_until).await?;
    if let Some(refresh) = &refresh {
        tx.add_refresh_token(refresh.digest(), grant.id, refresh_until).await?;
    }
    Ok(Tokens { access, refresh, expires_in: access_until.since(now).as_secs(), scopes })
}

impl Tokens {
    pub fn reply(&self) -> Value {
        let mut reply = json!({
            "access_token": self.access.expose(),
            "token_type": "Bearer",
            "expires_in": self.expires_in,
            "scope": self.scopes.to_string(),
        });
        if let Some(refresh) = &self.refresh {
            reply["refresh_token"] = refresh.expose().into();
        }
        reply
    }
}
