//! A member's trip to HubID and back, for a consent or for the pages.

use super::sign_in;
use super::visit::see_other;
use super::{Page, PageError, Visit};
use crate::auth::credentials::{Identity, SignInError};
use crate::auth::oauth::authorize::Declined;
use crate::secrets::{Digest, Secret};
use crate::store::{Decision, HubidLogin};

pub const PATH: &str = "/hubid/callback";

pub async fn send_to_hubid(visit: &Visit, login: HubidLogin) -> Page {
    let (cx, state) = (visit.cx(), Secret::random());
    let digest = state.digest();
    cx.store.write(move |tx| async move { tx.add_hubid_login(digest, &login).await }).await?;
    let url = cx.upstream.hubid.sign_in_url(&cx.settings.url(PATH), &state, &cx.settings.brand_name);
    see_other(url.ok_or(PageError::Unavailable)?)
}

pub async fn returned(visit: &Visit) -> Page {
    let cx = visit.cx();
    let state = Digest::of(visit.params.optional("state")?.unwrap_or_default());
    let login = cx.store.hubid_login(state).await?.filter(|login| visit.is_browser(login.browser));
    let login = login.ok_or(PageError::WrongBrowser)?;
    if cx.now() >= login.expires_at
        || !cx.store.write(move |tx| async move { tx.spend_hubid_login(state).await }).await?
    {
        return Err(PageError::RequestOver);
    }
    let member = member(visit).await?;

    let Some(id) = login.authorization_id else {
        return sign_in::returned(visit, member, &login.return_to.unwrap_or_default()).await;
    };
    let request = cx.store.authorization(id).await?.ok_or(PageError::RequestOver)?;
    see_other(match member {
        Ok(member) => {
            let url = visit.oauth().grant(&request, Decision::Member, request.choices, &member).await?;
            url.ok_or(PageError::RequestOver)?
        }
        Err(why) => visit.oauth().declined_url(&request, why),
    })
}

async fn member(visit: &Visit) -> Result<Result<Identity, Declined>, PageError> {
    let (Ok(None), Ok(Some(jwt))) = (visit.params.optional("error"), visit.params.optional("access_token")) else {
        return Ok(Err(Declined::ByHubid));
    };
    Ok(match Identity::of_member(visit.cx(), &jwt.into()).await {
        Ok(member) => Ok(member),
        Err(SignInError::Refused) => Err(Declined::ByHubid),
        Err(SignInError::AgentAsMember) => Err(Declined::AgentAsMember),
        Err(SignInError::Outage(_)) => Err(Declined::Outage),
        Err(SignInError::Store(error)) => return Err(error.into()),
    })
}
