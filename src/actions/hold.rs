//! The ways in which a held action ends without being made.

use super::{DecisionError, Guardian};
use crate::context::Context;
use crate::domain::{Cancellation, Id};
use crate::store::{self, Action, Change};

/// False if the action no longer waited.
pub async fn deny(cx: &Context, guardian: Guardian, id: Id) -> Result<bool, DecisionError> {
    let action = guardian.action(&cx.store, id).await?;
    Ok(cx.store.change_action(action, Change::Deny, cx.now()).await?.is_some())
}

/// The app takes back an action of its own. Gives nothing if it no longer waited.
pub async fn withdraw(cx: &Context, action: Action) -> store::Result<Option<Action>> {
    cx.store.change_action(action, Change::Cancel(Cancellation::ByClient), cx.now()).await
}
