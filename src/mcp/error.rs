//! Every way in which `/mcp` refuses a request, mapped once to its status, code and headers.

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use actix_web::http::header::{ALLOW, HeaderName, RETRY_AFTER, WWW_AUTHENTICATE};
use rmcp::model::{ErrorCode, ErrorData};
use serde_json::json;
use strum::VariantNames;

use super::result::json_response;
use super::version::Version;
use crate::auth::limits::Limited;
use crate::auth::{AuthError, Caller};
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
    /// `wanted` is the token's scopes and the tool's, since an older client asks for exactly the list that it is given.
    #[error("the token lacks this tool's scope: {remedy}")]
    MissingScope { wanted: Scopes, remedy: &'static str },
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
    #[error("the body must be JSON in UTF-8, nested less than 128 deep: {0}")]
    NotJson(String),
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
    BadParams(&'static str),
    #[error("there is no such tool: tools/list gives those that can be called")]
    NoSuchTool,
    #[error("there is no such prompt: prompts/list gives those that can be used")]
    NoSuchPrompt,
    #[error("requestState has expired, or is not from this call on this connection: actions_list gives the outcome")]
    BadRequestState,
    #[error("there is no such resource: resources/list gives them all")]
    NoSuchResource { uri: String, version: Version },
    #[error("the server is unavailable just now, and nothing was done: try again")]
    Unavailable,
    #[error("internal error")]
    Internal,
}

/// How a refusal's body is written.
enum Form {
    JsonRpc(ErrorCode),
    /// In the manner of OAuth, for a request that was refused before its body was read.
    Named(&'static str),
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

impl From<AuthError> for McpError {
    fn from(error: AuthError) -> Self {
        match error {
            AuthError::Outage | AuthError::RateLimited { .. } | AuthError::OurKeyRefused => Self::Unavailable,
            AuthError::SignedOut | AuthError::Store(_) | AuthError::Seal(_) => ToolError::from(error).into(),
        }
    }
}

impl McpError {
    pub fn missing_scope(caller: &Caller, tool: &RegisteredTool) -> Self {
        // One of the tool's scopes is enough, and the first asks for the least.
        let wanted = caller.scopes.union(tool.about.scopes.iter().take(1).collect());
        let remedy = if caller.session.principal.is_agent() {
            "the agent must have it at Mandala, where its owner can allow it, and must have been connected with it"
        } else {
            "connect again, and allow it"
        };
        Self::MissingScope { wanted, remedy }
    }

    fn status_and_form(&self) -> (StatusCode, Form) {
        use Form::*;
        use McpError::*;
        match self {
            NoToken => (StatusCode::UNAUTHORIZED, Named("unauthorized")),
            DeadToken => (StatusCode::UNAUTHORIZED, Named("invalid_token")),
            MissingScope { .. } => (StatusCode::FORBIDDEN, Named("insufficient_scope")),
            Limited(_) => (StatusCode::TOO_MANY_REQUESTS, Named("rate_limited")),
            NotPost => (StatusCode::METHOD_NOT_ALLOWED, Named("invalid_request")),
            NotAcceptable => (StatusCode::NOT_ACCEPTABLE, Named("invalid_request")),
            NotJsonType => (StatusCode::UNSUPPORTED_MEDIA_TYPE, Named("invalid_request")),
            Body(error) => (error.status(), Named("invalid_request")),
            NotJson(_) => (StatusCode::BAD_REQUEST, JsonRpc(ErrorCode::PARSE_ERROR)),
            Invalid(_) => (StatusCode::BAD_REQUEST, JsonRpc(ErrorCode::INVALID_REQUEST)),
            HeaderMismatch(_) => (StatusCode::BAD_REQUEST, JsonRpc(ErrorCode::HEADER_MISMATCH)),
            UnsupportedVersion(_) => (StatusCode::BAD_REQUEST, JsonRpc(ErrorCode::UNSUPPORTED_PROTOCOL_VERSION)),
            IncompleteMeta => (StatusCode::BAD_REQUEST, JsonRpc(ErrorCode::INVALID_PARAMS)),
            NoSuchMethod(Version::Modern) => (StatusCode::NOT_FOUND, JsonRpc(ErrorCode::METHOD_NOT_FOUND)),
            NoSuchMethod(_) => (StatusCode::OK, JsonRpc(ErrorCode::METHOD_NOT_FOUND)),
            BadParams(_)
            | BadRequestState
            | NoSuchTool
            | NoSuchPrompt
            | NoSuchResource { version: Version::Modern, .. } => (StatusCode::OK, JsonRpc(ErrorCode::INVALID_PARAMS)),
            NoSuchResource { .. } => (StatusCode::OK, JsonRpc(ErrorCode::RESOURCE_NOT_FOUND)),
            Unavailable => (StatusCode::SERVICE_UNAVAILABLE, JsonRpc(ErrorCode::INTERNAL_ERROR)),
            Internal => (StatusCode::INTERNAL_SERVER_ERROR, JsonRpc(ErrorCode::INTERNAL_ERROR)),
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
            Self::MissingScope { wanted, .. } => challenge(r#"error="insufficient_scope", "#, *wanted),
            Self::Limited(limit) => Some((RETRY_AFTER, limit.seconds.to_string())),
            Self::Unavailable => Some((RETRY_AFTER, "1".into())),
            Self::NotPost => Some((ALLOW, "POST, OPTIONS".into())),
            _ => None,
        }
    }

    pub fn into_response(self, settings: &Settings, id: Option<&str>) -> HttpResponse {
        tracing::debug!(reason = %self, "refused an MCP request");
        let (status, form) = self.status_and_form();
        let header = self.header(settings);
        let body = match form {
            Form::JsonRpc(_) => self.into_message(id),
            Form::Named(name) => json!({ "error": name, "error_description": self.to_string() }).to_string().into(),
        };
        let mut response = json_response(status, body);
        if let Some((name, Ok(value))) = header.map(|(name, value)| (name, value.try_into())) {
            response.headers_mut().insert(name, value);
        }
        response
    }

    /// As a JSON-RPC error, for where no HTTP status can be given any more.
    pub fn into_message(self, id: Option<&str>) -> Vec<u8> {
        let data = match &self {
            Self::UnsupportedVersion(requested) => {
                Some(json!({ "supported": Version::VARIANTS, "requested": requested }))
            }
            Self::NoSuchResource { uri, .. } => Some(json!({ "uri": uri })),
            _ => None,
        };
        let code = match self.status_and_form() {
            (_, Form::JsonRpc(code)) => code,
            (_, Form::Named(_)) => ErrorCode::INTERNAL_ERROR,
        };
        let error = json!(ErrorData::new(code, self.to_string(), data));
        let id = id.map(|id| format!(r#""id":{id},"#)).unwrap_or_default();
        format!(r#"{{"jsonrpc":"2.0",{id}"error":{error}}}"#).into()
    }
}
