//! The only way for a tool to write to a service, and the record of what its requests may have done.

use std::ops::Deref;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Call;
use crate::actions::{Done, Granted};
use crate::domain::{ActionState, Audience, Id, ToolError};
use crate::upstream::hubid::Request;
use crate::upstream::{Lenient, Reply};

/// A call whose action has been claimed, or approved.
pub struct Permit {
    call: Call,
    granted: Granted,
    /// Requests that have begun, less those known to have done nothing.
    effects: AtomicUsize,
    /// Set if a result does not mean that the action is done.
    state: OnceLock<ActionState>,
    shortfall: OnceLock<String>,
}

impl Permit {
    pub(super) fn new(call: Call, granted: Granted) -> Self {
        Self { call, granted, effects: AtomicUsize::new(0), state: OnceLock::new(), shortfall: OnceLock::new() }
    }

    pub fn action_id(&self) -> Id {
        self.granted.action_id
    }

    /// As the guard was told it.
    pub fn audience(&self) -> &Audience {
        &self.granted.audience
    }

    /// A write is done once HubID says so, whether or not the reply holds any data.
    pub async fn write<T: Lenient + Default>(&self, request: Request<T>) -> Result<T, ToolError> {
        Ok(self.send(request).await?.data.found().unwrap_or_default())
    }

    pub async fn send<T: Lenient>(&self, request: Request<T>) -> Result<Reply<T>, ToolError> {
        self.track(self.auth().credentials.ask(&self.session, &request)).await
    }

    /// Makes a request that changes something. It counts from its start, in case it is dropped halfway.
    pub async fn track<T>(
        &self,
        request: impl Future<Output = Result<T, impl Into<ToolError>>>,
    ) -> Result<T, ToolError> {
        self.effects.fetch_add(1, Relaxed);
        let outcome = request.await.map_err(Into::into);
        if outcome.as_ref().is_err_and(|error| !matches!(error, ToolError::Unknown(_))) {
            self.effects.fetch_sub(1, Relaxed);
        }
        outcome
    }

    /// Says that Mandala holds this send for the agent's owner.
    pub fn leave_with_owner(&self) {
        self.state.get_or_init(|| ActionState::AwaitingOwner);
    }

    /// Says that none of the requests is known to have worked, though some may have.
    pub fn leave_in_doubt(&self) {
        self.state.get_or_init(|| ActionState::Unknown);
    }

    /// Tells the guardian what a partial success left undone.
    pub fn fall_short(&self, words: String) {
        self.shortfall.get_or_init(|| words);
    }

    /// After one request that may have had an effect, no error can say that nothing was done, or free the key.
    pub(super) fn conclude(&self, result: Result<String, ToolError>) -> Result<Done, ToolError> {
        match result {
            Ok(json) => Ok(Done {
                json,
                state: self.state.get().copied().unwrap_or(ActionState::Done),
                shortfall: self.shortfall.get().cloned(),
            }),
            Err(error @ ToolError::Unknown(_)) => Err(error),
            Err(_) if self.effects.load(Relaxed) > 0 => Err(ToolError::Unknown(
                "Do not repeat this call. It failed partway, and some of it may have gone through.".into(),
            )),
            Err(error) => Err(error),
        }
    }
}

impl Deref for Permit {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.call
    }
}
