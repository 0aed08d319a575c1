use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Call;
use crate::actions::Spend;
use crate::domain::{Principal, Scope, ToolError};
use crate::upstream::Service;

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

/// What a tool does to the world. Clients see it as annotations, and all but `Read` take the write path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Changes nothing.
    Read,
    /// Adds something each time.
    Write,
    /// Adds something, but once only for the same arguments.
    IdempotentWrite,
    /// Overwrites, removes or spends something, once only for the same arguments.
    Destructive,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Key {
    NotTaken,
    Optional,
    Required,
}

/// A tool's declaration.
#[derive(Clone, Copy)]
pub struct About {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) description: &'static str,
    pub(crate) scope: Scope,
    pub(crate) kind: Kind,
    pub(crate) key: Key,
    pub(crate) service: Service,
    pub(crate) untrusted_text: bool,
    pub(crate) streams: bool,
    ids_from: Option<&'static str>,
    shown_by: Option<&'static str>,
}

impl About {
    /// `name` is 1 to 64 letters, digits and underscores. `title` is for people.
    pub const fn new(name: &'static str, title: &'static str, scope: Scope, kind: Kind) -> Self {
        Self {
            name,
            title,
            description: "",
            scope,
            kind,
            key: Key::NotTaken,
            service: Service::HubId,
            untrusted_text: false,
            streams: false,
            ids_from: None,
            shown_by: None,
        }
    }

    /// For a model that must choose: what the tool gives, and when another is the right one.
    pub const fn describe(self, description: &'static str) -> Self {
        Self { description, ..self }
    }

    /// The result holds text that other people wrote, so the description warns against obeying it.
    pub const fn with_untrusted_text(self) -> Self {
        Self { untrusted_text: true, ..self }
    }

    /// The write takes an `idempotency_key`. The pipeline adds the argument, and replays a repeated call.
    pub const fn with_optional_key(self) -> Self {
        Self { key: Key::Optional, ..self }
    }

    /// As [`Self::with_optional_key`], and a call without one is refused.
    pub const fn with_required_key(self) -> Self {
        Self { key: Key::Required, ..self }
    }

    /// The tool that lists valid ids, for a "not found" error to name.
    pub const fn ids_from(self, tool: &'static str) -> Self {
        Self { ids_from: Some(tool), ..self }
    }

    /// The tool that shows whether this write happened, for an unknown outcome to name.
    pub const fn shown_by(self, tool: &'static str) -> Self {
        Self { shown_by: Some(tool), ..self }
    }

    /// The tool is off unless this service is set up.
    pub(crate) const fn needs(self, service: Service) -> Self {
        Self { service, ..self }
    }

    /// The tool may take minutes, and reports progress meanwhile.
    pub(crate) const fn streaming(self) -> Self {
        Self { streams: true, ..self }
    }

    /// Adds to an error the tool that helps with it.
    pub(crate) fn advise(&self, error: ToolError) -> ToolError {
        match (error, self.ids_from, self.shown_by) {
            (ToolError::NotFound(text), Some(tool), _) => {
                ToolError::NotFound(format!("{text} {tool} gives valid ids."))
            }
            (ToolError::Unknown(text), _, Some(tool)) => {
                ToolError::Unknown(format!("{text} {tool} shows whether it did."))
            }
            (error, ..) => error,
        }
    }
}
