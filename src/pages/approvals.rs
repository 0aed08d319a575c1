//! `/approvals/{id}`: a send that waits for its member. For anyone else there is no such page.

use minijinja::context;

use super::{Page, PageError, Visit, sends, sign_in};
use crate::actions::{approvals, state_at};
use crate::domain::{HubId, ToolError, WriteState};
use crate::store::{Connection, LedgerEntry, PageSession, Write};
use crate::upstream::hubid::people::{self, User};

pub async fn show(visit: &Visit) -> Page {
    let Some(user) = visit.signed_in().await? else { return sign_in::ask(visit, visit.target()) };
    let (write, send) = own_send(visit, &user).await?;
    let now = visit.cx().now();
    let connection = visit.cx().store.connection(write.connection_id).await?;
    let recipient = match (&connection, send.transfer.recipient.user(), state_at(&write, now)) {
        (Some(connection), Some(id), WriteState::AwaitingMember | WriteState::Done) => {
            look_up(visit, connection, id).await.ok()
        }
        _ => None,
    };
    let claim = connection.and_then(|connection| connection.grant.client.client_claim);
    let variables = context! {
        account => visit.account(&user),
        send => sends::view(&write, &send, now),
        client_claim => claim,
        recipient => recipient.map(|User { name, location, .. }| context! { name, location }),
    };
    visit.render("approval.html", variables)
}

/// A second click finds the send no longer waiting, and so only shows its outcome.
pub async fn decide(visit: &Visit) -> Page {
    let (write, _) = own_send(visit, &visit.poster().await?).await?;
    let page = format!("/approvals/{}", write.id);
    match visit.params.required("decision")? {
        "approve" => approvals::approve(&visit.oauth().auth, write).await?,
        "deny" => approvals::deny(visit.cx(), write).await?,
        _ => return Err(PageError::ForeignForm),
    }
    visit.go_to(&page)
}

/// Only a member's send is ever held, and an agent's sign-in is never its owner.
async fn own_send(visit: &Visit, user: &PageSession) -> Result<(Write, LedgerEntry), PageError> {
    let id = visit.request.match_info().query("id").parse().or(Err(PageError::NotFound))?;
    let write = visit.cx().store.write_by_id(id).await?.ok_or(PageError::NotFound)?;
    let send = write.send.clone().filter(|send| send.needs_approval && send.owner == user.owner);
    Ok((write, send.ok_or(PageError::NotFound)?))
}

/// The model chose the id, so the member is shown whom HubID says that it is.
async fn look_up(visit: &Visit, connection: &Connection, recipient: HubId) -> Result<User, ToolError> {
    let (cx, auth) = (visit.cx(), &visit.oauth().auth);
    cx.upstream
        .hubid
        .data(auth.credentials.ask(&auth.credentials.session(connection)?, &people::user(recipient)).await?)
}
