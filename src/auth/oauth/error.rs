//! An OAuth error: its code, its status, and a description that a client's author can act on.

use std::fmt::Display;

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use actix_web::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use serde_json::json;

use crate::auth::limits::Limited;
use crate::http::request::{BodyError, ParamError};
use crate::store::StoreError;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    AccessDenied,
    AuthorizationPending,
    ExpiredToken,
    InvalidClient,
    InvalidClientMetadata,
    InvalidGrant,
    InvalidRedirectUri,
    InvalidRequest,
    InvalidScope,
    InvalidTarget,
    SlowDown,
    TemporarilyUnavailable,
    UnauthorizedClient,
    UnsupportedGrantType,
    UnsupportedResponseType,
}

#[derive(Debug)]
pub struct OAuthError {
    pub code: Code,
    pub description: String,
    status: StatusCode,
    retry_after: Option<u64>,
}

impl OAuthError {
    pub fn new(code: Code, description: impl Display) -> Self {
        let status = match code {
            Code::InvalidClient => StatusCode::UNAUTHORIZED,
            Code::TemporarilyUnavailable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::BAD_REQUEST,
        };
        Self { code, description: description.to_string(), status, retry_after: None }
    }

    pub fn with_status(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub fn into_response(self, tried_basic: bool) -> HttpResponse {
        let mut response = HttpResponse::build(self.status);
        if let Some(seconds) = self.retry_after {
            response.insert_header((RETRY_AFTER, seconds));
        }
        if self.code == Code::InvalidClient && tried_basic {
            response.insert_header((WWW_AUTHENTICATE, r#"Basic realm="hub-mcp""#));
        }
        response.json(json!({ "error": <&str>::from(self.code), "error_description": self.description }))
    }
}

impl From<ParamError> for OAuthError {
    fn from(error: ParamError) -> Self {
        Self::new(Code::InvalidRequest, error)
    }
}

impl From<BodyError> for OAuthError {
    fn from(error: BodyError) -> Self {
        Self::new(Code::InvalidRequest, &error).with_status(error.status())
    }
}

impl From<Limited> for OAuthError {
    fn from(limit: Limited) -> Self {
        let error = Self::new(Code::TemporarilyUnavailable, &limit);
        Self { status: StatusCode::TOO_MANY_REQUESTS, retry_after: Some(limit.seconds), ..error }
    }
}

/// Never `invalid_grant`, on which a client throws its tokens away.
impl From<StoreError> for OAuthError {
    fn from(error: StoreError) -> Self {
        tracing::error!(%error, "the store failed");
        Self {
            retry_after: Some(1),
            ..Self::new(Code::TemporarilyUnavailable, "the server is unavailable just now: try again")
        }
    }
}
