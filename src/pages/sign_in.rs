//! Signing in to the pages. It makes no connection, and consent neither starts nor uses it.

use std::time::Duration;

use actix_web::http::StatusCode;
use minijinja::{Value, context};

use super::{Page, PageError, Visit, callback};
use crate::auth::credentials::{Identity, SignInError};
use crate::auth::limits::Limit;
use crate::auth::oauth::authorize::Declined;
use crate::domain::MINUTE;
use crate::secrets::Secret;
use crate::store::{HubidLogin, PageSession};

const LIFETIME: Duration = MINUTE.saturating_mul(15);
pub const HOME: &str = "/connections";

/// Why the agent key must be given again.
#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum KeyProblem {
    Missing,
    Wrong,
    Outage,
    /// Another field was wrong, and a key is never put back into a page.
    NotKept,
}

impl KeyProblem {
    pub fn status(self) -> StatusCode {
        if matches!(self, Self::Outage) { StatusCode::SERVICE_UNAVAILABLE } else { StatusCode::BAD_REQUEST }
    }
}

impl Visit {
    pub async fn signed_in(&self) -> Result<Option<PageSession>, PageError> {
        let Some(cookie) = self.session_cookie() else { return Ok(None) };
        Ok(self.cx().store.page_session(&cookie.to_string(), self.cx().now()).await?)
    }

    /// Who posted a form that was made for them, in this browser.
    pub async fn poster(&self) -> Result<PageSession, PageError> {
        let signed_out = || PageError::SignedOut { return_to: own_page(self.request.path()).into() };
        let user = self.signed_in().await?.ok_or_else(signed_out)?;
        self.browser_of_form(Some(user.owner)).map(|_| user)
    }

    /// What every page behind a sign-in knows of it.
    pub fn account(&self, user: &PageSession) -> Value {
        context! {
            name => user.name.clone(),
            hubid => user.principal.hubid,
            agent => user.principal.is_agent(),
            form_token => self.form_token(self.browser(), Some(user.owner)).to_string(),
            return_to => own_page(self.request.path()),
        }
    }

    /// Signs in with the posted agent key. An empty one is a slip, and is not counted as wrong.
    pub async fn agent(&self) -> Result<Result<Identity, KeyProblem>, PageError> {
        let Some(key) = self.params.optional("agent_key")?.filter(|key| !key.trim().is_empty()) else {
            return Ok(Err(KeyProblem::Missing));
        };
        // Counted first, so that guesses sent together cannot all pass before one is known to be wrong.
        let (limiter, wrong_keys) = (&self.oauth().limiter, Limit::WrongAgentKeys.of_address(self.address()));
        limiter.take_exactly(wrong_keys).await?;
        let agent = match Identity::of_agent(self.cx(), &key.into()).await {
            Err(SignInError::Refused | SignInError::AgentAsMember) => return Ok(Err(KeyProblem::Wrong)),
            Err(SignInError::Outage(_)) => Ok(Err(KeyProblem::Outage)),
            Err(SignInError::Store(error)) => Err(error.into()),
            Ok(agent) => Ok(Ok(agent)),
        };
        limiter.give_back(wrong_keys);
        agent
    }
}

/// Stands in for a page that needs a sign-in, and leads back to it.
pub fn ask(visit: &Visit, return_to: &str) -> Page {
    show(visit, StatusCode::OK, return_to, context! {})
}

pub async fn submit(visit: &Visit) -> Page {
    let browser = visit.browser_of_form(None)?;
    let return_to = own_page(visit.params.required("return_to")?);
    // A key that is missing or wrong begins no sign-in.
    let begin = || visit.oauth().limiter.take_exactly(Limit::SignIns.of_address(visit.address()));
    if visit.params.required("decision")? == "member" {
        begin().await?;
        let (return_to, expires_at) = (Some(return_to.into()), visit.cx().now() + LIFETIME);
        let login = HubidLogin { browser, authorization_id: None, return_to, expires_at };
        return callback::send_to_hubid(visit, login).await;
    }
    match visit.agent().await? {
        Ok(agent) => {
            begin().await?;
            start(visit, &agent, return_to).await
        }
        Err(problem) => show(visit, problem.status(), return_to, context! { key_problem => <&str>::from(problem) }),
    }
}

pub async fn returned(visit: &Visit, member: Result<Identity, Declined>, return_to: &str) -> Page {
    let (status, problem) = match member {
        Ok(member) => return start(visit, &member, return_to).await,
        Err(Declined::ByUser | Declined::ByHubid) => (StatusCode::BAD_REQUEST, "cancelled"),
        Err(Declined::AgentAsMember) => (StatusCode::BAD_REQUEST, "agent"),
        Err(Declined::Outage) => (StatusCode::SERVICE_UNAVAILABLE, "outage"),
    };
    show(visit, status, return_to, context! { member_problem => problem })
}

pub async fn sign_out(visit: &Visit) -> Page {
    if let Some(user) = visit.signed_in().await? {
        visit.browser_of_form(Some(user.owner))?;
        visit.cx().store.write(move |tx| async move { tx.end_page_session(&user.id).await }).await?;
        visit.set_session_cookie("", Duration::ZERO);
    }
    visit.go_to(own_page(visit.params.optional("return_to")?.unwrap_or(HOME)))
}

async fn start(visit: &Visit, who: &Identity, return_to: &str) -> Page {
    let (cx, cookie) = (visit.cx(), Secret::random());
    let id = cookie.digest().to_string();
    let session = PageSession {
        // Only approving a device has any use for it.
        sealed: cx.settings.features.device_flow.then(|| who.credential.seal(&cx.settings.keyring, &id)),
        id,
        principal: who.principal,
        owner: who.owner,
        name: who.name.clone(),
        expires_at: cx.now() + LIFETIME,
    };
    let replaced = visit.session_cookie();
    let replace = cx.store.write(move |tx| async move {
        if let Some(replaced) = replaced {
            tx.end_page_session(&replaced.to_string()).await?;
        }
        tx.add_page_session(&session).await
    });
    replace.await?;
    visit.set_session_cookie(cookie.expose(), LIFETIME);
    visit.go_to(return_to)
}

fn show(visit: &Visit, status: StatusCode, return_to: &str, problems: Value) -> Page {
    let form_token = visit.form_token(visit.browser(), None).to_string();
    visit.render_as(status, "sign_in.html", context! { return_to => own_page(return_to), form_token, ..problems })
}

/// A sign-in leads back only to a page that asks for one.
fn own_page(target: &str) -> &str {
    let path = target.split('?').next().unwrap_or_default();
    let asks = [HOME, "/activate"].contains(&path)
        || path.strip_prefix("/approvals/").is_some_and(|id| !id.contains(['/', '.', '\\']));
    if asks && target.len() <= 512 && target.bytes().all(|byte| byte.is_ascii_graphic()) { target } else { HOME }
}
