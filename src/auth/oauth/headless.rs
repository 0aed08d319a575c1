//! A token for an agent that has no browser: one long-lived access token, with no refresh.

use std::time::Duration;

use crate::auth::credentials::Identity;
use crate::context::Context;
use crate::domain::{AskFirst, RedirectUris, Scopes, SendLimits, Time};
use crate::secrets::Secret;
use crate::store::{self, Choices, Client, ClientLabel, ClientOrigin};

pub const DEFAULT_CLIENT: &str = "hub-mcp-cli";

pub struct Headless<'a> {
    pub client_id: &'a str,
    pub name: Option<&'a str>,
    pub scopes: Scopes,
    pub ask_first: Option<AskFirst>,
    pub lifetime: Duration,
}

/// Stores `token`, and gives the time at which it ends. A client id that is new becomes a public client.
pub async fn issue(cx: &Context, identity: &Identity, token: &Secret, asked: Headless<'_>) -> store::Result<Time> {
    let now = cx.now();
    let digest = token.digest();
    let scopes = asked.scopes;
    let name = asked.name.unwrap_or(asked.client_id);
    let label = ClientLabel { client_id: asked.client_id.into(), client_name: name.into(), client_claim: None };
    let client = Client {
        id: asked.client_id.into(),
        origin: ClientOrigin::Operator,
        name: Some(name.into()),
        redirect_uris: RedirectUris::default(),
        secret_hash: None,
        created_at: now,
    };
    let choices = Choices { scopes, limits: SendLimits::default(), ask_first: asked.ask_first };
    let (grant, sealed) = identity.grant(cx, label, choices, asked.lifetime);
    let until = grant.idle_expires_at.min(grant.absolute_expires_at);
    let transaction = cx.store.write(move |tx| async move {
        tx.add_client(&client).await?;
        tx.add_connection(&grant, &sealed).await?;
        if let Some(connection) = tx.connection(grant.id).await? {
            tx.prolong_connection(&connection, until, now).await?;
        }
        tx.add_access_token(digest, grant.id, scopes, until).await
    });
    transaction.await.map(|()| until)
}
