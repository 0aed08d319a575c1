//! The transaction that comes before a write leaves.

use std::time::Duration;

use futures_util::future::try_join;

use super::history::{History, Marks};
use super::intent::Intent;
use super::judge::{Verdict, judge};
use super::permission::authorize;
use super::{Details, Plan};
use crate::context::Context;
use crate::domain::{ActionState, DAY, Id, MINUTE, Party, Time, ToolError};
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
    let session = &intent.caller.session;
    let hubid = session.principal.hubid;
    // This takes the HubID's lock, so the reads must come after it.
    let hubid_writes = tx.count_hubid_writes(hubid, 1, cx.now()).await?;
    let now = cx.now();
    let marks = Marks::of(cx, &intent, plan.as_ref().ok());
    let (standing, mut history) = try_join(
        tx.write_standing(session.id, Some(intent.caller.token), intent.tool, now),
        History::read(tx, &intent, plan.as_ref().ok(), &marks, now),
    )
    .await?;
    let standing = match admit(cx, &intent, standing, hubid_writes, now) {
        Ok(standing) => standing,
        Err(error) => {
            // One connection that keeps being refused must not use up the share of the others.
            tx.count_hubid_writes(hubid, -1, now).await?;
            return Ok(Claim::Rejected(error));
        }
    };
    let mut action = new_action(cx, &intent, marks, &standing.connection.grant, now);

    if let Some(KeyHolder { action: earlier, bound_arguments }) = history.key_holder.take() {
        if bound_arguments == action.arguments {
            return Ok(duplicate(cx, tx, &action, earlier));
        }
        let why = "This idempotency_key was already used with other arguments. This call did nothing: \
                   a new action needs a new key.";
        tx.audit(action.audit_entry(ActionState::Refused.name(), why.into()));
        return Ok(Claim::Rejected(ToolError::Refused(why.into())));
    }

    for twin in history.similar.iter().filter(|earlier| is_twin(&action, plan.as_ref().ok(), earlier, now)) {
        if is_overwritten(tx, plan.as_ref().ok(), twin).await? {
            continue;
        }
        if let Some(key) = action.key_digest {
            tx.add_alias(key, action.arguments, twin.id, now).await?;
        }
        return Ok(duplicate(cx, tx, &action, twin.clone()));
    }

    let plan = match plan {
        Ok(plan) => plan,
        Err(error) => return Ok(Claim::Rejected(error)),
    };
    let mut details = Details::new(&plan, intent.arguments, intent.key);
    let (state, ends_at) = match judge(cx, tx, &standing, &action, &plan, &mut details, &history).await? {
        Verdict::Go => (ActionState::InFlight, now + cx.write_deadline()),
        Verdict::Hold(reason) => {
            action.hold_reason = Some(reason);
            (ActionState::AwaitingMember, now + TIME_TO_APPROVE)
        }
        Verdict::Refuse { why, advice } => {
            // It never had a place under the caps, so it is no part of the ledger.
            action.send = None;
            details.failure = Some(why);
            details.advice = Some(advice);
            (ActionState::Refused, now)
        }
    };
    let report = details.report(cx, action.id);
    Ok(Claim::New(tx.start_action(action, state, ends_at, report).await?.into(), details.into()))
}

/// Checks the right to write, and both limits. The counts include this call.
fn admit(
    cx: &Context,
    intent: &Intent,
    standing: Option<WriteStanding>,
    hubid_writes: i64,
    now: Time,
) -> Result<WriteStanding, ToolError> {
    let with_live_token = standing.filter(|standing| standing.tokens > 0);
    let standing = authorize(cx, with_live_token, intent.tool, intent.scopes, now)?;
    let limit = i64::from(cx.settings.per_minute.writes);
    if standing.write_count > limit || hubid_writes > CONNECTIONS_WORTH * limit {
        cx.metrics.rate_limited("writes");
        return Err(ToolError::RateLimited(now.seconds_left_of_minute()));
    }
    Ok(standing)
}

fn new_action(cx: &Context, intent: &Intent, marks: Marks, grant: &Grant, now: Time) -> Action {
    let Intent { tool, scopes, arguments, key, .. } = intent;
    Action {
        id: Id::generate(),
        tool: (*tool).into(),
        scopes: *scopes,
        principal: grant.principal,
        connection_id: grant.id,
        owner: grant.owner,
        client_name: grant.client.client_name.clone(),
        client_claim: grant.client.client_claim.clone(),
        key_digest: marks.key_digest,
        arguments: cx.digests.digest(Purpose::AuditField, &[arguments, key.as_deref().unwrap_or_default()]),
        fingerprint: marks.fingerprint,
        sealed: None,
        state: ActionState::InFlight,
        hold_reason: None,
        cancellation: None,
        created_at: now,
        approved_at: None,
        ends_at: now,
        send: marks.send,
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

/// A status that has been replaced since is being asked for anew, and not asked about.
async fn is_overwritten(tx: &Tx, plan: Option<&Plan>, twin: &Action) -> store::Result<bool> {
    let sets_status = plan.is_some_and(|plan| plan.audience == Party::StatusLine.into());
    Ok(sets_status && twin.state == ActionState::Done && tx.has_later_action(twin).await?)
}

fn duplicate(cx: &Context, tx: &Tx, call: &Action, earlier: Action) -> Claim {
    match Details::of(cx, &earlier) {
        Ok(details) => {
            tx.audit(call.audit_entry("replayed", details.outcome().into()));
            Claim::Duplicate(earlier.into())
        }
        // An error would also fail the others' writes that share this transaction.
        Err(error) => Claim::Rejected(error.into()),
    }
}
