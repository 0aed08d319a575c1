//! `/connections`: what is connected, and the way to narrow or revoke it. An owner also sees their agents'.

use minijinja::value::Serde;
use minijinja::{Value, context};

use super::account::HOME;
use super::choices::ChoicesForm;
use super::notice::{Change, Notice};
use super::{Page, PageError, Visit, apps, sends, sign_in};
use crate::actions::Details;
use crate::auth::narrowing;
use crate::domain::Time;
use crate::store::{ActionFilter, Agent, Connection, PageSession, Selection};

pub async fn show(visit: &Visit) -> Page {
    let Some(user) = visit.signed_in().await? else { return sign_in::ask(visit, visit.target()) };
    let cx = visit.cx();
    let now = cx.now();
    let caps = cx.settings.caps;
    let agents = own_agents(visit, &user).await?;

    let mut connections = Vec::new();
    let mut has_mistakes = false;
    for hubid in [user.principal.hubid].into_iter().chain(agents.iter().map(|agent| agent.hubid)) {
        let live = cx.store.live_connections(&Selection::Hubid(hubid), now).await?;
        for connection in live.iter().filter(|connection| connection.serves(&cx.settings.resource, now)) {
            if is_in_charge(&user, &agents, connection) {
                let form = form_of(visit, connection)?;
                has_mistakes |= form.has_mistakes();
                connections.push(view(visit, connection, &agents, &form));
            }
        }
    }
    let recent = cx
        .store
        .actions(user.principal.hubid, ActionFilter { owner: Some(user.owner), ..Default::default() }, 0, 20)
        .await?;
    let used = cx.store.usage(user.principal.hubid, None, None, now).await?.by_hubid;
    let variables = context! {
        account => visit.account(&user),
        allowance => context! {
            cap => caps.per_24h.in_full(),
            used => used.in_full(),
            left => caps.per_24h.less(used).in_full(),
        },
        sends => recent.iter().filter(|action| action.send.is_some()).filter_map(|action| Some(sends::view(action, &Details::of(cx, action).ok()?, now))).collect::<Value>(),
        connections,
        ..news(visit, &user).await?
    };
    visit.render_form("connections.html", variables, has_mistakes)
}

pub async fn change(visit: &Visit) -> Page {
    let cx = visit.cx();
    let user = visit.poster().await?;
    let connection = find(visit, &user, visit.params.required("connection")?).await?.ok_or(PageError::NotFound)?;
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

async fn own_agents(visit: &Visit, user: &PageSession) -> Result<Vec<Agent>, PageError> {
    if user.principal.is_agent() {
        return Ok(Vec::new());
    }
    Ok(visit.cx().store.agents_owned_by(user.principal.hubid).await?)
}

fn is_in_charge(user: &PageSession, agents: &[Agent], connection: &Connection) -> bool {
    connection.grant.owner == user.owner || agents.iter().any(|agent| agent.hubid == connection.grant.principal.hubid)
}

async fn find(visit: &Visit, user: &PageSession, id: &str) -> Result<Option<Connection>, PageError> {
    let Ok(id) = id.parse() else { return Ok(None) };
    let agents = own_agents(visit, user).await?;
    Ok(visit.cx().store.connection(id).await?.filter(|connection| is_in_charge(user, &agents, connection)))
}

/// As it was sent, if this address is that of its mistake. Otherwise as it holds.
fn form_of(visit: &Visit, connection: &Connection) -> Result<ChoicesForm, PageError> {
    let holding = || ChoicesForm::narrowing(&visit.cx().settings, &connection.grant);
    let is_named = visit.params.all("connection").any(|id| id == connection.grant.id.to_string());
    let sent = (is_named && visit.is_signed()).then(|| holding().sent(&visit.params)).transpose()?;
    Ok(sent.filter(ChoicesForm::has_mistakes).unwrap_or_else(holding))
}

/// What the last form did, and to which app.
async fn news(visit: &Visit, user: &PageSession) -> Result<Value, PageError> {
    let Some(Notice::Connection(change, id)) = &visit.notice else { return Ok(context! {}) };
    let Some(connection) = find(visit, user, id).await? else { return Ok(context! {}) };
    Ok(context! { done => Serde(change), done_to => client(&connection) })
}

fn view(visit: &Visit, connection: &Connection, agents: &[Agent], form: &ChoicesForm) -> Value {
    let grant = &connection.grant;
    let last_used_at = connection.last_used_at.max(visit.oauth().auth.tokens.last_use_here(grant.id));
    let agent = agents.iter().find(|agent| agent.hubid == grant.principal.hubid);
    context! {
        id => grant.id.to_string(),
        client => client(connection),
        agent => agent.map(|agent| context! { hubid => agent.hubid, name => agent.name.clone() }),
        started_at => connection.started_at.as_ref().map(Time::to_string),
        last_used_at => last_used_at.as_ref().map(Time::to_string),
        choices => form.view(),
    }
}

fn client(Connection { grant, .. }: &Connection) -> Value {
    apps::view(grant.id, &grant.client.client_name, grant.client.client_claim.as_deref())
}
