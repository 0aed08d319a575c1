//! Discovery (RFC 8414, RFC 9728), and the resource that it names (RFC 8707).

use serde_json::{Value, json};
use url::Url;

use super::error::{Code, OAuthError};
use super::grant_type::GrantType;
use crate::config::Settings;
use crate::http::request::Params;

pub const AUTH_METHODS: [&str; 3] = ["none", "client_secret_basic", "client_secret_post"];

/// By path. Nothing that is off is advertised: a client that sees support for a feature tries no other.
pub fn documents(settings: &Settings) -> [(&'static str, Value); 3] {
    let mut server = json!({
        "issuer": settings.issuer,
        "authorization_endpoint": settings.url("/authorize"),
        "token_endpoint": settings.url("/token"),
        "revocation_endpoint": settings.url("/revoke"),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "code_challenge_methods_supported": ["S256"],
        "grant_types_supported": GrantType::enabled(settings).map(GrantType::name).collect::<Vec<_>>(),
        "scopes_supported": settings.enabled_scopes,
        "token_endpoint_auth_methods_supported": AUTH_METHODS,
        "revocation_endpoint_auth_methods_supported": AUTH_METHODS,
        "authorization_response_iss_parameter_supported": true,
    });
    for (on, name, value) in [
        (settings.features.registration, "registration_endpoint", json!(settings.url("/register"))),
        (settings.features.device_flow, "device_authorization_endpoint", json!(settings.url("/device_authorization"))),
        (settings.features.client_metadata, "client_id_metadata_document_supported", json!(true)),
    ] {
        if on {
            server[name] = value;
        }
    }
    let resource = json!({
        "resource": settings.resource,
        "resource_name": settings.brand_name,
        "authorization_servers": [settings.issuer],
        "scopes_supported": settings.enabled_scopes,
        "bearer_methods_supported": ["header"],
    });
    [
        ("/.well-known/oauth-authorization-server", server),
        ("/.well-known/oauth-protected-resource/mcp", resource.clone()),
        ("/.well-known/oauth-protected-resource", resource),
    ]
}

/// Clients leave `resource` out, repeat it, add a slash, or give only the origin.
pub fn check_resource(settings: &Settings, params: &Params) -> Result<(), OAuthError> {
    let is_ours = |url: Url| {
        let below = url.as_str().strip_prefix(&settings.issuer);
        matches!(below, Some("/" | "/mcp" | "/mcp/"))
    };
    match params.all("resource").all(|resource| Url::parse(resource).is_ok_and(is_ours)) {
        true => Ok(()),
        false => Err(OAuthError::new(Code::InvalidTarget, format!("resource must be {}", settings.resource))),
    }
}
