//! `/connections`: what is connected, what it has sent, and the way to narrow or revoke it.

use actix_web::http::StatusCode;
use minijinja::{Value, context};

use super::choices::ChoicesForm;
use super::{Page, PageError, Visit, sends, sign_in};
use crate::domain::{Id, Time};
use crate::store::{Choices, Connection, PageSession, Selection};

pub async fn show(visit: &Visit) -> Page {
    match visit.signed_in().await? {
        Some(user) => list(visit, &user, None).await,
        None => sign_in::ask(visit, visit.target()),
    }
}

pub async fn change(visit: &Visit) -> Page {
    let (cx, user) = (visit.cx(), visit.poster().await?);
    let id = visit.params.required("connection")?.parse().or(Err(PageError::NotFound))?;
    let connection = cx.store.connection(id).await?.filter(|connection| connection.grant.owner == user.owner);
    let (connection, now) = (connection.ok_or(PageError::NotFound)?, cx.now());
    let done = match visit.params.required("decision")? {
        "save" if connection.ended_at.is_none() => {
            let form = ChoicesForm::posted(&visit.params, connection.grant.choices.scopes)?;
            let Some(asked) = form.choices() else { return list(visit, &user, Some((id, form))).await };
            if narrow(visit, id, asked).await? { "saved" } else { "not_raised" }
        }
        "save" | "revoke" => {
            cx.store.write(move |tx| async move { tx.end_connections(&Selection::One(id), now).await }).await?;
            "revoked"
        }
        _ => return Err(PageError::ForeignForm),
    };
    visit.oauth().auth.changes.catch_up().await;
    visit.go_to(&format!("/connections?done={done}"))
}

/// Only ever takes away. Says whether the limits are now as asked, or whether one would have had to rise.
async fn narrow(visit: &Visit, id: Id, asked: Choices) -> Result<bool, PageError> {
    let now = visit.cx().now();
    let narrowed = visit.cx().store.write(move |tx| async move {
        let Some(held) = tx.lock_connection(id).await?.map(|connection| connection.grant.choices) else {
            return Ok(false);
        };
        let limits = held.limits.lowered_to(asked.limits);
        tx.set_choices(id, Choices { scopes: held.scopes & asked.scopes, limits, ..held }, now).await?;
        Ok(limits == asked.limits)
    });
    Ok(narrowed.await?)
}

/// `rejected` is a form to show again, with its mistakes marked.
async fn list(visit: &Visit, user: &PageSession, rejected: Option<(Id, ChoicesForm)>) -> Page {
    let cx = visit.cx();
    let (now, caps, hubid) = (cx.now(), cx.settings.caps, user.principal.hubid);
    let describe = |Connection { grant, started_at, last_used_at, .. }: Connection| {
        let last_used_at = last_used_at.max(visit.oauth().auth.tokens.last_use_here(grant.id));
        let choices = match &rejected {
            Some((id, form)) if *id == grant.id => form.view(caps, true),
            _ => ChoicesForm::holding(grant.choices).view(caps, false),
        };
        context! {
            id => grant.id.to_string(),
            client => context! { name => grant.client.client_name, claim => grant.client.client_claim },
            started_at => started_at.as_ref().map(Time::to_string),
            last_used_at => last_used_at.as_ref().map(Time::to_string),
            choices,
        }
    };
    let mut connections = cx.store.live_connections(&Selection::Hubid(hubid), now).await?;
    connections
        .retain(|connection| connection.grant.owner == user.owner && connection.serves(&cx.settings.resource, now));
    let recent = cx.store.recent_sends(user.owner).await?;
    let used = cx.store.usage(hubid, None, now).await?.by_hubid;

    let variables = context! {
        account => visit.account(user),
        done => visit.params.optional("done").ok().flatten(),
        allowance => context! { cap => caps.per_24h.in_full(), used => used.in_full(), left => caps.per_24h.less(used).in_full() },
        sends => recent.iter().filter_map(|write| Some(sends::view(write, write.send.as_ref()?, now))).collect::<Value>(),
        connections => connections.into_iter().map(describe).collect::<Value>(),
    };
    let status = if rejected.is_some() { StatusCode::BAD_REQUEST } else { StatusCode::OK };
    visit.render_as(status, "connections.html", variables)
}
