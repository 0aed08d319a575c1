//! Actions that nobody finished: those that lapse, and unknown sends that a person settles.

use std::time::Duration;

use super::{DecisionError, Guardian};
use crate::context::Context;
use crate::domain::{ActionState, HubId, Id, MINUTE, Time};
use crate::store::{self, Action, Change, StoreError};

/// A send whose reply was lost may take this long to show among the transactions.
const BEFORE_GUARDIAN_SETTLES: Duration = MINUTE.saturating_mul(10);

#[derive(Debug, thiserror::Error)]
pub enum SettleError {
    #[error("there is no such send: `hub-mcp sends list --unknown` shows those that can be settled")]
    NoSuchSend,
    #[error("only an unknown send can be settled, and this one is {0}")]
    NotUnknown(&'static str),
    #[error("the send changed meanwhile: look at it again")]
    Changed,
    #[error(transparent)]
    Store(#[from] StoreError),
}

/// Stores and audits the actions whose time has passed, or whose connection has run out. After a crash, this is what
/// gives a send its audit record.
pub async fn record_lapses(cx: &Context) -> store::Result<()> {
    let now = cx.now();
    for action in cx.store.lapsed_actions(now).await? {
        record_lapse(cx, action).await?;
    }
    if !cx.store.orphaned_actions(now).await?.is_empty() {
        cx.store.write(move |tx| async move { tx.cancel_orphaned_actions(now).await }).await?;
    }
    Ok(())
}

/// The same for one HubID, so that its stored states can be listed as they are.
pub async fn record_lapses_of(cx: &Context, hubid: HubId) -> store::Result<()> {
    for action in cx.store.open_actions(hubid).await? {
        if action.state_at(cx.now()) != action.state {
            record_lapse(cx, action).await?;
        }
    }
    Ok(())
}

pub(super) async fn record_lapse(cx: &Context, action: Action) -> store::Result<()> {
    let lapsed = cx.store.change_action(action, Change::Lapse, cx.now()).await?;
    if let Some(Action { id, state: ActionState::Unknown, .. }) = lapsed {
        tracing::warn!(%id, "a write passed its deadline, so its outcome is unknown");
    }
    Ok(())
}

/// Records what an operator found in HubID's own ledger.
pub async fn by_operator(cx: &Context, id: Id, sent: bool) -> Result<(), SettleError> {
    let action = cx.store.action(id).await?.filter(|action| action.send.is_some()).ok_or(SettleError::NoSuchSend)?;
    let now = cx.now();
    if action.state_at(now) != ActionState::Unknown {
        return Err(SettleError::NotUnknown(action.status_at(now)));
    }
    cx.store.change_action(action, Change::Settle { sent }, now).await?.map(drop).ok_or(SettleError::Changed)
}

/// When the guardian of an unknown send may say that it never went through. Nothing for any other action.
pub fn open_to_guardian_at(action: &Action, now: Time) -> Option<Time> {
    let is_unknown_send = action.send.is_some() && action.state_at(now) == ActionState::Unknown;
    is_unknown_send.then(|| action.ends_at + BEFORE_GUARDIAN_SETTLES)
}

/// Records a guardian's word that an unknown send never went through. False if the send is not, or not yet, theirs
/// to settle.
pub async fn as_not_sent(cx: &Context, guardian: Guardian, id: Id) -> Result<bool, DecisionError> {
    let action = guardian.action(&cx.store, id).await?;
    let now = cx.now();
    if open_to_guardian_at(&action, now).is_none_or(|at| now < at) {
        return Ok(false);
    }
    Ok(cx.store.change_action(action, Change::Settle { sent: false }, now).await?.is_some())
}
