//! The user's decision on a device's request. Until the device hears of it, the latest stands and voids the earlier.

use std::sync::Arc;

use crate::auth::credentials::{Credential, Identity};
use crate::context::Context;
use crate::store::{self, Choices, ClientLabel, Connection, DeviceCode, DeviceState, PageSession, Tx};

pub enum DeviceDecision {
    Approve(ClientLabel, Choices),
    Deny,
}

pub enum DeviceOutcome {
    Stands,
    /// The device has heard another decision, or its code has expired.
    TooLate,
    /// This sign-in's credential has gone to a device already.
    NeedsSignIn,
}

pub async fn decide(
    cx: &Arc<Context>,
    user: &PageSession,
    device: &DeviceCode,
    decision: DeviceDecision,
) -> store::Result<DeviceOutcome> {
    let context = cx.clone();
    let user = user.clone();
    let digest = device.digest;
    let decided = cx.store.write(move |tx| async move {
        let Some(device) = tx.lock_device(digest).await? else { return Ok(DeviceOutcome::TooLate) };
        record(&context, &tx, &user, device, decision).await
    });
    decided.await
}

/// The connection that the device has, or can still collect.
pub async fn connection_of(cx: &Context, db: &store::Db, device: &DeviceCode) -> store::Result<Option<Connection>> {
    let Some(id) = device.connection_id else { return Ok(None) };
    Ok(db.connection(id).await?.filter(|connection| connection.serves(&cx.settings.resource, cx.now())))
}

async fn record(
    cx: &Context,
    tx: &Tx,
    user: &PageSession,
    mut device: DeviceCode,
    decision: DeviceDecision,
) -> store::Result<DeviceOutcome> {
    let now = cx.now();
    let earlier = connection_of(cx, tx, &device).await?.map(|connection| connection.grant);
    let is_repeat = device.decided_by == Some(user.owner)
        && match &decision {
            DeviceDecision::Approve(_, choices) => earlier.as_ref().is_some_and(|grant| grant.choices == *choices),
            DeviceDecision::Deny => device.is_denied(),
        };
    if is_repeat {
        return Ok(DeviceOutcome::Stands);
    }
    if !device.is_open_to(user.owner, now) {
        return Ok(DeviceOutcome::TooLate);
    }
    match (decision, earlier) {
        (DeviceDecision::Deny, _) => {
            tx.discard_uncollected(device.connection_id.take()).await?;
            device.state = DeviceState::Denied;
        }
        (DeviceDecision::Approve(_, choices), Some(grant)) => tx.set_choices(grant.id, choices, now).await?,
        (DeviceDecision::Approve(client, choices), None) => {
            let Some(who) = take_identity(cx, tx, user).await? else { return Ok(DeviceOutcome::NeedsSignIn) };
            let (grant, sealed) = who.grant(cx, client, choices, device.expires_at.since(now));
            tx.add_connection(&grant, &sealed).await?;
            device.state = DeviceState::Approved;
            device.connection_id = Some(grant.id);
        }
    }
    device.decided_by = Some(user.owner);
    tx.save_device(&device).await?;
    Ok(DeviceOutcome::Stands)
}

/// Renewing a member's JWT voids it, so a member's sign-in serves one device only.
async fn take_identity(cx: &Context, tx: &Tx, user: &PageSession) -> store::Result<Option<Identity>> {
    let Some(sealed) = &user.sealed else { return Ok(None) };
    let credential = Credential::open(&cx.settings.keyring, &user.id, sealed)?;
    let is_free = user.principal.is_agent() || tx.give_up_page_credential(&user.id).await?;
    Ok(is_free.then_some(Identity { principal: user.principal, owner: user.owner, name: None, credential }))
}
