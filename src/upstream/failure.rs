//! How a request to a service can fail, and what the model is told of each way.

use crate::config::Settings;
use crate::domain::ToolError;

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
    /// HubID refused the caller's JWT. `stated` is the status, if it came with an error of HubID's own.
    #[error("it refused the JWT")]
    JwtRefused { stated: Option<u16> },
    #[error("it is limiting our requests")]
    RateLimited { seconds: u64 },
    /// The reason may quote the caller, so it is never logged.
    #[error("it refused with status {status}")]
    Refused { status: u16, reason: String },
    /// No connection opened, so nothing was sent.
    #[error("{0}")]
    Unreached(String),
    /// A time-out, a dropped connection, a server error or a reply that is not JSON.
    #[error("{0}")]
    Broken(String),
    /// JSON that says it succeeded, in a shape that we do not know.
    #[error("its reply has an unexpected shape")]
    UnexpectedShape,
}

impl Failure {
    /// Whether HubID itself said that a JWT or an agent key is no good. A proxy's error page never says so.
    pub fn is_verdict_on_credential(&self) -> bool {
        matches!(
            self.cause,
            Cause::JwtRefused { stated: Some(400 | 401 | 403) } | Cause::Refused { status: 400 | 401 | 403, .. }
        )
    }
}

impl From<Failure> for ToolError {
    fn from(Failure { service, cause, was_write }: Failure) -> Self {
        let service = service.title();
        match cause {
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
            Cause::Broken(_) | Cause::UnexpectedShape if was_write => Self::unknown(),
            Cause::UnexpectedShape => Self::Unreadable(service),
            Cause::Unreached(_) | Cause::Broken(_) => Self::Outage(service),
        }
    }
}
