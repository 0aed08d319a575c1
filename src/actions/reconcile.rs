//! Settles unknown sends from their senders' own transactions.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};

use super::Details;
use super::payments::payments_since;
use super::policy::evidence::{ClockReading, Lookalike, Payment, proves_sent};
use crate::auth::{Auth, Session};
use crate::context::Context;
use crate::domain::{ActionState, DAY, HOUR, HubId, Time};
use crate::store::{self, Action, Change, LedgerEntry, Selection};

const WATCHED_FOR: Duration = DAY;
const MIN_INTERVAL: Duration = Duration::from_secs(3);
const CALLER_WAITS: Duration = Duration::from_secs(5);
const MAX_SENDERS_AT_ONCE: usize = 8;

/// Looks for the sends whose turn it is. Each check is made by one process.
pub async fn check_due_sends(auth: &Auth) -> store::Result<()> {
    let cx = &auth.cx;
    let now = cx.now();
    let due = cx.store.sends_to_check(now).await?;
    if due.is_empty() {
        return Ok(());
    }
    let taken = cx.store.write(move |tx| async move {
        tx.lock("checks of unknown sends").await?;
        let mut by_sender: HashMap<HubId, Vec<Action>> = HashMap::new();
        for action in due {
            let Some(send) = &action.send else { continue };
            if tx.take_check(action.id, send.next_check_at, next_check(&action, send, now)).await? {
                by_sender.entry(action.principal.hubid).or_default().push(action);
            }
        }
        Ok(by_sender)
    });
    let checks = stream::iter(taken.await?).map(|(hubid, sends)| check_as_sender(auth, hubid, sends));
    checks.buffer_unordered(MAX_SENDERS_AT_ONCE).collect::<Vec<_>>().await.into_iter().collect()
}

/// Looks for some of a caller's own sends. Any trouble only leaves them unknown.
pub async fn while_caller_waits(auth: &Auth, session: &Arc<Session>, sends: Vec<Action>) {
    let _ = tokio::time::timeout(CALLER_WAITS, check(auth, session, sends)).await;
}

/// The wait doubles, up to an hour. After a day, an unknown send is looked for only when its sender asks about it.
fn next_check(action: &Action, send: &LedgerEntry, now: Time) -> Option<Time> {
    match now.since(send.settled_at.unwrap_or(action.ends_at)) {
        watched if watched < WATCHED_FOR => Some(now + watched.clamp(MIN_INTERVAL, HOUR)),
        _ => (action.state == ActionState::Unknown).then_some(Time::NEVER),
    }
}

/// Any of the sender's connections will do, since the one that made a send may have ended.
async fn check_as_sender(auth: &Auth, hubid: HubId, sends: Vec<Action>) -> store::Result<()> {
    let connections = auth.cx.store.live_connections(&Selection::Hubid(hubid), auth.cx.now()).await?;
    let last_used = connections.iter().max_by_key(|connection| connection.last_used_at.max(connection.started_at));
    match last_used.and_then(|connection| auth.credentials.session(connection).ok()) {
        Some(session) => check(auth, &session, sends).await,
        None => Ok(()),
    }
}

async fn check(auth: &Auth, session: &Arc<Session>, sends: Vec<Action>) -> store::Result<()> {
    let Some(earliest) = sends.iter().map(Action::released_at).min() else { return Ok(()) };
    let Some((payments, clock)) = payments_since(auth, session, earliest).await else { return Ok(()) };
    for action in sends {
        settle_if_proven(&auth.cx, action, &payments, clock).await?;
    }
    Ok(())
}

/// Our own sends are read after HubID's list, so every one that can be in the list is among them.
async fn settle_if_proven(
    cx: &Context,
    action: Action,
    payments: &[Payment],
    clock: ClockReading,
) -> store::Result<()> {
    let transfer = Details::of(cx, &action)?.transfer;
    let (Some(send @ LedgerEntry { recipient: Some(to), .. }), Some(transfer)) = (&action.send, transfer) else {
        return Ok(());
    };
    let describe = |other: &Action| {
        Ok(Lookalike {
            purpose: Details::of(cx, other)?.transfer.map(|transfer| transfer.purpose),
            state: other.state,
            known_at: other.send.as_ref().and_then(|send| send.settled_at).unwrap_or_default().max(other.ends_at),
        })
    };
    let mut others = cx.store.lookalike_sends(&action, send, action.released_at() - HOUR).await?;
    // An agent's send may wait at Mandala for any time, but HubID does not take a day over a member's.
    others.retain(|other| other.principal.is_agent() || other.ends_at + WATCHED_FOR >= action.released_at());
    let lookalikes = others.iter().map(describe).collect::<store::Result<Vec<_>>>()?;
    let sought = Payment { to: *to, amount: send.amount, purpose: transfer.purpose, at: action.released_at() };
    if !proves_sent(&sought, payments, &lookalikes, clock) {
        return Ok(());
    }
    if let Some(settled) = cx.store.change_action(action, Change::Reconcile, cx.now()).await? {
        tracing::info!(id = %settled.id, "an unknown send was found among the transactions");
    }
    Ok(())
}
