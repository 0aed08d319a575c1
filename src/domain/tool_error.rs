/// Why a tool call gave no result.
///
/// The text of those up to `Unknown` is shown to the model, so it says what to do next and holds nothing that a stranger
/// wrote. Every variant but `Unknown` promises that nothing was done.
#[derive(Clone, Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum ToolError {
    /// Names the argument and its rule.
    #[error("{0}. Nothing was done: correct the arguments and call again.")]
    BadArgument(String),
    /// The same call would fail again.
    #[error("{0}")]
    Refused(String),
    /// A service understood the request, and said no.
    #[error("{service} refused: {reason:?}. Nothing was done. The same call is refused for as long as that holds.")]
    Declined {
        /// As a person would name it.
        service: &'static str,
        /// In the service's own words.
        reason: String,
    },
    /// An id names nothing.
    #[error("{0}")]
    NotFound(String),
    /// Holds the seconds to wait.
    #[error("Rate limit reached, so this call did nothing. Wait {0} seconds, then repeat it unchanged.")]
    RateLimited(u64),
    /// Names the service that failed. The same call may work later.
    #[error("{0} is not answering properly just now. Nothing was done; try again shortly.")]
    Outage(&'static str),
    /// Names a service whose reply has a shape that we do not know.
    #[error("{0} answered in a shape that this connector cannot read. Nothing was done. Tell its operator.")]
    Unreadable(&'static str),
    /// A write that may have happened. Its idempotency key is never acted on again.
    #[error("{0}")]
    Unknown(String),
    /// The client must sign in again.
    #[error("the connection is not signed in")]
    SignedOut,
    /// The token lacks the tool's scope.
    #[error("the token lacks the tool's scope")]
    MissingScope,
    /// The tool is unknown or switched off.
    #[error("no such tool")]
    NoSuchTool,
    /// The database does not answer.
    #[error("the database is unavailable")]
    StoreDown,
    /// A fault of ours. The client is given no detail, so log the cause.
    #[error("internal error")]
    Internal,
}

impl ToolError {
    /// A write whose outcome was lost.
    pub fn unknown() -> Self {
        Self::Unknown("Do not repeat this call. Its outcome is unknown: it may have gone through.".into())
    }

    /// A write that has not ended yet.
    pub(crate) fn still_in_flight() -> Self {
        let text = "Do not repeat this call under a new key: actions_list gives its outcome. \
                    It is still in flight, and may have gone through.";
        Self::Unknown(text.into())
    }

    /// What went wrong, without the advice, which may not hold for whoever reads it later.
    pub(crate) fn cause(&self) -> String {
        use ToolError::*;
        match self {
            BadArgument(text) => format!("{text}."),
            Refused(text) | NotFound(text) | Unknown(text) => text.clone(),
            Declined { service, reason } => format!("{service} refused: {reason:?}."),
            RateLimited(seconds) => format!("Too many requests were being made, and the wait was {seconds} seconds."),
            Outage(service) => format!("{service} was not answering properly."),
            Unreadable(service) => format!("{service} answered in a shape that this connector cannot read."),
            SignedOut => "Hub Culture no longer accepts this connection's sign-in.".into(),
            MissingScope | NoSuchTool | StoreDown | Internal => "The connector could not make the call.".into(),
        }
    }

    /// An id or a name that leads nowhere.
    pub fn not_found() -> Self {
        Self::NotFound("Not found, and nothing was done.".into())
    }

    /// Logs a fault of ours, and keeps its detail from the client.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "a tool call failed");
        Self::Internal
    }

    /// Whether the model is shown its text. The others are answered by the protocol, with a status or a code.
    pub(crate) fn is_for_the_model(&self) -> bool {
        use ToolError::*;
        match self {
            BadArgument(_)
            | Refused(_)
            | Declined { .. }
            | NotFound(_)
            | RateLimited(_)
            | Outage(_)
            | Unreadable(_)
            | Unknown(_) => true,
            SignedOut | MissingScope | NoSuchTool | StoreDown | Internal => false,
        }
    }

    /// An argument that breaks a rule which its schema cannot state.
    pub fn bad_argument(name: &str, rule: impl std::fmt::Display) -> Self {
        Self::BadArgument(format!("{name}: {rule}"))
    }
}
