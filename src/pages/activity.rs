//! `/activity`: what every app has done or tried, the newest first. It asks nothing of HubID.

use std::cmp::Reverse;

use minijinja::{Value, context};

use super::action::Shown;
use super::viewer::Viewer;
use super::{Page, PageError, Visit, apps, sign_in};
use crate::domain::{DAY, Id};
use crate::store::{Action, ActionFilter};

const PAGE_SIZE: usize = 50;

pub async fn show(visit: &Visit) -> Page {
    let Some(viewer) = Viewer::signed_in(visit).await? else { return sign_in::ask(visit, visit.target()) };
    let cx = visit.cx();
    let all = ActionFilter { connection: id_in(visit, "app")?, ..viewer.filter() };
    let page = ActionFilter { before: id_in(visit, "before")?, ..all };

    let mut actions: Vec<Action> = Vec::new();
    let mut apps = Vec::new();
    let mut total = 0;
    let mut from_here = 0;
    for hubid in viewer.hubids() {
        actions.extend(cx.store.actions(hubid, page, 0, PAGE_SIZE as i64).await?);
        total += cx.store.count_actions(hubid, all).await?;
        from_here += cx.store.count_actions(hubid, page).await?;
        apps.extend(cx.store.active_apps(hubid, all.owner).await?.into_iter().map(|app| {
            context! {
                id => app.connection_id.to_string(),
                client => apps::view(app.connection_id, &app.client_name, app.client_claim.as_deref()),
                agent => viewer.agent(hubid),
                last_active_at => app.last_active_at.to_string(),
            }
        }));
    }
    actions.sort_by_key(|action| Reverse(action.id));
    actions.truncate(PAGE_SIZE);

    let older_than = actions.last().filter(|_| from_here > actions.len() as i64).map(|action| action.id.to_string());
    let rows = actions.into_iter().map(|action| Ok(Shown::open(visit, action)?.in_brief(visit, &viewer)));
    let variables = context! {
        actions => rows.collect::<Result<Value, PageError>>()?,
        apps,
        app => all.connection.map(|id| id.to_string()),
        total,
        skipped => total - from_here,
        older_than,
        retention_days => cx.settings.lifetimes.retention.as_secs() / DAY.as_secs(),
        ..viewer.variables(visit).await?
    };
    visit.render("activity.html", variables)
}

fn id_in(visit: &Visit, name: &'static str) -> Result<Option<Id>, PageError> {
    visit.params.optional(name)?.map(str::parse).transpose().map_err(|_| PageError::NotFound)
}
