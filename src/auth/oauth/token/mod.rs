//! The token endpoint, with a file for each grant type. Each grant is one transaction, and calls no other service.

mod code;
mod device_code;
mod issue;
mod refresh;
#[cfg(test)]
mod tests;

use std::time::Duration;

use actix_web::HttpResponse;
use strum::VariantArray;

use super::client_auth::authenticate;
use super::error::{Code, OAuthError};
use super::metadata::check_resource;
use super::post::Post;
use crate::config::Settings;
use crate::domain::Time;
use crate::secrets::Digest;
use issue::Tokens;

#[derive(Clone, Copy, PartialEq, Eq, strum::IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum GrantType {
    AuthorizationCode,
    RefreshToken,
    #[strum(serialize = "urn:ietf:params:oauth:grant-type:device_code")]
    DeviceCode,
}

impl GrantType {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn enabled(settings: &Settings) -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied().filter(|grant| match grant {
            Self::AuthorizationCode => true,
            Self::RefreshToken => settings.features.refresh_tokens,
            Self::DeviceCode => settings.features.device_flow,
        })
    }
}

/// Why a grant gave no tokens. It is a value and not an error, because some of these commit a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
enum Denial {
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

type Outcome = Result<Tokens, Denial>;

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

/// Another replica's clock may be a little ahead of ours, which must not make a span of none into some.
fn is_within(span: Duration, start: Time, now: Time) -> bool {
    now.since(start) < span
}

pub async fn exchange(post: Post) -> Result<HttpResponse, OAuthError> {
    let (form, cx) = (post.form()?, post.oauth.cx.clone());
    let asked = form.required("grant_type")?;
    let Some(grant) = GrantType::enabled(&cx.settings).find(|grant| grant.name() == asked) else {
        let enabled: Vec<_> = GrantType::enabled(&cx.settings).map(GrantType::name).collect();
        return Err(OAuthError::new(
            Code::UnsupportedGrantType,
            format!("grant_type must be one of: {}", enabled.join(", ")),
        ));
    };
    let client_id = authenticate(&post, &form).await?.id;
    check_resource(&cx.settings, &form)?;

    let store = &post.oauth.cx.store;
    let outcome = match grant {
        GrantType::AuthorizationCode => {
            let presented = code::Presented::read(client_id, &form)?;
            store.write(move |tx| async move { code::redeem(&cx, &tx, presented).await }).await
        }
        GrantType::RefreshToken => {
            let presented = refresh::Presented::read(client_id, &form)?;
            store.write(move |tx| async move { refresh::rotate(&cx, &tx, presented).await }).await
        }
        GrantType::DeviceCode => {
            let code = Digest::of(form.required("device_code")?);
            store.write(move |tx| async move { device_code::poll(&cx, &tx, &client_id, code).await }).await
        }
    }?;
    if let Err(replay @ (Denial::CodeReplayed | Denial::RefreshReplayed)) = outcome {
        tracing::warn!(grant = grant.name(), "a spent grant came again, so its connection has ended");
        post.oauth.cx.metrics.refresh_replays.inc_by((replay == Denial::RefreshReplayed).into());
        post.oauth.sessions.after_change().await;
    }
    Ok(HttpResponse::Ok().json(outcome?.reply()))
}
