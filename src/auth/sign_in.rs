//! A browser's trip to HubID, and its sign-in to the pages. That sign-in makes no connection.

use std::time::Duration;

use super::credentials::Identity;
use crate::context::Context;
use crate::domain::{DAY, MINUTE};
use crate::secrets::{Digest, Secret};
use crate::store::{self, HubidLogin, PageSession};

pub const PAGE_SESSION_LIFETIME: Duration = MINUTE.saturating_mul(15);

/// A trip that leads back to a page. It can take long: nothing has been decided that could go stale.
pub fn login_for_page(cx: &Context, browser: Digest, return_to: &str) -> HubidLogin {
    let return_to = Some(return_to.into());
    HubidLogin { browser, authorization_id: None, revision: 0, return_to, expires_at: cx.now() + DAY }
}

/// Gives the `state` that HubID will bring back. It works in that browser alone, and more than once, since a second
/// click at HubID comes back with it too.
pub async fn begin_hubid_login(cx: &Context, login: HubidLogin) -> store::Result<Secret> {
    let state = Secret::random();
    let digest = state.digest();
    cx.store.write(move |tx| async move { tx.add_hubid_login(digest, &login).await }).await?;
    Ok(state)
}

/// Gives the cookie, which is new each time. `replaced` is the one that the browser had.
pub async fn start_page_session(cx: &Context, who: &Identity, replaced: Option<Digest>) -> store::Result<Secret> {
    let cookie = Secret::random();
    let id = cookie.digest().to_string();
    let session = PageSession {
        // A member's pages ask HubID with it. An agent's has a use only in approving a device.
        sealed: (cx.settings.features.device_flow || !who.principal.is_agent())
            .then(|| who.credential.seal(&cx.settings.keyring, &id)),
        id,
        principal: who.principal,
        owner: who.owner,
        name: who.name.clone(),
        expires_at: cx.now() + PAGE_SESSION_LIFETIME,
    };
    let started = cx.store.write(move |tx| async move {
        if let Some(replaced) = replaced {
            tx.end_page_session(&replaced.to_string()).await?;
        }
        tx.add_page_session(&session).await
    });
    started.await.map(|()| cookie)
}

pub async fn end_page_session(cx: &Context, cookie: Digest) -> store::Result<()> {
    cx.store.write(move |tx| async move { tx.end_page_session(&cookie.to_string()).await }).await
}
