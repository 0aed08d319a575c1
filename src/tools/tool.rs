//! Two ways to write a tool as a type.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::permit::Permit;
use super::{About, Call};
use crate::actions::Plan;
use crate::domain::{Audience, Principal, ToolError};

/// A tool holds only what is its own. Scopes, limits, argument checks, idempotency, the guard and the audit record
/// belong to the pipeline, so it cannot forget them.
pub trait Tool: 'static {
    /// Its name, scope and kind, and what a model is told of it.
    const ABOUT: About;
    /// The arguments. Their schema comes from this type, doc comments and `schemars` bounds included, and is
    /// enforced before `run` is called.
    type Input: DeserializeOwned + JsonSchema + Send;
    /// The result, which must be a JSON object. A field that it does not name cannot reach a client.
    type Output: Serialize + JsonSchema;

    /// Whether this principal sees the tool at all.
    fn available_to(_: Principal) -> bool {
        true
    }

    /// Refuses a call for its arguments, before anything is claimed or sent.
    fn check(_: Principal, _: &Self::Input) -> Result<(), ToolError> {
        Ok(())
    }

    /// For a write that brings its arguments to other people: who they are. The guard then holds the call unless all
    /// of them are on the caller's allowed list.
    fn audience(_: &Self::Input) -> Option<Audience> {
        None
    }

    /// Does the work. A write that may have happened must fail with [`ToolError::unknown`].
    fn run(call: &Call, input: Self::Input) -> impl Future<Output = Result<Self::Output, ToolError>> + Send;
}

/// A built-in tool that writes to a service. Only its plan gets it a [`Permit`], so it cannot leave out its audience.
pub trait WriteTool: 'static {
    const ABOUT: About;
    type Input: DeserializeOwned + JsonSchema + Send;
    type Output: Serialize + JsonSchema;

    /// Refuses a call for its arguments, before anything is looked up or claimed.
    fn check(_: Principal, _: &Self::Input) -> Result<(), ToolError> {
        Ok(())
    }

    /// Finds out whom the write would reach, and completes its input. It runs again when a held call is approved.
    fn plan(call: &Call, input: &mut Self::Input) -> impl Future<Output = Result<Plan, ToolError>> + Send;

    fn run(permit: &Permit, input: Self::Input) -> impl Future<Output = Result<Self::Output, ToolError>> + Send;
}
