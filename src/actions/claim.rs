//! The transaction that comes before a write leaves.

use std::time::Duration;

use super::audit::AuditEntry;
use super::lifecycle::{enter, state_at};
use super::mandate::{Mandate, MandateViolation, Similar, check_similar};
use super::send::Receipt;
use crate::auth::Caller;
use crate::context::Context;
use crate::domain::{HOUR, HubId, Id, Scopes, Time, ToolError, Transfer, WriteState};
use crate::secrets::Purpose;
use crate::store::{self, Connection, Db, Grant, LedgerEntry, Tx, Write, WriteStanding};

const TIME_TO_APPROVE: Duration = HOUR;

/// A write that a caller wants made.
pub struct Intent {
    pub caller: Caller,
    pub tool: &'static str,
    pub scopes: Scopes,
    /// In one spelling, however the client wrote them.
    pub arguments: String,
    pub key: Option<String>,
    pub spend: Option<Spend>,
}

pub struct Spend {
    pub transfer: Transfer,
    /// The caller means to send the same again.
    pub repeat: bool,
}

pub enum Claim {
    /// The write may now be made, once.
    Granted(Write),
    /// A send that waits for the member.
    Held(Write),
    /// The key belongs to this earlier call.
    Duplicate(Write),
    Refused(ToolError),
}

pub async fn claim(cx: &Context, tx: &Tx, intent: Intent) -> store::Result<(Claim, Option<AuditEntry>)> {
    let session = &intent.caller.session;
    // Until the commit, nothing else can take this HubID's keys or read the sum that its caps are checked against.
    tx.lock(session.principal.hubid).await?;
    let now = cx.now();
    let standing = tx.count_write(session.id, intent.caller.token, intent.tool, now).await?;
    let connection = match admit(cx, standing, intent.scopes, now) {
        Ok(connection) => connection,
        Err(refusal) => return Ok((Claim::Refused(refusal), None)),
    };

    let mut write = new_write(cx, &intent, now);
    let refuse = |write: &Write, why: String| {
        let entry = AuditEntry::of(write, WriteState::Refused.name(), &why);
        Ok((Claim::Refused(ToolError::Refused(why)), Some(entry)))
    };
    if let Some(earlier) = holder_of_key(tx, &write, now).await? {
        if earlier.arguments != write.arguments {
            let why = "This idempotency_key was already used with other arguments. This call did nothing: \
                       a new action needs a new key.";
            return refuse(&write, why.into());
        }
        let entry = AuditEntry::of(&write, "replayed", earlier.result.as_deref().unwrap_or_default());
        return Ok((Claim::Duplicate(earlier), Some(entry)));
    }
    if let Some(spend) = intent.spend {
        match reserve(cx, tx, &connection.grant, spend, now).await? {
            Ok(entry) => write.send = Some(entry),
            Err(refusal) => return refuse(&write, format!("{refusal} This call moved nothing.")),
        }
    }

    if let Some(send) = write.send.as_ref().filter(|send| send.needs_approval) {
        let receipt = Receipt::awaiting_member(&send.transfer, cx.settings.url(&format!("/approvals/{}", write.id)));
        enter(&mut write, WriteState::AwaitingMember, now + TIME_TO_APPROVE, Some(receipt.to_json()));
        tx.add_write(&write).await?;
        let entry = AuditEntry::of_state(&write);
        return Ok((Claim::Held(write), Some(entry)));
    }
    enter(&mut write, WriteState::InFlight, now + cx.write_deadline(), None);
    tx.add_write(&write).await?;
    Ok((Claim::Granted(write), None))
}

/// The store has the last word on a write: this process's memory may be a second behind.
fn admit(cx: &Context, standing: Option<WriteStanding>, scopes: Scopes, now: Time) -> Result<Connection, ToolError> {
    let standing = standing.ok_or(ToolError::SignedOut)?;
    if standing.tokens == 0 || !standing.connection.serves(&cx.settings.resource, now) {
        return Err(ToolError::SignedOut);
    }
    if standing.kill_switches > 0 {
        return Err(ToolError::NoSuchTool);
    }
    if (standing.connection.held_scopes(cx.settings.enabled_scopes) & scopes).is_empty() {
        return Err(ToolError::MissingScope);
    }
    if standing.write_count > cx.settings.per_minute.writes.into() {
        cx.metrics.rate_limited("writes");
        return Err(ToolError::RateLimited(now.seconds_left_of_minute()));
    }
    Ok(standing.connection)
}

fn new_write(cx: &Context, Intent { caller, tool, arguments, key, .. }: &Intent, now: Time) -> Write {
    let principal = caller.session.principal;
    let digest_of_key =
        |key: &String| cx.digests.digest(Purpose::IdempotencyKey, &[&principal.hubid.to_string(), tool, key]);
    Write {
        id: Id::generate(),
        tool: (*tool).into(),
        principal,
        connection_id: caller.session.id,
        key_digest: key.as_ref().map(digest_of_key),
        arguments: cx.digests.digest(Purpose::AuditField, &[arguments, key.as_deref().unwrap_or_default()]),
        state: WriteState::InFlight,
        result: None,
        created_at: now,
        ends_at: now,
        expires_at: None,
        send: None,
    }
}

/// The earlier write that holds this one's key. One whose time is up lets go of it.
async fn holder_of_key(tx: &Tx, write: &Write, now: Time) -> store::Result<Option<Write>> {
    let Some(key) = write.key_digest else { return Ok(None) };
    match tx.write_by_key(key).await? {
        Some(earlier) if earlier.expires_at.is_some_and(|expiry| expiry <= now) => {
            tx.free_key(earlier.id).await.map(|()| None)
        }
        earlier => Ok(earlier),
    }
}

async fn reserve(
    cx: &Context,
    db: &Db,
    grant: &Grant,
    spend: Spend,
    now: Time,
) -> store::Result<Result<LedgerEntry, MandateViolation>> {
    let Spend { transfer, repeat } = spend;
    let mandate = Mandate { operator: cx.settings.caps, own: grant.choices.limits };
    let usage = db.usage(grant.principal.hubid, Some(grant.id), now).await?;
    let similar = similar_sends(db, grant.principal.hubid, &transfer, now).await?;
    if let Err(refusal) = check_similar(&similar, repeat, now).and(mandate.check_caps(transfer.amount, usage)) {
        return Ok(Err(refusal));
    }
    Ok(Ok(LedgerEntry {
        needs_approval: mandate.needs_approval(grant.principal.kind, transfer.amount, usage),
        transfer,
        owner: grant.owner,
        client_name: grant.client.client_name.clone(),
        counts_until: now,
    }))
}

pub(super) async fn similar_sends(
    db: &Db,
    hubid: HubId,
    transfer: &Transfer,
    now: Time,
) -> store::Result<Vec<Similar>> {
    let describe = |earlier: Write| Similar {
        id: earlier.id,
        state: state_at(&earlier, now),
        same_purpose: earlier.send.is_some_and(|send| send.transfer.purpose == transfer.purpose),
        created_at: earlier.created_at,
        ended_at: earlier.ends_at,
    };
    let sends = db.sends_like(hubid, transfer, now).await?;
    Ok(sends.into_iter().map(describe).collect())
}
