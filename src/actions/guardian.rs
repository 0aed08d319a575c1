//! Who decides for a HubID: a member for themselves, and an owner for their agents.

use crate::domain::{HubId, Id, Principal};
use crate::store::{self, Action, Db, StoreError};

/// A member who has signed in to our own pages.
#[derive(Clone, Copy)]
pub struct Guardian(HubId);

#[derive(Debug, thiserror::Error)]
pub enum DecisionError {
    /// Also for what is someone else's, so that nothing is learnt of it.
    #[error("there is no such action or list")]
    NotFound,
    /// The action is as it was. Holds the cause, in a sentence.
    #[error("{0}")]
    NotNow(String),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Guardian {
    /// A sign-in with an agent key decides nothing: a hijacked agent may hold that key.
    pub fn signed_in_as(principal: Principal) -> Option<Self> {
        (!principal.is_agent()).then_some(Self(principal.hubid))
    }

    pub async fn guards(self, db: &Db, hubid: HubId) -> store::Result<bool> {
        Ok(hubid == self.0 || db.agent(hubid).await?.is_some_and(|agent| agent.owner_hubid == Some(self.0)))
    }

    /// An action of their own, or of an agent of theirs.
    pub async fn action(self, db: &Db, id: Id) -> Result<Action, DecisionError> {
        match db.action(id).await? {
            Some(action) if self.guards(db, action.principal.hubid).await? => Ok(action),
            _ => Err(DecisionError::NotFound),
        }
    }
}
