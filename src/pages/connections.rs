//! `/connections`: what is connected, and the way to narrow or revoke it. An owner also sees their agents'.

use minijinja::value::{Serde, merge_maps};
use minijinja::{Value, context};

use super::account::HOME;
use super::action::Shown;
use super::choices::ChoicesForm;
use super::notice::{Change, Notice};
use super::viewer::Viewer;
use super::{Page, PageError, Visit, apps, sign_in};
use crate::auth::narrowing;
use crate::domain::Time;
use crate::store::{Connection, Selection};

const MAX_WAITING_SHOWN: usize = 3;

pub async fn show(visit: &Visit) -> Page {
    let Some(viewer) = Viewer::signed_in(visit).await? else { return sign_in::ask(visit, visit.target()) };
    let cx = visit.cx();
    let now = cx.now();
    let mut connections = Vec::new();
    let mut has_mistakes = false;
    for hubid in viewer.hubids() {
        for connection in cx.store.live_connections(&Selection::Hubid(hubid), now).await? {
            if connection.serves(&cx.settings.resource, now) && viewer.is_in_charge_of(&connection) {
                let form = form_of(visit, &connection)?;
                has_mistakes |= form.has_mistakes();
                connections.push(view(visit, &viewer, &connection, &form));
            }
        }
    }
    let waiting = viewer.waiting(visit).await?;
    let in_brief = |action| Ok(Shown::open(visit, action)?.in_brief(visit, &viewer));
    let variables = context! {
        account => visit.account(&viewer.user),
        connections,
        waiting_count => waiting.len(),
        waiting => waiting.into_iter().take(MAX_WAITING_SHOWN).map(in_brief).collect::<Result<Value, PageError>>()?,
    };
    let variables = merge_maps([variables, wallet(visit, &viewer).await?, news(visit, &viewer).await?]);
    visit.render_form("connections.html", variables, has_mistakes)
}

pub async fn change(visit: &Visit) -> Page {
    let cx = visit.cx();
    let viewer = Viewer::poster(visit).await?;
    let connection = find(visit, &viewer, visit.params.required("connection")?).await?.ok_or(PageError::NotFound)?;
    let id = connection.grant.id;
    let change = match visit.params.required("decision")? {
        "save" if connection.serves(&cx.settings.resource, cx.now()) => {
            let form = ChoicesForm::narrowing(&cx.settings, &connection.grant).sent(&visit.params)?;
            let Some(asked) = form.choices() else {
                let fields = [("connection", id.to_string())].into_iter().chain(form.fields()).collect();
                return visit.go_to(&visit.signed_target(HOME, &fields));
            };
            if narrowing::narrow(cx, id, asked).await? { Change::Saved } else { Change::Unchanged }
        }
        "save" | "revoke" => {
            narrowing::revoke(cx, id).await?;
            Change::Revoked
        }
        _ => return Err(PageError::ForeignForm),
    };
    visit.oauth().auth.changes.catch_up().await;
    visit.go_with(HOME, Notice::Connection(change, id.to_string()))
}

async fn find(visit: &Visit, viewer: &Viewer, id: &str) -> Result<Option<Connection>, PageError> {
    let Ok(id) = id.parse() else { return Ok(None) };
    Ok(visit.cx().store.connection(id).await?.filter(|connection| viewer.is_in_charge_of(connection)))
}

/// As it was sent, if this address is that of its mistake. Otherwise as it holds.
fn form_of(visit: &Visit, connection: &Connection) -> Result<ChoicesForm, PageError> {
    let holding = || ChoicesForm::narrowing(&visit.cx().settings, &connection.grant);
    let is_named = visit.params.all("connection").any(|id| id == connection.grant.id.to_string());
    let sent = (is_named && visit.is_signed()).then(|| holding().sent(&visit.params)).transpose()?;
    Ok(sent.filter(ChoicesForm::has_mistakes).unwrap_or_else(holding))
}

/// The viewer's own allowance and latest sends.
async fn wallet(visit: &Visit, viewer: &Viewer) -> Result<Value, PageError> {
    let cx = visit.cx();
    let cap = cx.settings.caps.per_24h;
    let used = cx.store.usage(viewer.hubid(), None, None, cx.now()).await?.by_hubid;
    let mut sends = Vec::new();
    for action in cx.store.recent_sends(viewer.hubid(), viewer.filter().owner).await? {
        let shown = Shown::open(visit, action)?;
        sends.extend(shown.as_send(visit).map(|send| context! { action => shown.in_brief(visit, viewer), ..send }));
    }
    let allowance = context! { cap => cap.in_full(), used => used.in_full(), left => cap.less(used).in_full() };
    Ok(context! { allowance, sends })
}

/// What the last form did, and to which app.
async fn news(visit: &Visit, viewer: &Viewer) -> Result<Value, PageError> {
    let Some(Notice::Connection(change, id)) = &visit.notice else { return Ok(context! {}) };
    let Some(connection) = find(visit, viewer, id).await? else { return Ok(context! {}) };
    Ok(context! { done => Serde(change), done_to => client(&connection) })
}

fn view(visit: &Visit, viewer: &Viewer, connection: &Connection, form: &ChoicesForm) -> Value {
    let grant = &connection.grant;
    let last_used_at = connection.last_used_at.max(visit.oauth().auth.tokens.last_use_here(grant.id));
    context! {
        id => grant.id.to_string(),
        client => client(connection),
        agent => viewer.agent(grant.principal.hubid),
        started_at => connection.started_at.as_ref().map(Time::to_string),
        last_used_at => last_used_at.as_ref().map(Time::to_string),
        choices => form.view(),
    }
}

fn client(Connection { grant, .. }: &Connection) -> Value {
    apps::view(grant.id, &grant.client.client_name, grant.client.client_claim.as_deref())
}
