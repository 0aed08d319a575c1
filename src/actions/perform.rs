//! Takes a write from its claim to its recorded outcome.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use super::audit::{self, AuditEntry};
use super::claim::{Claim, Intent, claim};
use super::lifecycle::enter;
use super::replay;
use crate::context::Context;
use crate::domain::WriteState::{AwaitingOwner, InFlight, NotSent, Refused, Unknown};
use crate::domain::{ToolError, WriteState};
use crate::store::{self, Write};

/// Common clients give a tool 60 s.
pub const CALLER_PATIENCE: Duration = Duration::from_secs(55);

/// A tool's result.
pub struct Done {
    pub json: String,
    /// A send that HubID holds for an agent's owner.
    pub awaits_owner: bool,
}

enum Answer {
    Own(String),
    ReplayOf(Box<Write>),
}

/// Polls `act` only once the claim is committed, and then to its end, even if the caller has gone.
pub async fn perform(
    cx: &Arc<Context>,
    intent: Intent,
    act: impl Future<Output = Result<Done, ToolError>> + Send + 'static,
) -> Result<String, ToolError> {
    let (give_up_at, keyed) = (Instant::now() + CALLER_PATIENCE, intent.key.is_some());
    let task = cx.spawn_tracked({
        let cx = cx.clone();
        async move {
            match audit::commit(&cx, |cx, tx| Box::pin(claim(cx, tx, intent))).await? {
                Claim::Granted(write) => carry_out(&cx, write, act).await.map(Answer::Own),
                Claim::Held(write) => Ok(Answer::Own(write.result.unwrap_or_default())),
                Claim::Duplicate(earlier) => Ok(Answer::ReplayOf(earlier.into())),
                Claim::Refused(refusal) => Err(refusal),
            }
        }
    });
    let answer = timeout_at(give_up_at, async {
        match task.await.unwrap_or_else(|_| Err(ToolError::unknown()))? {
            Answer::Own(json) => Ok(json),
            Answer::ReplayOf(earlier) => replay::when_ended(cx, *earlier).await,
        }
    });
    answer.await.unwrap_or_else(|_| Err(if keyed { replay::still_in_flight() } else { ToolError::unknown() }))
}

/// Makes a write that is stored as in flight, and records how it ended.
pub(super) async fn carry_out(
    cx: &Arc<Context>,
    mut write: Write,
    act: impl Future<Output = Result<Done, ToolError>>,
) -> Result<String, ToolError> {
    let outcome = match write.ends_at.since(cx.now()) {
        // Others already take it for unknown, and an operator may have settled it.
        Duration::ZERO => Err(ToolError::StoreDown),
        time_left => timeout(time_left, act).await.unwrap_or_else(|_| Err(ToolError::unknown())),
    };
    let (state, text) = match &outcome {
        Ok(Done { json, awaits_owner: false }) => (WriteState::Done, json.clone()),
        Ok(Done { json, awaits_owner: true }) => (AwaitingOwner, json.clone()),
        Err(unknown @ ToolError::Unknown(_)) => (Unknown, unknown.to_string()),
        Err(refusal) => (Refused, replay::refusal_text(refusal)),
    };
    let entry = AuditEntry::of(&write, state.name(), &text);
    let result = (write.key_digest.is_some()).then_some(text);
    // After an approval, the key is the only way for the model to learn the outcome.
    if state == Refused && !write.send.as_ref().is_some_and(|send| send.needs_approval) {
        write.key_digest = None;
    }
    enter(&mut write, state, cx.now(), result);
    if state == Unknown {
        tracing::warn!(id = %write.id, tool = write.tool, "the outcome of a write is unknown");
    }

    // If this outlasted the deadline, what we have learnt since still replaces "unknown". Ven that moved also
    // overrules an operator who looked for it too soon.
    let from: &[_] = match state {
        Unknown => &[InFlight],
        Refused => &[InFlight, Unknown],
        _ => &[InFlight, Unknown, NotSent],
    };
    let record = || audit::transition(cx, write.clone(), from, entry.clone());
    match store::retry(cx.write_deadline(), record).await {
        Ok(_) => outcome.map(|done| done.json),
        Err(error) => {
            tracing::error!(%error, id = %write.id, outcome = state.name(), "an outcome was not stored, and will show as unknown");
            Err(ToolError::unknown())
        }
    }
}
