//! A member's decision on a send that waits for it.

use std::sync::Arc;

use super::audit::{self, AuditEntry};
use super::claim::similar_sends;
use super::lifecycle::{enter, state_at};
use super::mandate::{Mandate, check_similar};
use super::perform::{CALLER_PATIENCE, carry_out};
use super::send::{SEND_TOOL, deliver};
use crate::auth::Auth;
use crate::context::Context;
use crate::domain::WriteState::{AwaitingMember, Cancelled, Denied, InFlight};
use crate::domain::{Scope, Time, Transfer};
use crate::store::{self, Connection, Tx, Usage, Write};

/// Releases a waiting send, at most once, and waits for its outcome. The caller has checked whose it is.
pub async fn approve(auth: &Arc<Auth>, write: Write) -> store::Result<()> {
    let (auth, cx) = (auth.clone(), &auth.cx);
    let task = cx.spawn_tracked(async move {
        let released = audit::commit(&auth.cx, |cx, tx| Box::pin(release(cx, tx, write))).await?;
        if let Some((write, connection, transfer)) = released {
            let send = async {
                let session = auth.credentials.session(&connection)?;
                let receipt = deliver(&auth, &session, &transfer).await?;
                Ok(receipt.into())
            };
            let _ = carry_out(&auth.cx, write, send).await;
        }
        Ok(())
    });
    // However it went, the page then shows the send as it stands.
    tokio::time::timeout(CALLER_PATIENCE, task).await.ok().and_then(Result::ok).unwrap_or(Ok(()))
}

pub async fn deny(cx: &Arc<Context>, mut write: Write) -> store::Result<()> {
    if state_at(&write, cx.now()) == AwaitingMember {
        enter(&mut write, Denied, cx.now(), None);
        let entry = AuditEntry::of_state(&write);
        audit::transition(cx, write, &[AwaitingMember], entry).await?;
    }
    Ok(())
}

type Released = (Write, Connection, Transfer);

async fn release(cx: &Context, tx: &Tx, mut write: Write) -> store::Result<(Option<Released>, Option<AuditEntry>)> {
    tx.lock(write.principal.hubid).await?;
    let (connection, now) = (tx.lock_connection(write.connection_id).await?, cx.now());
    let Some(send) = write.send.clone().filter(|_| state_at(&write, now) == AwaitingMember) else {
        return Ok((None, None));
    };
    let (released, entry) = match connection {
        Some(connection) if may_still_send(cx, tx, &connection, &send.transfer, now).await? => {
            enter(&mut write, InFlight, now + cx.write_deadline(), None);
            (Some((write.clone(), connection, send.transfer)), AuditEntry::of(&write, "approved", ""))
        }
        _ => {
            enter(&mut write, Cancelled, now, None);
            (None, AuditEntry::of_state(&write))
        }
    };
    Ok(if tx.move_write(&write, &[AwaitingMember]).await? { (released, Some(entry)) } else { (None, None) })
}

/// In the hour that a send may wait, its scope, its tool or its caps may have been taken away.
async fn may_still_send(
    cx: &Context,
    tx: &Tx,
    connection: &Connection,
    transfer: &Transfer,
    now: Time,
) -> store::Result<bool> {
    let (settings, grant) = (&cx.settings, &connection.grant);
    let usage = tx.usage(grant.principal.hubid, Some(grant.id), now).await?;
    let others = Usage {
        by_hubid: usage.by_hubid.less(transfer.amount),
        by_connection: usage.by_connection.less(transfer.amount),
        ..usage
    };
    Ok(connection.serves(&settings.resource, now)
        && connection.held_scopes(settings.enabled_scopes).contains(Scope::VenSend)
        && !settings.disabled_tools.iter().any(|tool| tool == SEND_TOOL)
        && !tx.is_disabled(SEND_TOOL).await?
        && Mandate { operator: settings.caps, own: grant.choices.limits }.check_caps(transfer.amount, others).is_ok()
        && check_similar(&similar_sends(tx, grant.principal.hubid, transfer, now).await?, true, now).is_ok())
}
