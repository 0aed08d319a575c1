//! The consent page, which is shown for every authorization request, before HubID is.

use minijinja::context;

use super::choices::ChoicesForm;
use super::error::DeadEnd;
use super::notice::{KeyProblem, Notice, Unheeded};
use super::visit::see_other;
use super::{Page, PageError, Visit, agent_key, callback};
use crate::auth::limits::Limit;
use crate::auth::oauth::authorize::AuthorizeError;
use crate::auth::oauth::consent::{Closed, check_open};
use crate::domain::is_loopback;
use crate::store::{Authorization, Decision};

pub async fn ask(visit: &Visit) -> Page {
    let oauth = visit.oauth();
    let request = match oauth.check_request(&visit.params, visit.cookies.browser(), visit.address()).await {
        Ok(request) => request,
        Err(AuthorizeError::Redirect(url)) => return see_other(url),
        Err(AuthorizeError::Unsendable(why)) => return Err(PageError::BadClientRequest(why)),
        Err(AuthorizeError::Document(error)) => return Err(error.into()),
        Err(AuthorizeError::Store(error)) => return Err(error.into()),
    };
    oauth.limiter.take_exactly(Limit::SignIns.of_address(visit.address())).await?;
    let request = oauth.open_request(request).await?;
    show(visit, &request, &as_decided(visit, &request))
}

/// The form as it was sent, unless a decision has been made since.
pub async fn ask_again(visit: &Visit) -> Page {
    let request = own_request(visit).await?;
    let is_current = visit.params.optional("revision")? == Some(request.revision.to_string().as_str());
    let form = if visit.is_signed() && is_current {
        blank(visit, &request, visit.params.optional("as")? == Some("agent")).sent(&visit.params)?
    } else {
        as_decided(visit, &request)
    };
    show(visit, &request, &form)
}

pub async fn decide(visit: &Visit) -> Page {
    visit.browser_of_form()?;
    match record(visit).await {
        Err(PageError::DeadEnd(why)) if !matches!(why, DeadEnd::WrongBrowser) => {
            let request = visit.params.required("request")?.into();
            visit.go_to(&visit.signed_target("/consent", &vec![("request", request)]))
        }
        page => page,
    }
}

async fn record(visit: &Visit) -> Page {
    let oauth = visit.oauth();
    let request = own_request(visit).await?;
    let decision = visit.params.required("decision")?.parse().map_err(|_| PageError::ForeignForm)?;
    if decision == Decision::Deny {
        return see_other(oauth.deny(request.id).await??);
    }
    check_open(&request, visit.cx().now())?;

    let key = agent_key::posted(visit)?;
    let is_agent = key.is_some();
    let form = blank(visit, &request, is_agent).sent(&visit.params)?;
    let notice = match (form.choices(), decision, key) {
        (None, _, key) => key.map(|_| Notice::Key(KeyProblem::NotKept)),
        (Some(choices), Decision::Member, None) => {
            oauth.limiter.take(Limit::HubidRedirects.of_address(visit.address()), visit.cx().now())?;
            return callback::send_to_hubid(visit, oauth.allow_as_member(request.id, choices).await??).await;
        }
        (Some(_), Decision::Member, Some(_)) => Some(Notice::Unheeded(Unheeded::KeyAndMember)),
        (Some(_), _, None) => Some(Notice::Unheeded(Unheeded::NoButton)),
        (Some(choices), _, Some(key)) => match agent_key::check(visit, &key).await? {
            Ok(agent) => return see_other(oauth.allow_as_agent(request.id, choices, agent).await??),
            Err(problem) => Some(Notice::Key(problem)),
        },
    };
    let mut fields = vec![("request", request.id.to_string()), ("revision", request.revision.to_string())];
    fields.extend(is_agent.then(|| ("as", "agent".into())));
    fields.extend(form.fields());
    let target = visit.signed_target("/consent", &fields);
    match notice {
        Some(notice) => visit.go_with(&target, notice),
        None => visit.go_to(&target),
    }
}

async fn own_request(visit: &Visit) -> Result<Authorization, PageError> {
    let id = visit.params.optional("request")?.and_then(|id| id.parse().ok()).ok_or(DeadEnd::UnknownLink)?;
    let request = visit.cx().store.authorization(id).await?.ok_or(Closed::Expired)?;
    if visit.cookies.is_browser(request.browser) { Ok(request) } else { Err(DeadEnd::WrongBrowser.into()) }
}

fn blank(visit: &Visit, request: &Authorization, is_agent: bool) -> ChoicesForm {
    ChoicesForm::offering(&visit.cx().settings, request.offered, is_agent)
}

fn as_decided(visit: &Visit, request: &Authorization) -> ChoicesForm {
    let form = blank(visit, request, request.decision == Some(Decision::Agent));
    if request.decision.is_some() { form.showing(request.choices) } else { form }
}

fn show(visit: &Visit, request: &Authorization, form: &ChoicesForm) -> Page {
    check_open(request, visit.cx().now())?;
    let variables = context! {
        request_id => request.id.to_string(),
        form_token => visit.form_token(request.browser, None),
        client => context! { name => request.client.client_name.clone(), claim => request.client.client_claim.clone() },
        redirect_host => request.redirect_uri.host(),
        loopback => is_loopback(request.redirect_uri.url()),
        choices => form.view(),
        ..agent_key::variables(visit)
    };
    visit.render_form("consent.html", variables, form.has_mistakes())
}
