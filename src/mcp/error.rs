//! Every way in which `/mcp` refuses a request, mapped once to its status, code and headers.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use actix_web::http::header::{ALLOW, HeaderName, RETRY_AFTER, WWW_AUTHENTICATE};
use rmcp::model::{ErrorCode, ErrorData};
use serde_json::json;

use super::reply;
use super::version::Version;
use crate::auth::credentials::Caller;
use crate::auth::limits::Limited;
use crate::config::Settings;
use crate::domain::{Scopes, ToolError};
use crate::http::request::BodyError;
use crate::tools::RegisteredTool;

#[derive(Debug, thiserror::Error)]
pub enum McpError {
    #[error("this server needs a bearer token: the WWW-Authenticate header says where to get one")]
    NoToken,
    #[error("the token is unknown, expired or revoked: refresh it, or sign in again")]
    DeadToken,
    /// Holds the token's scopes and the tool's, since an older client asks for exactly the list that it is given.
    #[error("the token lacks this tool's scope: connect again, and allow it")]
    MissingScope(Scopes),
    #[error(transparent)]
    Limited(#[from] Limited),
    #[error("only POST is served: there are no sessions, and no stream to listen on")]
    NotPost,
    #[error("Accept must admit application/json")]
    NotAcceptable,
    #[error("Content-Type must be application/json")]
    NotJsonType,
    #[error(transparent)]
    Body(#[from] BodyError),
    #[error("the body must be JSON in UTF-8, nested less than 128 deep")]
    NotJson,
    #[error("{0}")]
    Invalid(&'static str),
    #[error("the {0} header is missing, or differs from the body")]
    HeaderMismatch(&'static str),
    #[error("this protocol version is not supported")]
    UnsupportedVersion(String),
    #[error(
        "params._meta must hold io.modelcontextprotocol/protocolVersion and io.modelcontextprotocol/clientCapabilities"
    )]
    IncompleteMeta,
    #[error("there is no such method in this protocol version")]
    NoSuchMethod(Version),
    #[error("{0}")]
    BadCall(&'static str),
    #[error("there is no such tool: tools/list gives those that can be called")]
    NoSuchTool,
    #[error("the server is unavailable just now, and nothing was done: try again")]
    Unavailable,
    #[error("internal error")]
    Internal,
}

impl From<ToolError> for McpError {
    fn from(error: ToolError) -> Self {
        match error {
            ToolError::SignedOut => Self::DeadToken,
            ToolError::NoSuchTool => Self::NoSuchTool,
            ToolError::StoreDown => Self::Unavailable,
            _ => Self::Internal,
        }
    }
}

impl McpError {
    pub fn missing_scope(caller: &Caller, tool: &RegisteredTool) -> Self {
        // One of the tool's scopes is enough, and the first asks for the least.
        Self::MissingScope(caller.scopes.union(tool.about.scopes.iter().take(1).collect()))
    }

    pub fn of_call(error: ToolError, caller: &Caller, tool: &RegisteredTool) -> Self {
        if matches!(error, ToolError::MissingScope) { Self::missing_scope(caller, tool) } else { error.into() }
    }

    /// One with a code is a JSON-RPC error. One without is named in the manner of OAuth.
    fn class(&self) -> (StatusCode, Result<ErrorCode, &'static str>) {
        use McpError::*;
        match self {
            NoToken => (StatusCode::UNAUTHORIZED, Err("unauthorized")),
            DeadToken => (StatusCode::UNAUTHORIZED, Err("invalid_token")),
            MissingScope(_) => (StatusCode::FORBIDDEN, Err("insufficient_scope")),
            Limited(_) => (StatusCode::TOO_MANY_REQUESTS, Err("rate_limited")),
            NotPost => (StatusCode::METHOD_NOT_ALLOWED, Err("invalid_request")),
            NotAcceptable => (StatusCode::NOT_ACCEPTABLE, Err("invalid_request")),
            NotJsonType => (StatusCode::UNSUPPORTED_MEDIA_TYPE, Err("invalid_request")),
            Body(error) => (error.status(), Err("invalid_request")),
            NotJson => (StatusCode::BAD_REQUEST, Ok(ErrorCode::PARSE_ERROR)),
            Invalid(_) => (StatusCode::BAD_REQUEST, Ok(ErrorCode::INVALID_REQUEST)),
            HeaderMismatch(_) => (StatusCode::BAD_REQUEST, Ok(ErrorCode::HEADER_MISMATCH)),
            UnsupportedVersion(_) => (StatusCode::BAD_REQUEST, Ok(ErrorCode::UNSUPPORTED_PROTOCOL_VERSION)),
            IncompleteMeta => (StatusCode::BAD_REQUEST, Ok(ErrorCode::INVALID_PARAMS)),
            NoSuchMethod(Version::MODERN) => (StatusCode::NOT_FOUND, Ok(ErrorCode::METHOD_NOT_FOUND)),
            NoSuchMethod(_) => (StatusCode::OK, Ok(ErrorCode::METHOD_NOT_FOUND)),
            BadCall(_) | NoSuchTool => (StatusCode::OK, Ok(ErrorCode::INVALID_PARAMS)),
            Unavailable => (StatusCode::SERVICE_UNAVAILABLE, Ok(ErrorCode::INTERNAL_ERROR)),
            Internal => (StatusCode::INTERNAL_SERVER_ERROR, Ok(ErrorCode::INTERNAL_ERROR)),
        }
    }

    fn header(&self, settings: &Settings) -> Option<(HeaderName, String)> {
        let challenge = |error: &str, scopes: Scopes| {
            let metadata = settings.url("/.well-known/oauth-protected-resource/mcp");
            Some((WWW_AUTHENTICATE, format!(r#"Bearer {error}resource_metadata="{metadata}", scope="{scopes}""#)))
        };
        match self {
            Self::NoToken => challenge("", settings.default_scopes),
            Self::DeadToken => challenge(r#"error="invalid_token", "#, settings.default_scopes),
            Self::MissingScope(wanted) => challenge(r#"error="insufficient_scope", "#, *wanted),
            Self::Limited(limit) => Some((RETRY_AFTER, limit.seconds.to_string())),
            Self::Unavailable => Some((RETRY_AFTER, "1".into())),
            Self::NotPost => Some((ALLOW, "POST, OPTIONS".into())),
            _ => None,
        }
    }

    pub fn into_response(self, settings: &Settings, id: Option<&str>) -> HttpResponse {
        tracing::debug!(reason = %self, "refused an MCP request");
        let (status, code) = self.class();
        let header = self.header(settings);
        let body = match code {
            Ok(_) => self.into_message(id),
            Err(name) => json!({ "error": name, "error_description": self.to_string() }).to_string().into(),
        };
        let mut response = reply::json(status, body);
        if let Some((name, Ok(value))) = header.map(|(name, value)| (name, value.try_into())) {
            response.headers_mut().insert(name, value);
        }
        response
    }

    /// As a JSON-RPC error, for where no HTTP status can be given any more.
    pub fn into_message(self, id: Option<&str>) -> Vec<u8> {
        let data = match &self {
            Self::UnsupportedVersion(requested) => Some(json!({ "supported": Version::NAMES, "requested": requested })),
            _ => None,
        };
        let error = json!(ErrorData::new(self.class().1.unwrap_or(ErrorCode::INTERNAL_ERROR), self.to_string(), data));
        let id = id.map(|id| format!(r#""id":{id},"#)).unwrap_or_default();
        format!(r#"{{"jsonrpc":"2.0",{id}"error":{error}}}"#).into()
    }
}
