//! A member's trip to HubID and back, for a consent or for the pages.

use super::error::DeadEnd;
use super::notice::{MemberProblem, Notice};
use super::visit::see_other;
use super::{Page, PageError, Visit};
use crate::auth::credentials::{Identity, SignInError};
use crate::auth::limits::Limit;
use crate::auth::oauth::authorize::Declined;
use crate::auth::oauth::consent::check_current;
use crate::auth::sign_in::begin_hubid_login;
use crate::secrets::Digest;
use crate::store::HubidLogin;

pub const PATH: &str = "/hubid/callback";
pub const FAILURE_PATH: &str = "/hubid/failed";

pub async fn send_to_hubid(visit: &Visit, login: HubidLogin) -> Page {
    let cx = visit.cx();
    let state = begin_hubid_login(cx, login).await?;
    let url = cx.upstream.hubid.sign_in_url(&cx.settings.url(PATH), &state, &cx.settings.brand_name);
    see_other(url.ok_or(PageError::Unavailable)?)
}

/// This address holds the member's JWT, so nothing is ever shown at it.
pub async fn returned(visit: &Visit) -> Page {
    go_on(visit).await.or_else(|error| {
        let why = match error {
            PageError::DeadEnd(why) => why,
            PageError::BadForm(_) => DeadEnd::UnknownLink,
            PageError::Limited(_) => DeadEnd::Limited,
            _ => DeadEnd::Interrupted,
        };
        visit.go_to(&format!("{FAILURE_PATH}?reason={}", <&str>::from(why)))
    })
}

pub async fn failed(visit: &Visit) -> Page {
    let why = visit.params.all("reason").next().and_then(|name| name.parse().ok());
    Err(why.unwrap_or(DeadEnd::UnknownLink).into())
}

async fn go_on(visit: &Visit) -> Page {
    let cx = visit.cx();
    let arrived_at = cx.now();
    let state = Digest::of(visit.params.required("state")?);
    let login = cx.store.hubid_login(state).await?.ok_or(DeadEnd::UnknownLink)?;
    if !visit.cookies.is_browser(login.browser) {
        return Err(DeadEnd::WrongBrowser.into());
    }
    if arrived_at >= login.expires_at {
        return Err(DeadEnd::Expired.into());
    }
    let Some(id) = login.authorization_id else {
        return sign_in_to_pages(visit, &login.return_to.unwrap_or_default()).await;
    };
    let request = cx.store.authorization(id).await?.ok_or(DeadEnd::Expired)?;
    check_current(&request, login.revision, arrived_at)?;
    see_other(visit.oauth().finish(&request, member(visit).await?, arrived_at).await??)
}

async fn sign_in_to_pages(visit: &Visit, return_to: &str) -> Page {
    let problem = match member(visit).await? {
        Ok(member) => return visit.sign_in(&member, return_to).await,
        Err(Declined::ByUser | Declined::ByHubid) => MemberProblem::Cancelled,
        Err(Declined::AgentAsMember) => MemberProblem::Agent,
        Err(Declined::Outage) => MemberProblem::Outage,
    };
    visit.go_with(return_to, Notice::Member(problem))
}

async fn member(visit: &Visit) -> Result<Result<Identity, Declined>, PageError> {
    visit.oauth().limiter.take(Limit::HubidCallbacks.of_address(visit.address()), visit.cx().now())?;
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
