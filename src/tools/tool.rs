use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{About, Call};
use crate::actions::Spend;
use crate::domain::{Principal, ToolError};

/// A tool holds only what is its own. Scopes, limits, argument checks, idempotency and the audit record belong to
/// the pipeline, so it cannot forget them.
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

    /// Does the work. A write that may have happened must fail with [`ToolError::unknown`].
    fn run(call: &Call, input: Self::Input) -> impl Future<Output = Result<Self::Output, ToolError>> + Send;

    /// The Ven that the pipeline must reserve before `run`.
    #[doc(hidden)]
    fn spend(_: &Call, _: &Self::Input) -> Option<Spend> {
        None
    }

    /// Whether HubID holds the send for an agent's owner.
    #[doc(hidden)]
    fn awaits_owner(_: &Self::Output) -> bool {
        false
    }
}
