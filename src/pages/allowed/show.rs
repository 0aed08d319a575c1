//! Showing an allowed list, with the friends and private hubs that could be added.

use std::collections::{HashMap, HashSet};

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::form::{Candidates, Draft, ListForm};
use crate::actions::allowed::{self, Listed};
use crate::domain::{AskFirst, Subject, Ven};
use crate::pages::directory::is_private;
use crate::pages::names::Skeleton;
use crate::pages::notice::Notice;
use crate::pages::viewer::Viewer;
use crate::pages::{Page, Visit, amount, apps, sign_in};
use crate::store::Selection;

pub async fn show(visit: &Visit) -> Page {
    let Some(viewer) = Viewer::signed_in(visit).await? else { return sign_in::ask(visit, visit.target()) };
    render(visit, &viewer, &ListForm::of(visit, &viewer)?, &Draft::of(visit)?).await
}

/// Shows a posted form as it was filled in: at an address that can be reloaded, if the form fits in one.
pub async fn show_again(visit: &Visit, viewer: &Viewer, form: &ListForm) -> Page {
    let draft = Draft::sent(visit)?;
    match draft.target(visit) {
        Some(target) => visit.go_to(&target),
        None => render(visit, viewer, form, &draft).await,
    }
}

async fn render(visit: &Visit, viewer: &Viewer, form: &ListForm, draft: &Draft) -> Page {
    let cx = visit.cx();
    let list = allowed::list(cx, form.hubid).await?;
    let candidates = form.candidates(visit, viewer).await?;

    let connections = cx.store.live_connections(&Selection::Hubid(form.hubid), cx.now()).await?;
    let grants = connections.iter().filter(|connection| viewer.is_in_charge_of(connection)).map(|it| &it.grant);
    let unlimited = grants.filter(|grant| grant.ask_first(cx.settings.ask_first) == AskFirst::Never);

    let entry = |entry: &Listed| {
        let holding = amount::allowance(&cx.settings).showing(Some(entry.per_24h));
        let sent = draft.allowance_for(entry.subject).unwrap_or(&holding);
        context! {
            name => entry.name.as_deref().or(candidates.name_of(entry.subject)),
            per_24h => (entry.per_24h > Ven::ZERO).then(|| entry.per_24h.in_full()),
            left => entry.left.in_full(),
            added_at => entry.added_at.to_string(),
            allow_per_24h => sent.view(),
            ..subject(entry.subject)
        }
    };
    let listed: HashSet<_> = list.iter().map(|entry| entry.subject).collect();
    let blank = amount::allowance(&cx.settings);
    let changed = if let Some(Notice::List(change)) = &visit.notice { Some(change) } else { None };
    let variables = context! {
        agent => viewer.agent(form.hubid),
        agents => viewer.hubids().filter_map(|hubid| viewer.agent(hubid)).collect::<Value>(),
        entries => list.iter().map(entry).collect::<Value>(),
        friends => friends(&candidates, &listed, draft),
        hubs => hubs(&candidates, &listed, draft),
        can_ask => candidates.can_ask,
        is_complete => candidates.is_complete,
        allow_per_24h => draft.allowance_to_add().unwrap_or(&blank).view(),
        is_ticking_all => draft.ticks_all_friends,
        unlimited_apps => unlimited.map(|grant| apps::name(grant.id, &grant.client.client_name)).collect::<Value>(),
        changed => Serde(changed),
        ..viewer.variables(visit).await?
    };
    visit.render_form("allowed.html", variables, draft.has_mistakes())
}

fn subject(subject: Subject) -> Value {
    match subject {
        Subject::Person(id) => context! { kind => "person", id },
        Subject::Hub(id) => context! { kind => "hub", id },
        Subject::StatusLine => context! { kind => "status_line" },
    }
}

fn friends(candidates: &Candidates, listed: &HashSet<Subject>, draft: &Draft) -> Value {
    let names = candidates.friends.iter().filter_map(|(id, friend)| Some((*id, Skeleton::of(friend.name.as_deref()?))));
    let names: HashMap<_, _> = names.collect();
    let shares_name = |id| {
        names.get(id).is_some_and(|name| names.iter().any(|(other, theirs)| other != id && theirs.resembles(name)))
    };
    let mut friends: Vec<_> =
        candidates.friends.iter().filter(|(id, _)| !listed.contains(&Subject::Person(**id))).collect();
    friends.sort_by_cached_key(|(id, friend)| (friend.name.as_deref().map(str::to_lowercase), **id));
    let view = friends.into_iter().map(|(id, friend)| {
        let is_agent = friend.agent == Some(true);
        let shares_name = shares_name(id);
        // Whoever ticks them all does not read the badges.
        let is_in_all = draft.ticks_all_friends && !is_agent && !shares_name;
        context! {
            name => friend.name.as_deref(),
            location => friend.location.as_deref(),
            is_agent,
            shares_name,
            is_ticked => is_in_all || draft.is_ticked(Subject::Person(*id)),
            ..subject(Subject::Person(*id))
        }
    });
    view.collect()
}

fn hubs(candidates: &Candidates, listed: &HashSet<Subject>, draft: &Draft) -> Value {
    let is_offered = |id: i64| !listed.contains(&Subject::Hub(id));
    let mut hubs: Vec<_> = candidates.hubs.iter().filter(|(id, hub)| is_private(hub) && is_offered(**id)).collect();
    hubs.sort_by_cached_key(|(id, hub)| (hub.name.as_deref().map(str::to_lowercase), **id));
    let view = hubs.into_iter().map(|(id, hub)| {
        let hub_subject = Subject::Hub(*id);
        context! { name => hub.name.as_deref(), is_ticked => draft.is_ticked(hub_subject), ..subject(hub_subject) }
    });
    view.collect()
}
