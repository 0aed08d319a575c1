//! Someone who is signed in, and the HubIDs whose affairs they see.

use minijinja::{Value, context};

use super::{PageError, Visit};
use crate::actions::Guardian;
use crate::domain::HubId;
use crate::store::{Action, ActionFilter, Agent, Connection, PageSession};

/// A member sees their own and their agents'. An agent key sees what was done with that key.
pub struct Viewer {
    pub user: PageSession,
    pub agents: Vec<Agent>,
}

impl Viewer {
    pub async fn signed_in(visit: &Visit) -> Result<Option<Self>, PageError> {
        match visit.signed_in().await? {
            Some(user) => Ok(Some(Self::of(visit, user).await?)),
            None => Ok(None),
        }
    }

    pub async fn poster(visit: &Visit) -> Result<Self, PageError> {
        Self::of(visit, visit.poster().await?).await
    }

    async fn of(visit: &Visit, user: PageSession) -> Result<Self, PageError> {
        let agents = match user.principal.is_agent() {
            true => Vec::new(),
            false => visit.cx().store.agents_owned_by(user.principal.hubid).await?,
        };
        Ok(Self { user, agents })
    }

    pub fn hubid(&self) -> HubId {
        self.user.principal.hubid
    }

    /// Their own first.
    pub fn hubids(&self) -> impl Iterator<Item = HubId> {
        [self.hubid()].into_iter().chain(self.agents.iter().map(|agent| agent.hubid))
    }

    /// For a sign-in with an agent key, there is no page on which to decide.
    pub fn guardian(&self) -> Result<Guardian, PageError> {
        Guardian::signed_in_as(self.user.principal).ok_or(PageError::NotFound)
    }

    pub fn is_in_charge_of(&self, Connection { grant, .. }: &Connection) -> bool {
        grant.owner == self.user.owner || self.agents.iter().any(|agent| agent.hubid == grant.principal.hubid)
    }

    /// The actions of one of their HubIDs that they may see.
    pub fn filter(&self) -> ActionFilter {
        ActionFilter { owner: self.user.principal.is_agent().then_some(self.user.owner), ..ActionFilter::default() }
    }

    /// What waits for them, the oldest first.
    pub async fn waiting(&self, visit: &Visit) -> Result<Vec<Action>, PageError> {
        let cx = visit.cx();
        let mut waiting = Vec::new();
        for hubid in self.hubids().filter(|_| self.guardian().is_ok()) {
            waiting.extend(cx.store.waiting_actions(hubid, cx.now()).await?);
        }
        waiting.sort_by_key(|action| action.id);
        Ok(waiting)
    }

    /// Nothing, unless this HubID is an agent of theirs.
    pub fn agent(&self, hubid: HubId) -> Option<Value> {
        let agent = self.agents.iter().find(|agent| agent.hubid == hubid)?;
        Some(context! { hubid, name => agent.name.clone() })
    }

    /// What every page with the navigation has.
    pub async fn variables(&self, visit: &Visit) -> Result<Value, PageError> {
        Ok(context! { account => visit.account(&self.user), waiting_count => self.waiting(visit).await?.len() })
    }
}
