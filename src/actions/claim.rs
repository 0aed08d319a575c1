//! The transaction that comes before a write leaves.

use std::time::Duration;

use super::intent::{self, Intent};
use super::judge::{Verdict, judge};
use super::permission::authorize;
use super::{Details, Plan};
use crate::context::Context;
use crate::domain::{ActionState, DAY, Id, MINUTE, Time, ToolError};
use crate::secrets::Purpose;
use crate::store::{self, Action, Grant, KeyHolder, Tx, WriteStanding};

const TIME_TO_APPROVE: Duration = DAY;
/// For this long after an approval, the same call is taken for a question about it.
const AFTER_APPROVAL: Duration = MINUTE.saturating_mul(10);
/// A HubID may make this many times one connection's writes.
const CONNECTIONS_WORTH: i64 = 3;

pub enum Claim {
    /// Stored as in flight, as held, or as refused by a rule.
    New(Box<Action>, Box<Details>),
    /// This call is an earlier one again.
    Duplicate(Box<Action>),
    /// Nothing was stored.
    Rejected(ToolError),
}

/// A plan whose look-ups failed still comes here, since a duplicate is answered without them.
pub async fn claim(cx: &Context, tx: &Tx, intent: Intent, plan: Result<Plan, ToolError>) -> store::Result<Claim> {
    let standing = match admit(cx, tx, &intent).await? {
        Ok(standing) => standing,
        Err(error) => return Ok(Claim::Rejected(error)),
    };
    let now = cx.now();
    let mut action = new_action(cx, &intent, plan.as_ref().ok(), &standing.connection.grant, now);

    if let Some(key) = action.key_digest
        && let Some(KeyHolder { action: earlier, bound_arguments }) = tx.key_holder(key).await?
    {
        if bound_arguments == action.arguments {
            return duplicate(cx, tx, &action, earlier);
        }
        let why = "This idempotency_key was already used with other arguments. This call did nothing: \
                   a new action needs a new key.";
        tx.audit(action.audit_entry(ActionState::Refused.name(), why.into()));
        return Ok(Claim::Rejected(ToolError::Refused(why.into())));
    }

    let similar = match (&action.send, &plan) {
        (Some(send), _) => tx.sends_like(&action, send, now).await?,
        (None, Ok(Plan { one_at_a_time: true, .. })) => tx.open_actions(action.principal.hubid).await?,
        (None, _) => tx.held_like(&action).await?,
    };
    if let Some(twin) = similar.iter().find(|earlier| is_twin(&action, plan.as_ref().ok(), earlier, now)) {
        if let Some(key) = action.key_digest {
            tx.add_alias(key, action.arguments, twin.id, now).await?;
        }
        return duplicate(cx, tx, &action, twin.clone());
    }

    let plan = match plan {
        Ok(plan) => plan,
        Err(error) => return Ok(Claim::Rejected(error)),
    };
    let mut details = Details::new(&plan, intent.arguments, intent.key);
    let (state, ends_at) = match judge(cx, tx, &standing, &action, &plan, &mut details, &similar).await? {
        Verdict::Go => (ActionState::InFlight, now + cx.write_deadline()),
        Verdict::Hold(reason) => {
            action.hold_reason = Some(reason);
            (ActionState::AwaitingMember, now + TIME_TO_APPROVE)
        }
        Verdict::Refuse(why) => {
            // It never had a place under the caps, so it is no part of the ledger.
            action.send = None;
            details.failure = Some(why);
            (ActionState::Refused, now)
        }
    };
    let report = details.report(cx, action.id);
    Ok(Claim::New(tx.start_action(action, state, ends_at, report).await?.into(), details.into()))
}

/// Takes the HubID's lock, checks the right to write, and counts the call against both limits.
async fn admit(cx: &Context, tx: &Tx, intent: &Intent) -> store::Result<Result<WriteStanding, ToolError>> {
    let session = &intent.caller.session;
    let hubid = session.principal.hubid;
    let by_hubid = tx.count_hubid_writes(hubid, 1, cx.now()).await?;
    let now = cx.now();
    let standing = tx.write_standing(session.id, Some(intent.caller.token), intent.tool, now).await?;
    let with_live_token = standing.filter(|standing| standing.tokens > 0);
    let limit = i64::from(cx.settings.per_minute.writes);
    let error = match authorize(cx, with_live_token, intent.tool, intent.scopes, now) {
        Ok(standing) if standing.write_count <= limit && by_hubid <= CONNECTIONS_WORTH * limit => {
            return Ok(Ok(standing));
        }
        Ok(_) => {
            cx.metrics.rate_limited("writes");
            ToolError::RateLimited(now.seconds_left_of_minute())
        }
        Err(forbidden) => forbidden.into(),
    };
    // One connection that keeps being refused must not use up the share of the others.
    tx.count_hubid_writes(hubid, -1, now).await?;
    Ok(Err(error))
}

fn new_action(cx: &Context, intent: &Intent, plan: Option<&Plan>, grant: &Grant, now: Time) -> Action {
    let Intent { tool, scopes, arguments, key, .. } = intent;
    let transfer = plan.and_then(|plan| plan.transfer.as_ref());
    let recipient = plan.and_then(|plan| plan.audience.0.first());
    Action {
        id: Id::generate(),
        tool: (*tool).into(),
        scopes: *scopes,
        principal: grant.principal,
        connection_id: grant.id,
        owner: grant.owner,
        client_name: grant.client.client_name.clone(),
        client_claim: grant.client.client_claim.clone(),
        key_digest: key.as_ref().map(|key| intent::key_digest(cx, grant.principal.hubid, tool, key)),
        arguments: cx.digests.digest(Purpose::AuditField, &[arguments, key.as_deref().unwrap_or_default()]),
        fingerprint: intent::fingerprint(cx, tool, arguments, transfer),
        sealed: None,
        state: ActionState::InFlight,
        hold_reason: None,
        cancellation: None,
        created_at: now,
        approved_at: None,
        ends_at: now,
        send: transfer.map(|transfer| intent::ledger_entry(cx, transfer, recipient)),
    }
}

/// Whether a call, under another key or none, asks again for an action that is held or was just approved.
fn is_twin(action: &Action, plan: Option<&Plan>, earlier: &Action, now: Time) -> bool {
    let is_meant_again = plan.and_then(|plan| plan.transfer.as_ref()).is_some_and(|transfer| transfer.repeat);
    if earlier.fingerprint != action.fingerprint || is_meant_again {
        return false;
    }
    let state = earlier.state_at(now);
    let is_just_approved = earlier.approved_at.is_some_and(|at| now < at + AFTER_APPROVAL) && state.may_take_effect();
    let is_in_the_way = state == ActionState::InFlight && plan.is_some_and(|plan| plan.one_at_a_time);
    is_in_the_way || (earlier.connection_id == action.connection_id && (earlier.is_waiting(now) || is_just_approved))
}

fn duplicate(cx: &Context, tx: &Tx, call: &Action, earlier: Action) -> store::Result<Claim> {
    tx.audit(call.audit_entry("replayed", Details::of(cx, &earlier)?.outcome().into()));
    Ok(Claim::Duplicate(earlier.into()))
}
