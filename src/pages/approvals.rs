//! `/approvals/{id}`: an action that waits for its guardian. For anyone else there is no such page.

use minijinja::context;

use super::{Page, PageError, Visit, sends, sign_in};
use crate::actions::resume::Allow;
use crate::actions::{DecisionError, Details, Guardian, hold, settle};
use crate::domain::{Id, Party};
use crate::store::PageSession;

pub async fn show(visit: &Visit) -> Page {
    let Some(user) = visit.signed_in().await? else { return sign_in::ask(visit, visit.target()) };
    let cx = visit.cx();
    let (guardian, id) = asked_for(visit, &user)?;
    let action = guardian.action(&cx.store, id).await?;
    let details = Details::of(cx, &action)?;
    let variables = context! {
        account => visit.account(&user),
        send => sends::view(&action, &details, cx.now()),
        client_claim => action.client_claim,
        recipient => context! { name => details.recipient().and_then(Party::name) },
    };
    visit.render("approval.html", variables)
}

/// A second click finds the action no longer waiting, and so only shows its outcome.
pub async fn decide(visit: &Visit) -> Page {
    let cx = visit.cx();
    let (guardian, id) = asked_for(visit, &visit.poster().await?)?;
    match visit.params.required("decision")? {
        "approve" => visit.pages.gateway.approve(guardian, id, Allow::default()).await?,
        "allow" => {
            let details = Details::of(cx, &guardian.action(&cx.store, id).await?)?;
            let per_24h = visit.params.optional("allow_per_24h")?.and_then(|typed| typed.parse().ok());
            let allow = Allow { subjects: details.audience.subjects().collect(), per_24h };
            visit.pages.gateway.approve(guardian, id, allow).await?
        }
        "deny" => hold::deny(cx, guardian, id).await?,
        "not_sent" => settle::as_not_sent(cx, guardian, id).await?,
        _ => return Err(PageError::ForeignForm),
    };
    visit.go_to(&format!("/approvals/{id}"))
}

fn asked_for(visit: &Visit, user: &PageSession) -> Result<(Guardian, Id), PageError> {
    let id = visit.request.match_info().query("id").parse().ok();
    Guardian::signed_in_as(user.principal).zip(id).ok_or(PageError::NotFound)
}

impl From<DecisionError> for PageError {
    fn from(error: DecisionError) -> Self {
        match error {
            DecisionError::NotFound => Self::NotFound,
            DecisionError::NotNow(_) => Self::Unavailable,
            DecisionError::Store(error) => error.into(),
        }
    }
}
