//! An action as the pages show it: in brief from what is stored, or in full with what HubID says of its audience.

mod arguments;
mod audience;

use std::collections::BTreeMap;

use futures_util::future::try_join_all;
use minijinja::value::Serde;
use minijinja::{Value, context};

use super::viewer::Viewer;
use super::{PageError, Visit, apps};
use crate::actions::Details;
use crate::domain::{ActionState, Cancellation, HubId, Party};
use crate::store::Action;
use audience::Knowledge;

pub struct Shown {
    pub action: Action,
    pub details: Details,
}

impl Shown {
    pub fn open(visit: &Visit, action: Action) -> Result<Self, PageError> {
        Ok(Self { details: Details::of(visit.cx(), &action)?, action })
    }

    /// Every template says of a cancelled action that nothing left, which a restore from a backup cannot promise.
    fn status(&self, visit: &Visit) -> &'static str {
        match self.action.cancellation {
            Some(Cancellation::Restored) => ActionState::Unknown.name(),
            _ => self.action.status_at(visit.cx().now()),
        }
    }

    /// Asks nothing of HubID.
    pub fn in_brief(&self, visit: &Visit, viewer: &Viewer) -> Value {
        let Self { action, details } = self;
        let failure =
            details.failure.clone().filter(|_| matches!(action.state, ActionState::Refused | ActionState::Done));
        context! {
            id => action.id.to_string(),
            tool => action.tool.clone(),
            status => self.status(visit),
            summary => details.summary.clone(),
            preposition => details.preposition.clone(),
            amount => details.transfer.as_ref().map(|transfer| transfer.amount.in_full()),
            parties => details.audience.0.iter().map(audience::party).collect::<Value>(),
            arguments => arguments::view(details),
            facts => Serde(&details.facts),
            client => apps::view(action.connection_id, &action.client_name, action.client_claim.as_deref()),
            agent => viewer.agent(action.principal.hubid),
            held_because => action.hold_reason.map(<&str>::from),
            also_because => Serde(&details.cautions),
            reason => action.cancellation.map(|why| why.to_string()).or(failure),
            created_at => action.created_at.to_string(),
            ends_at => action.ends_at.to_string(),
        }
    }

    /// The `send` of `approval.html` and `connections.html`. Nothing for any other action.
    pub fn as_send(&self, visit: &Visit) -> Option<Value> {
        let Self { action, details } = self;
        let transfer = details.transfer.as_ref()?;
        let recipient = details.recipient();
        Some(context! {
            id => action.id.to_string(),
            status => self.status(visit),
            amount => transfer.amount.in_full(),
            to_hubid => recipient.and_then(Party::hubid),
            to_email => recipient.filter(|party| party.hubid().is_none()).and_then(Party::address),
            purpose => transfer.purpose.clone(),
            client => apps::name(action.connection_id, &action.client_name),
            created_at => action.created_at.to_string(),
            ends_at => action.ends_at.to_string(),
        })
    }
}

/// With all that a guardian needs to decide. HubID is asked only about actions that still wait.
pub async fn in_full(visit: &Visit, viewer: &Viewer, actions: &[Shown]) -> Result<Vec<Value>, PageError> {
    let mut by_hubid: BTreeMap<HubId, Vec<_>> = BTreeMap::new();
    for shown in actions {
        by_hubid.entry(shown.action.principal.hubid).or_default().push((&shown.action, &shown.details));
    }
    let learning = by_hubid.iter().map(|(hubid, actions)| Knowledge::gather(visit, viewer, *hubid, actions));
    let knowledge: BTreeMap<_, _> = by_hubid.keys().copied().zip(try_join_all(learning).await?).collect();

    let describe = |shown: &Shown| -> Result<Value, PageError> {
        let Shown { action, details } = shown;
        let knowledge = &knowledge[&action.principal.hubid];
        let mut warnings = Vec::new();
        if action.is_waiting(visit.cx().now()) {
            warnings = knowledge.warnings(details);
            warnings.extend(arguments::has_invisible(details).then(|| context! { invisible => true }));
        }
        Ok(context! {
            parties => details.audience.0.iter().map(|party| knowledge.describe(party)).collect::<Value>(),
            warnings => warnings.into_iter().map(|warning| visit.warning(warning)).collect::<Result<Value, _>>()?,
            ..shown.in_brief(visit, viewer)
        })
    };
    actions.iter().map(describe).collect()
}
