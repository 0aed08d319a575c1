//! How a request to a service can fail, and what the model is told of each way.

use http::header::InvalidHeaderValue;

use crate::config::Settings;
use crate::domain::ToolError;

/// HubID's word for a deleted account.
pub const NO_SUCH_ACCOUNT: &str = "user_not_found";

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Service {
    HubId,
    Rates,
    Payments,
    Zeke,
}

impl Service {
    pub fn title(self) -> &'static str {
        match self {
            Self::HubId => "Hub Culture",
            Self::Rates => "The Ven rates service",
            Self::Payments => "The payments service",
            Self::Zeke => "Zeke",
        }
    }

    pub fn is_set_up(self, settings: &Settings) -> bool {
        match self {
            Self::HubId | Self::Rates => true,
            Self::Payments => settings.payments.is_some(),
            Self::Zeke => settings.zeke.is_some(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub service: Service,
    pub cause: Cause,
    /// Whether the request was one that changes something.
    pub was_write: bool,
}

#[derive(Clone, Debug, thiserror::Error, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    #[error("it refused the connector's own key")]
    OurKeyRefused,
    /// The caller's credential was refused. It is a verdict if HubID itself said so, and not a proxy before it.
    #[error("it refused the JWT")]
    JwtRefused { is_verdict: bool },
    #[error("it is limiting our requests")]
    RateLimited { seconds: u64 },
    /// The reason may quote the caller, so it is never logged.
    #[error("it refused with status {status}")]
    Refused { status: u16, reason: String },
    /// No connection opened, so nothing was sent.
    #[error("{0}")]
    Unreached(String),
    /// A time-out or a dropped connection.
    #[error("{0}")]
    Broken(String),
    /// A reply came, and is neither a success nor a refusal.
    #[error(transparent)]
    #[strum(serialize = "broken")]
    Doubtful(Doubt),
    /// JSON that says it succeeded, in a shape that we do not know.
    #[error("its reply has an unexpected shape")]
    UnexpectedShape,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Doubt {
    #[error("status {0}")]
    Status(u16),
    #[error("the reply is not JSON")]
    NotJson,
    #[error("the reply has signs of both success and failure")]
    Contradictory,
    #[error("the reply says neither that it succeeded nor that it failed")]
    NoOutcome,
    /// The reason may quote the caller, so it is never logged.
    #[error("the reply is an error, under a status of success")]
    ErrorWithoutStatus { reason: String },
}

impl Cause {
    /// Whether the request may have been carried out all the same.
    pub fn is_doubtful(&self) -> bool {
        use Cause::*;
        match self {
            Broken(_) | Doubtful(_) | UnexpectedShape => true,
            OurKeyRefused | JwtRefused { .. } | RateLimited { .. } | Refused { .. } | Unreached(_) => false,
        }
    }

    pub(super) fn too_long(most: usize) -> Self {
        Self::Broken(format!("the reply is over {most} bytes"))
    }
}

impl From<reqwest::Error> for Cause {
    fn from(error: reqwest::Error) -> Self {
        // Connecting includes asking a proxy for a tunnel.
        let is_unsent = error.is_builder() || error.is_connect();
        let why = format!("{:#}", anyhow::Error::from(error.without_url()));
        if is_unsent { Self::Unreached(why) } else { Self::Broken(why) }
    }
}

impl From<InvalidHeaderValue> for Cause {
    fn from(error: InvalidHeaderValue) -> Self {
        Self::Unreached(error.to_string())
    }
}

impl Failure {
    /// For a request that proves or renews a credential: whether HubID itself said that it is no good, with a 401 in
    /// JSON or in words that name it. A gateway's 403, a proxy's page and a passing error never say so.
    pub fn is_verdict_on_credential(&self) -> bool {
        match &self.cause {
            Cause::JwtRefused { is_verdict } => *is_verdict,
            Cause::Refused { reason, .. } => reason == NO_SUCH_ACCOUNT,
            _ => false,
        }
    }
}

impl From<Failure> for ToolError {
    fn from(Failure { service, cause, was_write }: Failure) -> Self {
        let service = service.title();
        match cause {
            cause if was_write && cause.is_doubtful() => Self::unknown(),
            Cause::OurKeyRefused => Self::Refused(format!(
                "{service} refused this connector's own credentials. Nothing was done. \
                 The connector's operator must fix its settings."
            )),
            Cause::JwtRefused { .. } => Self::SignedOut,
            Cause::RateLimited { seconds } => Self::RateLimited(seconds),
            Cause::Refused { status: 404, reason } => {
                Self::NotFound(format!("Not found, and nothing was done. {service} says: {reason:?}."))
            }
            Cause::Refused { reason, .. } => Self::Declined { service, reason },
            Cause::Doubtful(Doubt::ErrorWithoutStatus { reason }) => Self::Refused(format!(
                "{service} answered with an error: {reason:?}. Nothing was done; it may pass, so try once more."
            )),
            Cause::UnexpectedShape | Cause::Doubtful(Doubt::NoOutcome) => Self::Unreadable(service),
            Cause::Unreached(_) | Cause::Broken(_) | Cause::Doubtful(_) => Self::Outage(service),
        }
    }
}
