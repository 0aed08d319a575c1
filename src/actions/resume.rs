//! An approval: everything is checked again, and the action is made at once.

use std::sync::Arc;

use super::allowed::{self, Edit};
use super::judge::describe_similar;
use super::perform::{CALLER_PATIENCE, Done, Granted, carry_out};
use super::permission::authorize;
use super::policy::mandate::{Mandate, check_similar, replaces_one_since_found};
use super::{DecisionError, Details, Guardian, Plan};
use crate::context::Context;
use crate::domain::{Cancellation, Party, Subject, Time, ToolError, Ven};
use crate::store::{self, Action, Change, Db, Grant, LedgerEntry, Tx};

/// What an approval also puts on the allowed list.
#[derive(Clone, Default)]
pub struct Allow {
    /// Any that is not in the action's audience is passed over.
    pub subjects: Vec<Subject>,
    /// For each person among them. With none, someone new gets no Ven, and someone listed keeps theirs.
    pub per_24h: Option<Ven>,
}

enum Release {
    Granted(Box<Action>, Box<Details>),
    /// It was decided otherwise, or has just been cancelled.
    Over,
    Failed(DecisionError),
}

/// Releases a held action, at most once, and waits for its outcome. `planned` is its tool's plan, made afresh from the
/// stored arguments. Says whether this approval is the one that released it.
pub async fn approve<F>(
    cx: &Arc<Context>,
    guardian: Guardian,
    action: Action,
    allow: Allow,
    planned: Result<(Plan, impl FnOnce(Granted) -> F + Send + 'static), ToolError>,
) -> Result<bool, DecisionError>
where
    F: Future<Output = Result<Done, ToolError>> + Send + 'static,
{
    let (plan, act) = match planned {
        Ok((plan, act)) => (Ok(plan), Some(act)),
        Err(error) => (Err(error), None),
    };
    let details = Details::of(cx, &action)?;
    let shared = cx.clone();
    let task = cx.spawn_tracked(async move {
        let cx = shared.clone();
        let released = shared
            .store
            .write(move |tx| async move { release(&cx, &tx, guardian, action, details, allow, plan).await });
        match (released.await?, act) {
            (Release::Granted(mut action, mut details), Some(act)) => {
                // However it goes is recorded, and the page shows that.
                let _ = carry_out(&shared, &mut action, &mut details, act).await;
                Ok(true)
            }
            (Release::Failed(error), _) => Err(error),
            _ => Ok(false),
        }
    });
    tokio::time::timeout(CALLER_PATIENCE, task).await.ok().and_then(Result::ok).unwrap_or(Ok(true))
}

async fn release(
    cx: &Context,
    tx: &Tx,
    guardian: Guardian,
    mut action: Action,
    mut details: Details,
    allow: Allow,
    plan: Result<Plan, ToolError>,
) -> store::Result<Release> {
    let hubid = action.principal.hubid;
    tx.lock_hubid(hubid, cx.now()).await?;
    if !guardian.guards(tx, hubid).await? {
        return Ok(Release::Failed(DecisionError::NotFound));
    }
    let now = cx.now();
    let standing = tx.write_standing(action.connection_id, None, &action.tool, now).await?;
    let checked = match (authorize(cx, standing, &action.tool, action.scopes, now), plan) {
        (Err(forbidden), _) => Err(forbidden.into()),
        (Ok(_), Err(ToolError::NoSuchTool)) => Err(Cancellation::ToolOff),
        (Ok(_), Err(ToolError::NotFound(_) | ToolError::BadArgument(_))) => Err(Cancellation::NoLongerPossible),
        (Ok(_), Err(error)) => return Ok(Release::Failed(DecisionError::NotNow(error.cause()))),
        (Ok(_), Ok(plan)) if !details.audience.covers(&plan.audience) => Err(Cancellation::AudienceChanged),
        (Ok(standing), Ok(plan)) => {
            if let Some(send) = &mut action.send {
                // An address may have become someone's while the send waited.
                send.recipient = plan.audience.0.first().and_then(Party::hubid);
            }
            check_mandate(cx, tx, &standing.connection.grant, &action, now).await?.map(|()| plan)
        }
    };
    let plan = match checked {
        Ok(plan) => plan,
        Err(why) => return tx.change_action(&action, Change::Cancel(why), None, now).await.map(|_| Release::Over),
    };

    let shown = std::mem::replace(&mut details.audience, plan.audience);
    details.audience.learn_names(|subject| shown.name_of(subject).map(String::from));
    let approval = Change::Approve { deadline: now + cx.write_deadline() };
    let Some(action) = tx.change_action(&action, approval, Some(details.report(cx, action.id)), now).await? else {
        return Ok(Release::Over);
    };
    let add = |subject| Edit::Add { subject, name: shown.name_of(subject).map(String::from), per_24h: allow.per_24h };
    let additions = shown.subjects().filter(|subject| allow.subjects.contains(subject)).map(add).collect();
    allowed::apply(cx, tx, hubid, additions).await?;
    Ok(Release::Granted(action.into(), details.into()))
}

/// While a send waited, its caps may have been lowered, or one like it may have become unknown or been found.
async fn check_mandate(
    cx: &Context,
    db: &Db,
    grant: &Grant,
    action: &Action,
    now: Time,
) -> store::Result<Result<(), Cancellation>> {
    let Some(send) = &action.send else { return Ok(Ok(())) };
    let hubid = grant.principal.hubid;
    let mut usage = db.usage(hubid, Some(grant.id), None, now).await?;
    // No waiting send counts against this one, or two that do not fit together would block each other.
    for waiting in db.waiting_actions(hubid, now).await? {
        let Some(LedgerEntry { amount, .. }) = waiting.send else { continue };
        usage.by_hubid = usage.by_hubid.less(amount);
        if waiting.connection_id == grant.id {
            usage.by_connection = usage.by_connection.less(amount);
        }
    }
    let mandate = Mandate { operator: cx.settings.caps, own: grant.choices.limits };
    let similar = describe_similar(action, &db.sends_like(hubid, action.fingerprint, send, now).await?, now);
    // The one that it replaces may have stopped counting meanwhile.
    let counted_since = db.sends_like(hubid, action.fingerprint, send, action.created_at).await?;
    if replaces_one_since_found(&describe_similar(action, &counted_since, now), action.created_at) {
        return Ok(Err(Cancellation::AlreadySent));
    }
    let within_caps = mandate.check_caps(send.amount, usage).map_err(|_| Cancellation::OverCap);
    Ok(within_caps.and(check_similar(&similar, true, now).map_err(|_| Cancellation::AfterUnknown)))
}
