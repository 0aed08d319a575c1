//! What a repeated key gives: the first call's result, as it now stands.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::value::RawValue;

use super::ledger::record_lapse;
use super::lifecycle::state_at;
use crate::context::Context;
use crate::domain::{ToolError, WriteState};
use crate::store::Write;

/// The first call may be in another process, so the store is polled, less and less often.
pub async fn when_ended(cx: &Arc<Context>, mut write: Write) -> Result<String, ToolError> {
    let mut pause = Duration::from_millis(5);
    loop {
        match (write.state, state_at(&write, cx.now())) {
            (_, WriteState::InFlight) => {}
            // Stored before it is told: a replica whose clock is behind could otherwise still release the send.
            (WriteState::AwaitingMember, WriteState::Expired) => record_lapse(cx, write.clone()).await?,
            (_, state) => return result_of(write, state),
        }
        tokio::time::sleep(pause).await;
        pause = (pause * 2).min(Duration::from_millis(250));
        if let Ok(Some(latest)) = cx.store.write_by_id(write.id).await {
            write = latest;
        }
    }
}

fn result_of(write: Write, state: WriteState) -> Result<String, ToolError> {
    let not_sent =
        |why: &str| Err(ToolError::Refused(format!("{why} No Ven moved. A new send needs a new idempotency_key.")));
    let result = write.result.unwrap_or_default();
    match state {
        WriteState::Done | WriteState::AwaitingMember | WriteState::AwaitingOwner => marked_as_replay(&result),
        WriteState::InFlight => Err(still_in_flight()),
        WriteState::Unknown => Err(ToolError::unknown()),
        WriteState::Refused if write.key_digest.is_some() => {
            not_sent(&format!("It was approved, but failed: {result}"))
        }
        WriteState::Refused => Err(ToolError::Refused(result)),
        WriteState::Denied => not_sent("The member denied this send."),
        WriteState::Expired => not_sent("The member did not approve this send within an hour."),
        WriteState::Cancelled => not_sent("This send was cancelled: its connection was no longer allowed to make it."),
        WriteState::NotSent => not_sent("The operator found that this send never went through."),
    }
}

fn marked_as_replay(result: &str) -> Result<String, ToolError> {
    let mut fields: BTreeMap<&str, &RawValue> = serde_json::from_str(result).or(Err(ToolError::unknown()))?;
    fields.insert("replayed", RawValue::TRUE);
    serde_json::to_string(&fields).or(Err(ToolError::unknown()))
}

pub fn still_in_flight() -> ToolError {
    let text = "For its outcome, repeat this call with the same idempotency_key, never with a new one. \
                It is still in flight, and may have gone through.";
    ToolError::Unknown(text.into())
}

/// A failure in words that a model may read later.
pub fn refusal_text(error: &ToolError) -> String {
    match error {
        ToolError::SignedOut => "Hub Culture no longer accepts this connection's sign-in. Nothing was done.".into(),
        error if error.is_for_the_model() => error.to_string(),
        _ => "The connector could not make the call. Nothing was done.".into(),
    }
}
