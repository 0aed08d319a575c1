//! `/approvals/{id}`: one action, for its guardian to decide or to look back on. For anyone else there is no such page.

use minijinja::{Value, context};

use super::action::{self, Shown};
use super::amount::{self, AmountField};
use super::notice::{Notice, Unheeded};
use super::viewer::Viewer;
use super::{Page, PageError, Visit, sign_in};
use crate::actions::resume::Allow;
use crate::actions::{DecisionError, hold, settle};
use crate::domain::{ActionState, HubId, Subject, Ven};

pub async fn show(visit: &Visit) -> Page {
    let Some(viewer) = Viewer::signed_in(visit).await? else { return sign_in::ask(visit, visit.target()) };
    let now = visit.cx().now();
    let shown = find(visit, &viewer).await?;
    let action = action::in_full(visit, &viewer, std::slice::from_ref(&shown)).await?.pop().unwrap_or_default();

    let is_sent_form = visit.is_signed() && shown.action.is_waiting(now);
    let allowance = amount::allowance(&visit.cx().settings);
    let allowance = match is_sent_form {
        true => allowance.sent(&visit.params)?,
        false => allowance.showing(shown.details.transfer.as_ref().map(|transfer| transfer.amount)),
    };
    let settles_at = settle::open_to_guardian_at(&shown.action, now);
    let connection = visit.cx().store.connection(shown.action.connection_id).await?;
    let variables = context! {
        ask_first => connection.map(|connection| connection.grant.ask_first(visit.cx().settings.ask_first).name()),
        allow_per_24h => allowance.view(),
        ticked => is_sent_form.then(|| ticked_people(visit).collect::<Value>()),
        can_settle => settles_at.is_some_and(|at| now >= at),
        can_settle_at => settles_at.map(|at| at.to_string()),
        action => action.clone(),
        ..viewer.variables(visit).await?
    };
    let has_mistakes = allowance.amount().is_err();
    let Some(send) = shown.as_send(visit) else {
        return visit.render_form("approval_other.html", variables, has_mistakes);
    };
    let recipient = action.get_attr("parties").and_then(|parties| parties.get_item_by_index(0)).unwrap_or_default();
    let variables = context! { send, recipient, client_claim => shown.action.client_claim, ..variables };
    visit.render_form("approval.html", variables, has_mistakes)
}

/// A second click finds the action no longer waiting, and so only shows its outcome.
pub async fn decide(visit: &Visit) -> Page {
    let cx = visit.cx();
    let viewer = Viewer::poster(visit).await?;
    let guardian = viewer.guardian()?;
    let shown = find(visit, &viewer).await?;
    let id = shown.action.id;
    let page = format!("/approvals/{id}");

    let decision = visit.params.required("decision")?;
    let mut to_list = Vec::new();
    let decided = match decision {
        "approve" => visit.pages.gateway.approve(guardian, id, Allow::default()).await,
        "allow" => {
            let allowance = amount::allowance(&cx.settings).sent(&visit.params)?;
            let Some(allow) = to_allow(visit, &shown, &allowance) else {
                let people = ticked_people(visit).map(|id| ("person", id.to_string()));
                return visit.go_to(&visit.signed_target(&page, &people.chain([allowance.field()]).collect()));
            };
            to_list.clone_from(&allow.subjects);
            visit.pages.gateway.approve(guardian, id, allow).await
        }
        "deny" => hold::deny(cx, guardian, id).await,
        "not_sent" => settle::as_not_sent(cx, guardian, id).await,
        _ => return Err(PageError::ForeignForm),
    };
    match decided {
        Ok(false) if is_overruled(visit, &viewer, &shown, decision, &to_list).await? => {
            visit.go_with(&page, Notice::Unheeded(Unheeded::TooLate))
        }
        Ok(_) => visit.go_to(&page),
        Err(DecisionError::NotNow(cause)) => visit.go_with(&page, Notice::postponed(&cause)),
        Err(error) => Err(error.into()),
    }
}

async fn find(visit: &Visit, viewer: &Viewer) -> Result<Shown, PageError> {
    // A link in a chat may take the end of its sentence with it.
    let id = visit.request.match_info().query("id").trim_end_matches(|c: char| c.is_ascii_punctuation());
    let id = id.parse().map_err(|_| PageError::NotFound)?;
    Shown::open(visit, viewer.guardian()?.action(&visit.cx().store, id).await?)
}

fn ticked_people(visit: &Visit) -> impl Iterator<Item = HubId> {
    visit.params.all("person").filter_map(|id| id.parse().ok())
}

/// Of several people, only those whom the form names. Nothing, if the amount is a mistake.
fn to_allow(visit: &Visit, shown: &Shown, allowance: &AmountField) -> Option<Allow> {
    let audience = &shown.details.audience;
    let is_chosen = |subject: &Subject| match subject {
        Subject::Person(id) => audience.0.len() == 1 || ticked_people(visit).any(|ticked| ticked == *id),
        Subject::Hub(_) | Subject::StatusLine => true,
    };
    // Only a send's form has the field, and there a blank one means no Ven.
    let per_24h = allowance.amount().ok()?.or(shown.action.send.as_ref().map(|_| Ven::ZERO));
    Some(Allow { subjects: audience.subjects().filter(is_chosen).collect(), per_24h })
}

/// Whether something else had happened to the action than this decision asks for.
async fn is_overruled(
    visit: &Visit,
    viewer: &Viewer,
    before: &Shown,
    decision: &str,
    to_list: &[Subject],
) -> Result<bool, PageError> {
    let action = find(visit, viewer).await?.action;
    Ok(match decision {
        "deny" => action.state != ActionState::Denied,
        "not_sent" => !matches!(action.state_at(visit.cx().now()), ActionState::NotSent | ActionState::Unknown),
        // Another tab may have approved it without listing anyone.
        "allow" if action.approved_at.is_some() => {
            visit.cx().store.allowed_among(action.principal.hubid, to_list).await?.len() < to_list.len()
        }
        // One that this very approval cancelled says why on its page.
        _ => action.approved_at.is_none() && !before.action.is_waiting(visit.cx().now()),
    })
}
