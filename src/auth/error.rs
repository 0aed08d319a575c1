use crate::domain::ToolError;
use crate::secrets::SealError;
use crate::store::StoreError;
use crate::upstream::{Cause, Failure, Service};

/// Why a caller could not be admitted, or has no JWT just now. Nothing was done in their name.
#[derive(Clone, Debug, thiserror::Error)]
pub enum AuthError {
    /// The only one on which a client must sign in again, so only evidence gives it.
    #[error("the token or its connection is unknown, expired or revoked")]
    SignedOut,
    #[error("HubID is not answering")]
    Outage,
    #[error("HubID is limiting renewals for {seconds} seconds")]
    RateLimited { seconds: u64 },
    #[error("HubID refused the connector's own key")]
    OurKeyRefused,
    #[error(transparent)]
    Store(#[from] StoreError),
    /// An encryption key is missing, which is the operator's to fix.
    #[error(transparent)]
    Seal(#[from] SealError),
}

/// Why a request to HubID in a caller's name gave no reply.
#[derive(Clone, Debug)]
pub enum AskError {
    /// It was never sent, or its JWT was refused.
    Auth(AuthError),
    /// What became of the request itself.
    Hubid(Failure),
}

impl AuthError {
    /// A failure that says nothing about the caller's credential.
    pub(super) fn passing(failure: &Failure) -> Self {
        match failure.cause {
            Cause::OurKeyRefused => Self::OurKeyRefused,
            Cause::RateLimited { seconds } => Self::RateLimited { seconds },
            _ => Self::Outage,
        }
    }
}

impl From<AuthError> for AskError {
    fn from(error: AuthError) -> Self {
        Self::Auth(error)
    }
}

impl From<Failure> for AskError {
    fn from(failure: Failure) -> Self {
        Self::Hubid(failure)
    }
}

impl From<AuthError> for ToolError {
    fn from(error: AuthError) -> Self {
        let service = Service::HubId;
        match error {
            AuthError::SignedOut => Self::SignedOut,
            AuthError::Outage => Self::Outage(service.title()),
            AuthError::RateLimited { seconds } => Self::RateLimited(seconds),
            AuthError::OurKeyRefused => Failure { service, cause: Cause::OurKeyRefused, was_write: false }.into(),
            AuthError::Store(error) => error.into(),
            AuthError::Seal(error) => Self::internal(error),
        }
    }
}

impl From<AskError> for ToolError {
    fn from(error: AskError) -> Self {
        match error {
            AskError::Auth(error) => error.into(),
            AskError::Hubid(failure) => failure.into(),
        }
    }
}
