//! `/approvals`: all that waits, in full, so that several actions take one visit.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use minijinja::context;
use minijinja::value::Serde;

use super::action::{self, Shown};
use super::notice::{Notice, Unheeded};
use super::viewer::Viewer;
use super::{Page, PageError, Visit, sign_in};
use crate::actions::resume::Allow;
use crate::actions::{DecisionError, Guardian, hold};
use crate::domain::Id;

pub const PATH: &str = "/approvals";
/// The approvals go on after this, and the page counts them as still waiting.
const PATIENCE: Duration = Duration::from_secs(30);

pub async fn show(visit: &Visit) -> Page {
    let Some(viewer) = Viewer::signed_in(visit).await? else { return sign_in::ask(visit, visit.target()) };
    let waiting = viewer.waiting(visit).await?.into_iter().map(|action| Shown::open(visit, action));
    let waiting = waiting.collect::<Result<Vec<_>, _>>()?;
    let decided = if let Some(Notice::Decided(counts)) = &visit.notice { Some(counts) } else { None };
    let variables = context! {
        account => visit.account(&viewer.user),
        waiting_count => waiting.len(),
        actions => action::in_full(visit, &viewer, &waiting).await?,
        decided => Serde(decided),
    };
    visit.render("approvals.html", variables)
}

pub async fn decide(visit: &Visit) -> Page {
    let cx = visit.cx();
    let guardian = Viewer::poster(visit).await?.guardian()?;
    // In the order in which they were asked for, which two messages to one person need.
    let ids = visit.params.all("action").map(str::parse).collect::<Result<BTreeSet<Id>, _>>();
    let ids = ids.map_err(|_| PageError::NotFound)?;
    if ids.is_empty() {
        return Err(PageError::Unheeded(Unheeded::NothingTicked));
    }
    for id in &ids {
        guardian.action(&cx.store, *id).await?;
    }
    match visit.params.required("decision")? {
        "approve" => approve_each(visit, guardian, ids.clone()).await,
        "deny" => {
            for id in &ids {
                hold::deny(cx, guardian, *id).await?;
            }
        }
        _ => return Err(PageError::ForeignForm),
    }

    let mut counts = BTreeMap::<String, usize>::new();
    for id in ids {
        let status = guardian.action(&cx.store, id).await?.state_at(cx.now()).name();
        *counts.entry(status.into()).or_default() += 1;
    }
    visit.go_with(PATH, Notice::Decided(counts))
}

/// One that fails stays as it was, and does not stop the others.
async fn approve_each(visit: &Visit, guardian: Guardian, ids: BTreeSet<Id>) {
    let gateway = visit.pages.gateway.clone();
    let approving = actix_web::rt::spawn(async move {
        for id in ids {
            if let Err(error @ (DecisionError::NotNow(_) | DecisionError::Store(_))) =
                gateway.approve(guardian, id, Allow::default()).await
            {
                tracing::warn!(%error, %id, "an approval could not be made");
            }
        }
    });
    let _ = tokio::time::timeout(PATIENCE, approving).await;
}
