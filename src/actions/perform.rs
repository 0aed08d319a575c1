//! Takes an action from its claim to its recorded outcome.

use std::sync::Arc;
use std::time::Duration;

use serde_json::value::RawValue;
use tokio::time::{Instant, timeout, timeout_at};

use super::claim::{Claim, claim};
use super::naming::name_audience;
use super::outcome::{Answer, Listener};
use super::{Details, Intent, Plan, reconcile, settle};
use crate::auth::{Auth, Caller};
use crate::context::Context;
use crate::domain::ActionState::{self, AwaitingMember, AwaitingOwner, InFlight, NotSent, Refused, Unknown};
use crate::domain::{Audience, Id, ToolError};
use crate::store::{self, Action, Change};

/// Common clients give a tool 60 s.
pub const CALLER_PATIENCE: Duration = Duration::from_secs(55);

/// The right to make one action's requests, which only a committed claim or approval gives.
pub struct Granted {
    pub action_id: Id,
    pub audience: Audience,
}

/// A tool's result.
pub struct Done {
    pub json: String,
    /// Done, unless Mandala holds it for an agent's owner, or none of its requests is known to have worked.
    pub state: ActionState,
    /// What a write of several requests left undone, in words for its guardian.
    pub shortfall: Option<String>,
}

enum Performed {
    Own(Answer),
    Duplicate(Box<Action>),
}

