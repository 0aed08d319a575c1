//! The consent page, which is shown for every authorization request, before HubID is.

use actix_web::http::StatusCode;
use minijinja::context;

use super::choices::ChoicesForm;
use super::sign_in::KeyProblem;
use super::visit::see_other;
use super::{Page, PageError, Visit, callback};
use crate::auth::limits::Limit;
use crate::auth::oauth::authorize::{AuthorizeError, Declined};
use crate::domain::is_loopback;
use crate::store::{Authorization, Choices, Decision, HubidLogin};

pub async fn ask(visit: &Visit) -> Page {
    let oauth = visit.oauth();
    let request = match oauth.check_request(&visit.params, visit.browser(), visit.address()).await {
        Ok(request) => request,
        Err(AuthorizeError::Redirect(url)) => return see_other(url),
        Err(AuthorizeError::Unsendable(why)) => return Err(PageError::BadClientRequest(why)),
        Err(AuthorizeError::Document(error)) => return Err(error.into()),
        Err(AuthorizeError::Store(error)) => return Err(error.into()),
    };
    oauth.limiter.take_exactly(Limit::SignIns.of_address(visit.address())).await?;
    let stored = request.clone();
    visit.cx().store.write(move |tx| async move { tx.add_authorization(&stored).await }).await?;
    show(visit, StatusCode::OK, &request, &ChoicesForm::offering(request.offered), None)
}

pub async fn decide(visit: &Visit) -> Page {
    let (cx, browser) = (visit.cx(), visit.browser_of_form(None)?);
    let id = visit.params.required("request")?.parse().or(Err(PageError::ForeignForm))?;
    let decision: Decision = visit.params.required("decision")?.parse().or(Err(PageError::ForeignForm))?;
    let request = cx.store.authorization(id).await?.ok_or(PageError::RequestOver)?;
    if request.browser != browser {
        return Err(PageError::WrongBrowser);
    }
    if cx.now() >= request.expires_at
        || request.code_spent_at.is_some()
        || request.decision.is_some_and(|earlier| earlier != decision)
    {
        return Err(PageError::RequestOver);
    }

    let form = ChoicesForm::posted(&visit.params, request.offered)?;
    match (decision, form.choices()) {
        (Decision::Deny, _) => {
            record(visit, &request, decision, Choices::default()).await?;
            see_other(visit.oauth().declined_url(&request, Declined::ByUser))
        }
        (_, None) => {
            let retype = (decision == Decision::Agent).then_some(KeyProblem::NotKept);
            show(visit, StatusCode::BAD_REQUEST, &request, &form, retype)
        }
        (Decision::Member, Some(choices)) => {
            visit.oauth().limiter.take(Limit::HubidRedirects.of_address(visit.address()), cx.now())?;
            record(visit, &request, decision, choices).await?;
            let login =
                HubidLogin { browser, authorization_id: Some(id), return_to: None, expires_at: request.expires_at };
            callback::send_to_hubid(visit, login).await
        }
        (Decision::Agent, Some(choices)) => match visit.agent().await? {
            Ok(agent) => {
                let url = visit.oauth().grant(&request, decision, choices, &agent).await?;
                see_other(url.ok_or(PageError::RequestOver)?)
            }
            Err(problem) => show(visit, problem.status(), &request, &form, Some(problem)),
        },
    }
}

async fn record(visit: &Visit, request: &Authorization, decision: Decision, choices: Choices) -> Result<(), PageError> {
    let id = request.id;
    let decided = visit.cx().store.write(move |tx| async move { tx.decide(id, decision, choices).await });
    decided.await?.map(drop).ok_or(PageError::RequestOver)
}

fn show(
    visit: &Visit,
    status: StatusCode,
    request: &Authorization,
    form: &ChoicesForm,
    key: Option<KeyProblem>,
) -> Page {
    let variables = context! {
        request_id => request.id.to_string(),
        form_token => visit.form_token(request.browser, None).to_string(),
        client => context! { name => request.client.client_name.clone(), claim => request.client.client_claim.clone() },
        redirect_host => request.redirect_uri.host(),
        loopback => is_loopback(request.redirect_uri.url()),
        choices => form.view(visit.cx().settings.caps, status != StatusCode::OK),
        key_problem => key.map(<&str>::from),
    };
    visit.render_as(status, "consent.html", variables)
}
