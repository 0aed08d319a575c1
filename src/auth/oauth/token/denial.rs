use crate::auth::oauth::error::{Code, OAuthError};

/// Why a grant gave no tokens. It is a value and not an error, because some of these commit a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Denial {
    #[error("the code is unknown or expired, or was issued to another client")]
    DeadCode,
    #[error("code_verifier does not match the code_challenge")]
    WrongVerifier,
    #[error("redirect_uri differs from the one in the authorization request")]
    WrongRedirectUri,
    #[error("the code was already used, so the connection that it made has ended: sign in again")]
    CodeReplayed,
    #[error("the refresh token is unknown, expired or revoked, or was issued to another client: sign in again")]
    DeadRefreshToken,
    #[error("the refresh token was already used, so its connection has ended: sign in again")]
    RefreshReplayed,
    #[error("the connection holds none of the scopes asked for: leave scope out, or sign in again")]
    ScopeNotHeld,
    #[error("the device code is unknown or used, or was issued to another client")]
    DeadDeviceCode,
    #[error("the device code has expired: start again")]
    DeviceCodeExpired,
    #[error("the user has not decided yet")]
    Pending,
    #[error("polling too fast: wait the interval between polls")]
    TooFast,
    #[error("the user denied the request")]
    Denied,
}

impl From<Denial> for OAuthError {
    fn from(denial: Denial) -> Self {
        use Denial::*;
        let code = match denial {
            DeadCode | WrongVerifier | WrongRedirectUri | CodeReplayed => Code::InvalidGrant,
            DeadRefreshToken | RefreshReplayed | DeadDeviceCode => Code::InvalidGrant,
            ScopeNotHeld => Code::InvalidScope,
            DeviceCodeExpired => Code::ExpiredToken,
            Pending => Code::AuthorizationPending,
            TooFast => Code::SlowDown,
            Denied => Code::AccessDenied,
        };
        Self::new(code, denial)
    }
}