/// Calls `act` only once the claim is committed, and then polls it to its end, even if the caller has gone.
pub async fn perform<F>(
    auth: &Arc<Auth>,
    intent: Intent,
    planned: Result<(Plan, impl FnOnce(Granted) -> F + Send + 'static), ToolError>,
    listener: Listener,
    give_up_at: Instant,
) -> Result<Answer, ToolError>
where
    F: Future<Output = Result<Done, ToolError>> + Send + 'static,
{
    let caller = intent.caller.clone();
    let task = auth.cx.spawn_tracked(claim_and_act(auth.clone(), intent, planned, listener));
    let answer = timeout_at(give_up_at, async {
        match task.await.unwrap_or_else(|_| Err(ToolError::unknown()))? {
            Performed::Own(answer) => Ok(answer),
            Performed::Duplicate(earlier) => replay(auth, &caller, *earlier, listener).await,
        }
    });
    answer.await.unwrap_or_else(|_| Err(ToolError::still_in_flight()))
}

async fn claim_and_act<F: Future<Output = Result<Done, ToolError>>>(
    auth: Arc<Auth>,
    intent: Intent,
    planned: Result<(Plan, impl FnOnce(Granted) -> F), ToolError>,
    listener: Listener,
) -> Result<Performed, ToolError> {
    let (plan, act) = match planned {
        Ok((plan, act)) => (Ok(plan), Some(act)),
        Err(error) => (Err(error), None),
    };
    let session = intent.caller.session.clone();
    let cx = auth.cx.clone();
    let claimed =
        auth.cx.store.write_for(session.principal.hubid, move |tx| async move { claim(&cx, &tx, intent, plan).await });
    let (mut action, mut details) = match claimed.await? {
        Claim::New(action, details) => (*action, *details),
        Claim::Duplicate(earlier) => return Ok(Performed::Duplicate(earlier)),
        Claim::Rejected(error) => return Err(error),
    };
    let mut outcome = Ok(());
    if let (InFlight, Some(act)) = (action.state, act) {
        outcome = carry_out(&auth.cx, &mut action, &mut details, act).await;
    }
    name_audience(&auth, &session, &action, &mut details).await;
    match outcome {
        Ok(()) => listener.first_answer(&auth.cx, &action, &details).map(Performed::Own),
        Err(error) => Err(listener.about(&action, error)),
    }
}

/// Makes an action that is stored as in flight, and records how it ended. The error is the tool's own.
pub(super) async fn carry_out<F: Future<Output = Result<Done, ToolError>>>(
    cx: &Arc<Context>,
    action: &mut Action,
    details: &mut Details,
    act: impl FnOnce(Granted) -> F,
) -> Result<(), ToolError> {
    let granted = Granted { action_id: action.id, audience: details.audience.clone() };
    let outcome = match action.ends_at.since(cx.now()) {
        // Others already take it for unknown, and someone may have settled it.
        Duration::ZERO => Err(ToolError::StoreDown),
        time_left => timeout(time_left, act(granted)).await.unwrap_or_else(|_| Err(ToolError::unknown())),
    };
    let state = match &outcome {
        Ok(done) => done.state,
        Err(ToolError::Unknown(_)) => Unknown,
        Err(_) => Refused,
    };
    details.failure = match &outcome {
        Ok(done) => done.shortfall.clone(),
        Err(error) => (state == Refused).then(|| error.cause()),
    };
    let outcome = outcome.map(|done| details.result = RawValue::from_string(done.json).ok());
    if state == Unknown {
        tracing::warn!(id = %action.id, tool = action.tool, "the outcome of a write is unknown");
    }

    let now = cx.now();
    let record = || {
        let action = action.clone();
        let report = details.report(cx, action.id);
        cx.store.write_for(action.principal.hubid, move |tx| async move {
            tx.change_action(&action, Change::Finish(state), Some(report), now).await
        })
    };
    match store::retry(cx.write_deadline(), record).await {
        Ok(Some(recorded)) => *action = recorded,
        // An earlier try was committed after all, or the deadline came first.
        Ok(None) => action.state = state,
        Err(error) => {
            tracing::error!(%error, id = %action.id, outcome = state.name(), "an outcome was not stored, and will show as unknown");
            // These are stored again with any names that are learnt.
            details.result = None;
            return Err(ToolError::unknown());
        }
    }
    outcome
}

/// What a repeated call gives: the first call's outcome, as it now stands.
async fn replay(auth: &Arc<Auth>, caller: &Caller, earlier: Action, listener: Listener) -> Result<Answer, ToolError> {
    let cx = &auth.cx;
    let mut action = follow(cx, earlier, |state| state == InFlight).await?;
    if action.send.is_some() && matches!(action.state, Unknown | NotSent) {
        reconcile::while_caller_waits(auth, &caller.session, vec![action.clone()]).await;
        // The timer or an operator may have settled it meanwhile, too.
        if let Ok(Some(current)) = cx.store.action(action.id).await {
            action = current;
        }
    }
    let mut details = Details::of(cx, &action)?;
    // The first call learns the recipient's name only after it has stored the outcome.
    if action.send.is_some() && matches!(action.state, ActionState::Done | AwaitingOwner) {
        name_audience(auth, &caller.session, &action, &mut details).await;
    }
    listener.replay(cx, &action, &details)
}

/// The outcome of one of the caller's held actions, once it has been decided or `patience` has run out.
pub async fn await_decision(
    cx: &Arc<Context>,
    caller: &Caller,
    id: Id,
    patience: Duration,
    listener: Listener,
) -> Result<Answer, ToolError> {
    let own = async || {
        let action = cx.store.action(id).await?.filter(|action| action.connection_id == caller.session.id);
        action.ok_or_else(ToolError::not_found)
    };
    let decided = follow(cx, own().await?, |state| matches!(state, AwaitingMember | InFlight));
    let action = match timeout(patience, decided).await {
        Ok(action) => action?,
        Err(_) => follow(cx, own().await?, |_| false).await?,
    };
    listener.later_answer(cx, &action, &Details::of(cx, &action)?)
}

/// Polls the store, less and less often, since the action may be in another process's hands.
async fn follow(cx: &Arc<Context>, mut action: Action, is_open: fn(ActionState) -> bool) -> store::Result<Action> {
    let mut pause = Duration::from_millis(5);
    loop {
        if action.state_at(cx.now()) != action.state {
            // Stored before it is told: a replica whose clock is behind could otherwise still release it.
            settle::record_lapse(cx, action.clone()).await?;
        } else if !is_open(action.state) {
            return Ok(action);
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(Duration::from_millis(250));
        if let Ok(Some(latest)) = cx.store.action(action.id).await {
            action = latest;
        }
    }
}
