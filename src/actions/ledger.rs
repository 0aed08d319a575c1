//! Writes that nobody finished: those that lapse, and those that an operator settles.

use std::sync::Arc;

use super::audit::{self, AuditEntry};
use super::lifecycle::{enter, state_at};
use super::send::Receipt;
use crate::context::Context;
use crate::domain::WriteState::{AwaitingMember, Done, InFlight, NotSent, Unknown};
use crate::domain::{DAY, Id};
use crate::store::{self, StoreError, Write};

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

/// Stores and audits the writes whose time has passed. After a crash, this is what gives a send its audit record.
pub async fn record_lapses(cx: &Arc<Context>) -> store::Result<()> {
    for write in cx.store.lapsed_writes(cx.now()).await? {
        record_lapse(cx, write).await?;
    }
    Ok(())
}

/// `write` is in flight or waits for the member, and its time has passed.
pub(super) async fn record_lapse(cx: &Arc<Context>, mut write: Write) -> store::Result<()> {
    let from = if write.state == InFlight { &[InFlight] } else { &[AwaitingMember] };
    let (to, at) = (state_at(&write, write.ends_at), write.ends_at);
    enter(&mut write, to, at, None);
    let (id, entry) = (write.id, AuditEntry::of_state(&write));
    if audit::transition(cx, write, from, entry).await? && to == Unknown {
        tracing::warn!(%id, "a write passed its deadline, so its outcome is unknown");
    }
    Ok(())
}

/// Records what an operator found in HubID's own ledger.
pub async fn settle(cx: &Arc<Context>, id: Id, sent: bool) -> Result<(), SettleError> {
    let mut write = cx.store.write_by_id(id).await?.ok_or(SettleError::NoSuchSend)?;
    let receipt = Receipt::sent(&write.send.as_ref().ok_or(SettleError::NoSuchSend)?.transfer).to_json();
    let (now, ended_at) = (cx.now(), write.ends_at);
    match state_at(&write, now) {
        Unknown if sent => enter(&mut write, Done, ended_at, Some(receipt)),
        Unknown => enter(&mut write, NotSent, ended_at, None),
        state => return Err(SettleError::NotUnknown(state.send_status())),
    }
    write.expires_at = Some(now.max(ended_at) + DAY);
    let outcome = if sent { "settled_sent" } else { "settled_not_sent" };
    let entry = AuditEntry::of(&write, outcome, write.result.as_deref().unwrap_or_default());
    audit::transition(cx, write, &[InFlight, Unknown], entry).await?.then_some(()).ok_or(SettleError::Changed)
}
